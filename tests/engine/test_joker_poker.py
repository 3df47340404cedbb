from collections import Counter

import pytest

from cardhall.engine import new_game
from cardhall.engine.games.joker_poker.model import DieRolled, EndReason
from tests.engine.positions import arrange, listed, names, of_type, play, refusal

GAME = "joker-poker"
HEARTS = "Ah 2h 3h 4h 5h 6h 7h 8h 9h 10h Jh Qh Kh"


def position(roll, *hands, **options):
    state = new_game(GAME, max(2, len(hands)), seed="position", **options)
    return arrange(state, hands=hands, roll=roll)


def runs(state):
    return [names(move.cards) for move in state.legal_moves() if len(move.cards) > 1]


@pytest.mark.parametrize(("seats", "packs"), [(2, 1), (3, 1), (4, 2), (6, 2), (7, 3), (9, 3)])
def test_the_set_up(seats, packs):
    state = new_game(GAME, seats, seed="deal")
    copies = Counter(card.name for pile in state.piles() for card in pile.cards)
    assert (len(copies), set(copies.values())) == (54, {packs})
    view = state.view(None)
    assert [seat.hand_size for seat in view.seats] == [7] * seats
    assert (view.played_pile, view.roller, state.seat_to_act) == ((), 0, 0)


def test_each_seat_moves_once_a_roll_and_the_new_roller_moves_first():
    state, order, events = new_game(GAME, 3, seed="order"), [], []
    for _ in range(10):
        order.append(state.seat_to_act)
        state.apply(state.legal_moves()[0], events)
    assert order == [0, 1, 2, 1, 2, 0, 2, 0, 1, 0]
    rolls = [(event.round, event.roller) for event in of_type(DieRolled, events)]
    assert rolls == [(2, 1), (3, 2), (4, 0)]


@pytest.mark.parametrize(
    ("roll", "allowed"),
    list(enumerate(["2♥", "4♦", "8♣", "Q♠", "2♥ 4♦ red-joker", "8♣ Q♠ black-joker"], start=1)),
)
def test_the_chart(roll, allowed):
    state = position(roll, "2h 4d 8c Qs red-joker black-joker", min_run=4)
    assert listed(state) == [f"play {card}" for card in allowed.split()]


@pytest.mark.parametrize(
    ("roll", "hand", "options", "singles", "expected"),
    [
        (1, "4h 5h 6h 7h 9c", {}, 4, ["4♥ 5♥ 6♥", "5♥ 6♥ 7♥", "4♥ 5♥ 6♥ 7♥"]),
        (5, "6h 7d 8h 9s", {}, 3, ["6♥ 7♦ 8♥"]),
        (1, "6h 8h red-joker", {}, 2, []),
        (5, "6h 8h red-joker black-joker", {}, 3, ["6♥ 8♥ red-joker"]),
        (6, "5c 6s black-joker", {}, 3, ["5♣ 6♠ black-joker"]),
        (4, "Qs Ks As", {}, 3, []),
        (4, "Qs Ks As", {"ace_high": True}, 3, ["Q♠ K♠ A♠"]),
        (4, "Ks As 2s 3s", {}, 4, ["A♠ 2♠ 3♠"]),
        (4, "Ks As 2s 3s", {"ace_high": True}, 4, []),
        (5, "6h 7s 8c", {}, 1, []),
        (5, "6h 7s 8c", {"any_suit_runs": True}, 1, ["6♥ 7♠ 8♣"]),
        (1, "6h 7s 8c", {"any_suit_runs": True}, 1, []),
        (5, "7s 8c red-joker", {"any_suit_runs": True}, 1, []),
        (5, "6h 8c black-joker", {"any_suit_runs": True}, 1, []),
        (5, "Kh red-joker red-joker", {}, 2, ["K♥ red-joker red-joker"]),
        (5, "red-joker red-joker red-joker", {}, 1, []),
        (1, "4h 4h 5h 6h", {}, 3, ["4♥ 5♥ 6♥"]),
        (1, "4h 5h 9h", {"min_run": 2}, 3, ["4♥ 5♥"]),
        (1, "4h 5h 6h 7h", {"min_run": 4}, 4, ["4♥ 5♥ 6♥ 7♥"]),
    ],
)
def test_runs(roll, hand, options, singles, expected):
    state = position(roll, hand, **options)
    assert runs(state) == expected
    assert len(state.legal_moves()) == singles + len(expected)


def test_a_run_has_at_most_13_cards():
    state = position(5, f"{HEARTS} red-joker", min_run=13)
    assert [len(run.split()) for run in runs(state)] == [13] * 14
    assert refusal(state, f"play {HEARTS} red-joker") == "a run takes 13 to 13 cards, not 14"


def test_a_run_is_laid_in_rank_order_and_then_jokers():
    state = position(5, "Ad Qh red-joker 2c", ace_high=True)
    play(state, "play red-joker Ad Qh")
    assert names(state.view(None).played_pile) == "Q♥ A♦ red-joker"


def test_a_drawn_card_cannot_be_played_in_that_move():
    state = arrange(position(2, "3c red-joker"), draw_pile="5s 9d")
    assert listed(state) == ["draw"]
    play(state, "draw")
    assert (state.seat_to_act, names(state.view(0).hand)) == (1, "3♣ 9♦ red-joker")


def test_an_empty_draw_pile_is_made_again_from_the_played_pile_but_its_top():
    state = arrange(position(2, "3c"), draw_pile="", discard_pile="5s 9d")
    play(state, "draw")
    view = state.view(0)
    assert (names(view.hand), names(view.played_pile), view.draw_pile_size) == ("3♣ 5♠", "9♦", 0)


@pytest.mark.parametrize("played", ["", "9d"])
def test_a_seat_passes_when_there_is_nothing_to_draw(played):
    state = arrange(position(2, "3c"), draw_pile="", discard_pile=played)
    assert listed(state) == ["pass"]
    assert refusal(state, "draw") == "there is nothing to draw"
    assert (play(state, "pass"), state.seat_to_act) == ([], 1)


@pytest.mark.parametrize(
    ("roll", "move", "options", "why"),
    [
        (1, "draw", {}, "you hold a card that the roll allows, so you must play"),
        (1, "pass", {}, "you hold a card that the roll allows, so you must play"),
        (2, "pass", {}, "you can draw, so you must"),
        (1, "play 7s", {}, "a roll of 1 allows hearts, not 7♠"),
        (1, "play red-joker", {}, "a roll of 1 allows hearts, not red-joker"),
        (5, "play 7s", {"any_suit_runs": True}, "a roll of 5 allows red, not 7♠"),
        (1, "play Qh Kh", {}, "a run takes 3 to 13 cards, not 2"),
        (1, "play Qh Kh Ah", {}, "Q♥ K♥ A♥ are not consecutive ranks (the ace is low)"),
        (
            5,
            "play 7s 8c red-joker",
            {"any_suit_runs": True},
            "a run needs a red card that is not a joker",
        ),
    ],
)
def test_refusals(roll, move, options, why):
    assert refusal(position(roll, "Qh Kh Ah 7s 8c red-joker", **options), move) == why


def test_the_game_ends_the_moment_a_hand_is_empty():
    state = position(1, "4h", "5h 6c", "7h", "8c 9c")
    play(state, "play 4h")
    result = state.result
    assert (result.scores, result.ranks, result.rounds) == ((0, 2, 1, 2), (1, 3, 2, 3), ())
    assert result.reason is EndReason.HAND_EMPTY


def test_the_game_ends_after_max_rolls_full_rounds():
    state = position(1, "4h 2c", "5h 6c 7c", max_rolls=1)
    play(state, "play 4h")
    assert not state.is_over
    play(state, "play 5h")
    assert (state.result.scores, state.result.reason) == ((1, 2), EndReason.MAX_ROLLS)
