"""The example games against OpenSpiel's, given the same deals and the same random moves."""

from random import Random

import pyspiel
import pytest

from cardhall.engine import CardsMoved, Chance, Options
from cardhall.engine.places import DECK
from cardhall.engine.playing_cards import Suit
from example_games import euchre, hanabi, hearts, kuhn_poker

GAMES = 1000
THEIR_SUITS = [Suit.CLUBS, Suit.DIAMONDS, Suit.HEARTS, Suit.SPADES]


def their_number(card, lowest_rank):
    return 4 * (card.rank - lowest_rank) + THEIR_SUITS.index(card.suit)


def start(game, seed, events=None, **options):
    chance = Chance(seed.to_bytes(32))
    return game.start(game.min_seats, game.resolve_options(options), chance, events)


def apply_all(theirs, actions):
    for action in actions:
        theirs.apply_action_with_legality_check(action)


def move_together(ours, theirs, action_of, random):
    actions = {action_of(move): move for move in ours.legal_moves()}
    assert (ours.turn, sorted(actions)) == (theirs.current_player(), theirs.legal_actions())
    action = random.choice(list(actions))
    ours.apply(actions[action])
    theirs.apply_action(action)


def test_kuhn_poker():
    their_game, random, scores = pyspiel.load_game("kuhn_poker"), Random(0), set()
    for seed in range(GAMES):
        ours, theirs = start(kuhn_poker.GAME, seed), their_game.new_initial_state()
        apply_all(theirs, [ours.hand(seat)[0].rank - 11 for seat in (0, 1)])
        while not ours.is_over:
            move_together(ours, theirs, lambda move: int(move.kind in ("bet", "call")), random)
        assert theirs.is_terminal()
        assert list(ours.result.scores) == theirs.returns()
        scores.add(ours.result.scores[0])
    assert scores == {-2, -1, 1, 2}


@pytest.mark.slow
def test_hearts():
    their_games = {
        it: pyspiel.load_game("hearts", {"qs_breaks_hearts": it}) for it in (False, True)
    }
    random, moons = Random(0), 0
    for seed in range(GAMES):
        passing, breaks = hearts.Direction(seed % 4), seed % 8 < 4
        options = {"target": 1, "passing": passing.name.lower(), "queen_breaks_hearts": breaks}
        ours, theirs = start(hearts.GAME, seed, **options), their_games[breaks].new_initial_state()
        deal = [ours.hand(seat)[place] for place in range(13) for seat in range(4)]
        apply_all(theirs, [passing, *(their_number(card, 2) for card in deal)])
        while ours.passing:  # They pass one card at a time.
            legal = ours.legal_moves()
            passable = {card for move in (*legal[:11], legal[-1]) for card in move.cards}
            assert (ours.turn, len(legal)) == (theirs.current_player(), 286)
            assert sorted(their_number(card, 2) for card in passable) == theirs.legal_actions()
            move = random.choice(legal)
            ours.apply(move)
            apply_all(theirs, [their_number(card, 2) for card in move.cards])
        while not ours.is_over:
            move_together(ours, theirs, lambda move: their_number(move.cards[0], 2), random)
        assert theirs.is_terminal()
        assert [26 - points for points in ours.result.scores] == theirs.returns()
        moons += sum(ours.result.scores) == 78
    assert moons


@pytest.mark.slow
@pytest.mark.parametrize("stick", [True, False])
def test_euchre(stick):
    def action_of(move):
        if move.cards:
            return their_number(move.cards[0], 9)
        if move.kind in ("order_up", "name"):
            return 25 + THEIR_SUITS.index(Suit[move.choice.upper()] if move.choice else turned.suit)
        return {"pass": 24, "go_alone": 29, "keep_partner": 30}[move.kind]

    their_game = pyspiel.load_game("euchre", {"stick_the_dealer": stick})
    random, points = Random(0), set()
    for seed in range(stick, GAMES, 2):
        events = []
        ours = start(euchre.GAME, seed, events, stick_the_dealer=stick)
        theirs, turned = their_game.new_initial_state(), ours.turned
        dealt = [event.cards for event in events if isinstance(event, CardsMoved)]
        # They deal round the table, starting with the dealer.
        deal = [dealt[(3 + step) % 4][place] for place in range(5) for step in range(4)]
        apply_all(theirs, [3, *(their_number(card, 9) for card in [*deal, turned])])
        passes = seed // 2 % 9  # Random players would hardly ever reach the second round of bids.
        while not ours.score_sheet:
            if ours.move_number < passes and "pass" in map(str, ours.legal_moves()):
                ours.apply("pass")
                apply_all(theirs, [24])
            else:
                move_together(ours, theirs, action_of, random)
        scores = ours.score_sheet[0]
        assert theirs.is_terminal()
        assert [scores[seat] - scores[seat - 1] for seat in range(4)] == theirs.returns()
        points.add(max(scores))
    assert points == {1, 2, 4} | (set() if stick else {0})


@pytest.mark.slow
@pytest.mark.parametrize("seats", [2, 3, 4, 5])
def test_hanabi(seats):
    def action_of(move):
        if move.kind != "hint":
            return size * (move.kind == "play") + move.number - 1
        is_rank, mark = divmod(list(hanabi.MARKS).index(move.choice), 5)
        return 2 * size + 5 * ((seats - 1) * is_rank + (move.number - ours.turn - 1) % seats) + mark

    def deal(events):
        moved = [it for it in events if isinstance(it, CardsMoved) and it.source == DECK]
        apply_all(theirs, [card.code for event in moved for card in event.cards])

    def merit(move):
        """Random players would hardly ever get to the end of the deck, or finish a firework."""
        if move.kind == "hint":
            return 1
        code = ours.cards_in(hanabi.HAND[ours.turn])[move.number - 1].code
        early = code % 5 - len(ours.cards_in(hanabi.FIREWORKS[code // 5]))
        if move.kind == "play":
            return -1 if early else 3
        return 2 if early < 0 else int(code % 5 < 4 and ours.hints == 0) / 2

    their_game, size = pyspiel.load_game("hanabi", {"players": seats}), 5 if seats < 4 else 4
    random, scores = Random(0), set()
    for seed in range(seats, GAMES + 2, 4):
        events = []
        ours = hanabi.GAME.start(seats, Options(), Chance(seed.to_bytes(32)), events)
        theirs, care = their_game.new_initial_state(), random.choice([0, 0, 0, 0.8, 1])
        while not ours.is_over:
            deal(events)
            actions = {action_of(move): move for move in ours.legal_moves()}
            assert (ours.turn, sorted(actions)) == (theirs.current_player(), theirs.legal_actions())
            shuffled, events = random.sample(list(actions), len(actions)), []
            is_careful = random.random() < care
            action = max(shuffled, key=lambda it: merit(actions[it])) if is_careful else shuffled[0]
            ours.apply(actions[action], events)
            theirs.apply_action(action)
        assert theirs.is_terminal()
        assert list(ours.result.scores) == theirs.returns()
        scores.add(ours.result.scores[0])
    assert {0, 24, 25} <= scores  # Each of the three ways to end.
