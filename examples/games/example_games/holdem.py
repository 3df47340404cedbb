"""No-limit Texas hold'em: a number of hands, with the stacks carried from one to the next."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from cardhall.engine import (
    Announcement,
    Chance,
    Game,
    Heuristic,
    Move,
    MoveForm,
    Notation,
    Options,
    Points,
    Style,
    TableState,
    Takes,
    Text,
    first_of,
)
from cardhall.engine.model import BySeat, SeatNumber, TableView
from cardhall.engine.options import number
from cardhall.engine.places import DECK, HAND_OF, face_down, face_up
from cardhall.engine.playing_cards import ACE, PlayingCard, playing_cards
from cardhall.engine.style import counted
from cardhall.engine.view_encoding import view_encoding

RULES = """The two after the dealer post the blinds. If only two play, the dealer posts the small.
Each gets two cards. Bet, and again after three, four and five shared cards have been turned up.
In turn, check or call, fold, or raise. A raise names your whole bet, as in "raise 60". It adds at
least the big blind, and as much as any earlier raise since the last card, unless you go all in.
Such a short raise does not let those who have already matched a larger one raise again.
The best five of seven cards win, but no more from each player than the winner has put in.
Equal hands share, and odd chips go to the first of them after the dealer."""

CARDS = playing_cards()
KINDS = dict.fromkeys(["fold", "check", "call"], Takes.NOTHING)
NOTATION = Notation(CARDS, {**KINDS, "raise": MoveForm(sizes=["half pot", "pot", "twice the pot"])})
FOLD, CHECK, CALL = map(Move, KINDS)
BOARD, MUCK = face_up("board"), face_down("muck")


@dataclass(frozen=True)
class HoldemOptions(Options):
    stack: int = number("Everybody's chips at the start.", default=200, low=1, high=100_000_000)
    small_blind: int = number("The small blind, half the big.", default=1, low=1, high=1_000_000)
    hands: int = number("The most hands to be dealt.", default=10, low=1, high=1000)


class Hand(IntEnum):
    HIGH_CARD, PAIR, TWO_PAIR, THREE_OF_A_KIND, STRAIGHT = range(1, 6)
    FLUSH, FULL_HOUSE, FOUR_OF_A_KIND, STRAIGHT_FLUSH = range(6, 10)


@dataclass
class HoldemView(TableView):
    dealer: SeatNumber
    pot: int  # With the bets.
    to_call: int
    stack: BySeat[int]
    bet: BySeat[int]


@dataclass
class Showdown(Announcement):
    seats: tuple[SeatNumber, ...]
    cards: tuple[PlayingCard, ...]  # Two for each of those seats.
    hands: tuple[Hand, ...]


def top_of_straight(ranks: Iterable[int]) -> int:
    """0 if there is none. An ace also counts as 1."""
    held = sum({1 << rank for rank in ranks})
    held |= (held >> ACE) << 1
    return max(0, (held & held << 1 & held << 2 & held << 3 & held << 4).bit_length() - 1)


@lru_cache(maxsize=4096)
def value_of(codes: tuple[int, ...]) -> tuple[Hand, list[int]]:
    """The best five of up to seven cards, with the ranks that break a tie."""
    cards = sorted((CARDS[code] for code in codes), key=lambda card: -card.rank)
    ranks = [card.rank for card in cards]
    suit, length = Counter(card.suit for card in cards).most_common(1)[0]
    if length >= 5:  # Seven cards cannot make a flush and also a full house or four of a kind.
        flush = [card.rank for card in cards if card.suit is suit]
        top = top_of_straight(flush)
        return (Hand.STRAIGHT_FLUSH, [top]) if top else (Hand.FLUSH, flush[:5])
    if top := top_of_straight(ranks):
        return Hand.STRAIGHT, [top]
    (first, most), (second, next_most), *_ = [*Counter(ranks).most_common(), (0, 0)]
    if most == 3 and next_most >= 2:
        return Hand.FULL_HOUSE, [first, second]
    if most == 2 and next_most == 2:
        kickers = [rank for rank in ranks if rank not in (first, second)]
        return Hand.TWO_PAIR, [first, second, *kickers[:1]]
    hand = [Hand.HIGH_CARD, Hand.PAIR, Hand.THREE_OF_A_KIND, Hand.FOUR_OF_A_KIND][most - 1]
    return hand, [first, *[rank for rank in ranks if rank != first][: 5 - most]]


class Holdem(TableState[PlayingCard]):
    def __init__(self, seat_count: int, options: HoldemOptions, chance: Chance) -> None:
        super().__init__(NOTATION, seat_count, chance)
        self.options = options
        self.stacks = [options.stack] * seat_count
        self.dealer = seat_count - 2  # The button moves on before each hand.

    def _after(self, seat: int, among: Sequence[int]) -> list[int]:
        """These seats, in order from that seat's left."""
        return sorted(among, key=lambda it: (it - seat - 1) % self.seat_count)

    def _set_up(self) -> None:
        seated = [seat for seat, stack in enumerate(self.stacks) if stack]
        self.dealer = self._after(self.dealer, seated)[0]
        self.in_hand = self._after(self.dealer, seated)
        self._start_round(self.dealer, hand_size=0)
        for seat in self.in_hand:
            self._deal(2, DECK, HAND_OF[seat])
        self.bets = [0] * self.seat_count  # Since the last card was turned up.
        self.staked = [0] * self.seat_count  # In the whole hand.
        small, big = self.in_hand[:2] if len(seated) > 2 else self.in_hand[::-1]
        self._bet(small, self.options.small_blind)
        self._bet(big, 2 * self.options.small_blind)
        self._start_betting(after=big)

    def _bet(self, seat: int, total: int) -> None:
        """Or as much of it as the seat has."""
        chips = min(total - self.bets[seat], self.stacks[seat])
        self.stacks[seat] -= chips
        self.bets[seat] += chips
        self.staked[seat] += chips

    def _can_be_topped(self, seat: int, bet: int) -> bool:
        return any(self.bets[it] + self.stacks[it] > bet for it in self.in_hand if it != seat)

    def _start_betting(self, after: int) -> None:
        self.largest_raise = 0
        seats = self._after(after, self.in_hand)
        self._wait_for([it for it in seats if self._can_be_topped(it, self.bets[it])])

    def _wait_for(self, seats: list[int]) -> None:
        """Those that have chips. With none, the betting is over."""
        self.waiting = [seat for seat in seats if self.stacks[seat]]
        turned_up = len(self.cards_in(BOARD))
        if len(self.in_hand) == 1:
            self._pay({self.in_hand[0]: 0})
        elif self.waiting:
            self.turn = self.waiting[0]
        elif turned_up == 5:
            self._show_down()
        else:
            is_all_in = sum(self.stacks[seat] > 0 for seat in self.in_hand) < 2
            self._deal(5 - turned_up if is_all_in else 1 if turned_up else 3, DECK, BOARD)
            self.bets = [0] * self.seat_count
            self._start_betting(after=self.dealer)

    def _list_moves(self) -> list[Move]:
        seat, highest = self.turn, max(self.bets)
        owed, all_in = highest - self.bets[seat], self.bets[seat] + self.stacks[seat]
        moves = [FOLD, CALL] if owed else [CHECK]
        if all_in > highest and owed >= self.largest_raise and self._can_be_topped(seat, highest):
            least = highest + max(self.largest_raise, 2 * self.options.small_blind)
            pot = sum(self.staked) + owed
            sizes = [highest + pot // 2, highest + pot, highest + 2 * pot]
            moves.append(NOTATION.between("raise", min(least, all_in), all_in, sizes))
        return moves

    def _make(self, move: Move) -> None:
        seat, *others = self.waiting
        if move.kind == "fold":
            self.in_hand.remove(seat)
            self._gather([HAND_OF[seat]], MUCK)
        elif move.kind == "raise":
            self.largest_raise = max(self.largest_raise, move.number - max(self.bets))
            self._bet(seat, move.number)
            others = self._after(seat, self.in_hand)[:-1]
        else:
            self._bet(seat, max(self.bets))
        self._wait_for(others)

    def _show_down(self) -> None:
        seats, board = tuple(self.in_hand), self.cards_in(BOARD)
        values = [value_of(tuple(it.code for it in (*self.hand(seat), *board))) for seat in seats]
        cards = tuple(card for seat in seats for card in self.hand(seat))
        self._emit(Showdown(seats, cards, tuple(hand for hand, _ in values)))
        self._pay({seat: sorted(values).index(it) for seat, it in zip(seats, values, strict=True)})

    def _pay(self, strengths: dict[int, int]) -> None:
        """Each size of stake closes a pot, which goes to the best of those who have matched it."""
        pots, below = Counter[tuple[int, ...]](), 0
        for stake in sorted(set(self.staked) - {0}):
            payers = [seat for seat, staked in enumerate(self.staked) if staked >= stake]
            rivals = {seat: strengths[seat] for seat in strengths if seat in payers}
            winners = [seat for seat in rivals if rivals[seat] == max(rivals.values())]
            pots[tuple(winners or payers)] += (stake - below) * len(payers)
            below = stake
        for sharers, pot in pots.items():
            self.stacks[sharers[0]] += pot % len(sharers)
            for seat in sharers:
                self.stacks[seat] += pot // len(sharers)
        totals = [stack - self.options.stack for stack in self.stacks]
        gains = [now - before for now, before in zip(totals, self.scores, strict=True)]
        wins = " ".join([f"Seat {seat} wins {it}." for seat, it in enumerate(gains) if it > 0])
        summary = (wins or "The pot is shared.") + " The others folded." * (len(strengths) == 1)
        self._score_round(gains, summary, [f"stack {it}" for it in self.stacks])
        self.bets, self.staked = [0] * self.seat_count, [0] * self.seat_count
        if self.round == self.options.hands or sum(stack > 0 for stack in self.stacks) == 1:
            self._finish(totals)
        elif not self.stops_after_round:
            self._set_up()

    def view(self, viewer: int | None) -> HoldemView:
        return HoldemView(
            *self._cards_seen_by(viewer),
            dealer=self.dealer,
            pot=sum(self.staked),
            to_call=min(max(self.bets) - self.bets[self.turn], self.stacks[self.turn]),
            stack=tuple(self.stacks),
            bet=tuple(self.bets),
        )


def describe(event: Showdown, style: Style) -> str:
    return " ".join(
        f"{style.seat(seat)} shows {style.cards(event.cards[2 * at : 2 * at + 2])}: "
        f"{event.hands[at].name.lower().replace('_', ' ')}."
        for at, seat in enumerate(event.seats)
    )


def goal(options: HoldemOptions) -> str:
    blinds = f"{options.small_blind} and {2 * options.small_blind}"
    return f"Win the most chips in {counted(options.hands, 'hand')}. The blinds are {blinds}."


def strength(view: HoldemView) -> float:
    """From 0 to 1: before the flop by ranks, and then by what the hand adds to the board."""
    low, high = sorted(CARDS[card.code].rank for card in view.hand)
    board = tuple(card.code for pile in view.piles if pile.place == BOARD for card in pile.cards)
    if not board:
        return (0.5 + high / 30) if low == high else (high + low) / 45
    hand, ranks = value_of((*(card.code for card in view.hand), *board))
    added = hand - value_of(board)[0]
    return min(1.0, 0.2 + 0.2 * added + (ranks[0] if added else high) / 70 * (1 if added else 0.5))


def worth(move: Move, view: HoldemView, options: HoldemOptions) -> float:
    """Raise the pot with a strong hand, and call if the hand is good enough for the price."""
    held = strength(view)
    if move.kind == "raise":
        wanted = max(view.bet) + view.pot + view.to_call
        is_worth_it = held > (0.85 if view.to_call > 2 * options.small_blind else 0.55)
        return (2 if is_worth_it else -1) - abs(move.number - wanted) / (move.number + wanted)
    if move.kind == "call":
        return held - 0.2 - view.to_call / (view.pot + view.to_call)
    return 0


GAME = Game(
    id="holdem",
    title="No-limit hold'em",
    summary="Bet any amount on two cards of your own and five that all share.",
    min_seats=2,
    max_seats=6,
    rules_version=1,
    notation=NOTATION,
    options_type=HoldemOptions,
    state_type=Holdem,
    view_type=HoldemView,
    event_types=(Showdown,),
    points=Points("chips", lambda seats, options: (-options.stack, (seats - 1) * options.stack)),
    rules=RULES,
    on_timeout=first_of("check", "fold"),
    text=Text(describe, goal=goal, ending=lambda result, style: "The last hand was played."),
    heuristic=Heuristic(worth),
    encoding=view_encoding(NOTATION, [BOARD], scale=200),
)
