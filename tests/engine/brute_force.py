"""The legal moves of each game, read again from its rules page in the slowest, plainest way.

A referee sees the view of the seat to act and the moves made so far. It shares no code with the
engine, and tries every subset of a hand.
"""

from itertools import combinations, product

from cardhall.engine import Move


def subsets(cards, sizes=None):
    for size in sizes or range(1, len(cards) + 1):
        yield from combinations(cards, size)


def this_turn(seat, moves):
    """The kinds of move that the seat has made since another seat last moved."""
    kinds = []
    for mover, move in reversed(moves):
        if mover != seat:
            break
        kinds.append(move.kind)
    return kinds


def junipoak(view, seat, options, made):
    if [card.shamrock for card in view.centre] == [True] and view.count == 0:
        return [Move("start", number=number) for number in range(1, 11)]

    def adds_up(cards):
        values = [range(1, 11) if card.shamrock else [card.value] for card in cards]
        return any(sum(each) == view.count + 1 for each in product(*values))

    moves = []
    if "draw" not in this_turn(seat, [(mover, move) for mover, move, _ in made]):
        # A card above the target is in no sum; leaving those out keeps a long hand tractable.
        small = [card for card in view.hand if card.value <= view.count + 1]
        moves = [Move("play", cards) for cards in subsets(small) if adds_up(cards)]
    if not moves:
        no_draw = view.holder is not None and view.seats[view.holder].hand_size < 4
        moves = [Move("draw" if view.seats[seat].pile_size and not no_draw else "pass")]

    if view.holder is None or options.auto_call:
        return moves
    since = [(mover, move.kind) for mover, move, before in made if before.holder is not None]
    if any(kind in ("call", "bust") for _, kind in since):
        return moves
    movers = [mover for mover, _ in since]
    while movers and movers[0] == view.holder:
        del movers[0]
    if seat == view.holder:
        return moves if movers else [*moves, Move("call")]
    return moves if view.holder in movers else [*moves, Move("bust")]


def five_crowns_junior(view, seat, options, made):
    if not made or made[-1][1].kind in ("discard", "go_out"):
        return [Move("draw"), Move("take")]
    moves = [Move("discard", (card,)) for card in view.hand]
    if all(move.kind != "go_out" for _, move, _ in made):
        for index, card in enumerate(view.hand):
            five = view.hand[:index] + view.hand[index + 1 :]
            tame = [each for each in five if not (each.starred and each.color == view.wild)]
            if len({each.color for each in tame}) <= 1 or len({each.number for each in tame}) <= 1:
                moves.append(Move("go_out", (card,)))
    return moves


def five_crowns_melds(view, seat, options, made):
    done = this_turn(seat, [(mover, move) for mover, move, _ in made])
    moves = [Move("draw")] if view.draw_pile_size and "draw" not in done else []
    if done or not view.draw_pile_size:
        moves.append(Move("end_turn"))
    for rank in {card.rank for card in view.hand}:
        alike = [card for card in view.hand if card.rank == rank]
        moves += [Move("meld", cards) for cards in subsets(alike, (3, 4, 5))]
    for suit in {card.suit for card in view.hand}:
        for cards in subsets([card for card in view.hand if card.suit == suit]):
            ranks = sorted(card.rank for card in cards)
            if len(ranks) >= 3 and ranks == list(range(ranks[0], ranks[-1] + 1)):
                moves.append(Move("meld", cards))
    return moves


def joker_poker(view, seat, options, made):
    suits = ["♥", "♦", "♣", "♠", "♥♦", "♣♠"][view.roll - 1]
    joker = {5: "red-joker", 6: "black-joker"}.get(view.roll)
    ladder = ["A", *map(str, range(2, 11)), "J", "Q", "K"]
    if options.ace_high:
        ladder = [*ladder[1:], "A"]

    def is_run(cards):
        naturals = [card.name for card in cards if not card.joker]
        ranks = {name[:-1] for name in naturals}
        return (
            len(cards) >= options.min_run
            and len(ranks) == len(naturals)
            and any(name[-1] in suits for name in naturals)
            and any(ranks <= set(ladder[low : low + len(cards)]) for low in range(14 - len(cards)))
        )

    allowed = [card for card in view.hand if card.name[-1] in suits or card.name == joker]
    usable = allowed
    if options.any_suit_runs and joker:
        usable = [card for card in view.hand if not card.joker or card.name == joker]
    moves = [Move("play", (card,)) for card in allowed]
    moves += [Move("play", cards) for cards in subsets(usable) if is_run(cards)]
    return moves or [Move("draw" if view.draw_pile_size or len(view.played_pile) > 1 else "pass")]


REFEREES = {
    "junipoak": junipoak,
    "five-crowns-junior": five_crowns_junior,
    "five-crowns-melds": five_crowns_melds,
    "joker-poker": joker_poker,
}


def legal_moves(game, options, view, seat, made):
    """`made` holds (seat, move, the view before it) for each move of this round."""
    return set(REFEREES[game.id](view, seat, options, made))
