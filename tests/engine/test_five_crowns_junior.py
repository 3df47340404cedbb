from collections import Counter

import pytest

from cardhall.engine import CardsMoved, new_game
from cardhall.engine.games.five_crowns_junior.cards import Color
from cardhall.engine.games.five_crowns_junior.model import RoundScored, WildTurned
from tests.engine.positions import arrange, listed, names, of_type, play, refusal

GAME = "five-crowns-junior"
FIVE = "pink1 pink2 pink2 pink5 green3*"
FOUR = "orange2* pink2 blue2 purple2 green1"
THREE = "purple1 purple2 purple4 blue5 orange3"
NOTHING = "orange1 orange2 pink3 blue4 purple5"
IDLE_TURN = ("take", "discard green4")


def position(hands, **options):
    """Green is wild in every round, seat 0 is to act, and the top discard is a green 4."""
    state = new_game(GAME, len(hands), seed="position", **options)
    return arrange(state, hands=hands, wilds=[Color.GREEN] * 5, turn=0, discard_pile="green4")


def deck_of(state):
    return [card for pile in state.piles() for card in pile.cards]


def finish_round(state, hands):
    """Play out a one-lap round in which nobody changes their hand."""
    arrange(state, hands=hands, discard_pile="green4")
    return of_type(RoundScored, play(state, *IDLE_TURN * len(hands)))[0]


@pytest.mark.parametrize("stars", range(6))
def test_the_deck_has_two_of_each_with_stars_spread_evenly(stars):
    deck = deck_of(new_game(GAME, 2, seed="deck", stars_per_color=stars))
    faces = [(color, number) for color in Color for number in range(1, 6)]
    assert Counter((card.color, card.number) for card in deck) == dict.fromkeys(faces, 2)
    order = ["orange", "green", "purple", "pink", "blue"]
    assert sorted(card.name for card in deck if card.starred) == sorted(
        f"{color}{number}*"
        for index, color in enumerate(order)
        for number in range(1, 6)
        if (number - 1 - index) % 5 < stars
    )


def test_five_rounds_each_turn_a_new_wild_and_move_the_deal_left():
    events = []
    state = new_game(GAME, 3, seed="rounds", max_laps=1, events=events)
    wilds = []
    for dealer in (0, 1, 2, 0, 1):
        view = state.view(None)
        assert (view.dealer, state.seat_to_act) == (dealer, (dealer + 1) % 3)
        assert [seat.hand_size for seat in view.seats] == [5, 5, 5]
        assert (len(view.discard_pile), view.draw_pile_size) == (1, 34)
        assert view.past_wilds == tuple(wilds)
        wilds.append(view.wild)
        assert [event.color for event in of_type(WildTurned, events)] == wilds
        for _ in range(6):
            state.apply(state.legal_moves()[0], events)
    assert state.is_over
    assert sorted(wilds) == list(Color)


@pytest.mark.parametrize(
    ("hand", "match", "treasure", "robby"),
    [
        (FIVE, "green3* pink1 pink2 pink2 pink5", 1, 0),
        (THREE, "purple1 purple2 purple4", 0, 2),
        ("blue1 blue2 blue3 pink4 orange4", "blue1 blue2 blue3", 0, 2),
        (FOUR, "orange2* purple2 pink2 blue2", 0, 1),
        (NOTHING, "", 0, 5),
        ("pink1 pink2 pink3 green1 blue5", "pink1 pink2 pink3", 0, 2),
        ("pink1 pink2 green3 blue4 purple5", "", 0, 5),  # Plain green is not wild.
        ("pink1 pink2 pink3 blue1 orange1", "pink1 pink2 pink3", 0, 2),  # Colour before number.
        ("blue1 blue2 pink3 pink4 green3*", "green3* pink3 pink4", 0, 2),  # The lowest colour.
        ("blue1 pink1 orange5 purple5 green3*", "green3* pink1 blue1", 0, 2),  # The lowest number.
        ("green2* green3* blue1 pink4 orange5", "orange5 green2* green3*", 0, 2),
        (
            "green1* green2* green3* green4* green5*",
            "green1* green2* green3* green4* green5*",
            1,
            0,
        ),
    ],
)
def test_matches(hand, match, treasure, robby):
    state = position([FIVE, hand, NOTHING])
    play(state, "take", "go out green4", *IDLE_TURN)
    assert names(state.view(None).seats[1].shown) == match
    (scored,) = of_type(RoundScored, play(state, *IDLE_TURN))
    assert (scored.treasure_chips, scored.robby_chips) == ((1, treasure, 0), (0, robby, 5))
    assert (scored.went_out, scored.match_sizes) == (0, (5, len(match.split()), 0))


def test_a_turn_is_a_draw_or_take_and_then_any_discard():
    state = arrange(position([FIVE, NOTHING]), draw_pile="blue1 blue3")
    assert listed(state) == ["draw", "take"]
    assert refusal(state, "discard pink1") == "you must draw or take a card first"
    play(state, "draw")
    discards = [f"discard {card}" for card in ("green3*", "pink1", "pink2", "pink5", "blue3")]
    assert listed(state) == [*discards, "go out blue3"]
    assert refusal(state, "take") == "you already have six cards; discard one"
    play(state, "discard blue3")  # Going out is a choice.
    assert (state.seat_to_act, state.view(None).went_out) == (1, None)
    assert names(state.view(None).discard_pile) == "green4 blue3"


def test_a_starred_card_and_its_twin_are_different_cards():
    state = arrange(position([FOUR, NOTHING]), discard_pile="orange2")
    play(state, "take")
    assert {"discard orange2", "discard orange2*"} <= set(listed(state))


def test_everybody_sees_a_taken_card_and_only_the_seat_a_drawn_one():
    for move, seen_by_others in (("take", "green4"), ("draw", "")):
        (event,) = play(position([FIVE, NOTHING]), move)
        assert event.seen_by(0).cards
        assert names(event.seen_by(1).cards) == names(event.seen_by(None).cards) == seen_by_others


def test_an_empty_draw_pile_is_made_again_from_the_discards_but_the_top():
    state = arrange(position([FIVE, NOTHING]), draw_pile="", discard_pile="blue1 blue2 blue3")
    reshuffle, draw = play(state, "draw")
    assert (sorted(names(reshuffle.cards).split()), reshuffle.seen_by(0).cards) == (
        ["blue1", "blue2"],
        (),
    )
    assert draw.cards == reshuffle.cards[-1:]
    assert (names(state.view(0).discard_pile), state.view(0).draw_pile_size) == ("blue3", 1)


@pytest.mark.parametrize(("hand", "holds"), [(FOUR, "a match of 4"), (NOTHING, "no match")])
def test_going_out_takes_a_match_of_5(hand, holds):
    state = position([hand, NOTHING])
    play(state, "take")
    why = f"the other five cards hold {holds}; going out takes a match of 5"
    assert refusal(state, "go out green4") == why


def test_only_one_seat_goes_out():
    state = position([FIVE, FIVE])
    play(state, "take", "go out green4", "take")
    assert refusal(state, "go out green4") == "seat 0 has already gone out this round"


def test_a_round_is_scored_as_it_stands_after_max_laps_with_all_hands_shown():
    state = position([FIVE, THREE], max_laps=2)
    assert not of_type(RoundScored, play(state, *IDLE_TURN * 3))
    events = play(state, *IDLE_TURN)
    assert of_type(RoundScored, events) == [RoundScored(1, None, (5, 3), (1, 0), (0, 2))]
    moved = of_type(CardsMoved, [event.seen_by(None) for event in events])
    shown = [card.name for event in moved if event.target.seat == 1 for card in event.cards]
    assert sorted(shown) == sorted(["green4", *THREE.split()])


def test_going_out_on_the_last_lap_still_gives_the_others_a_turn():
    state = position([NOTHING, FIVE], max_laps=1)
    play(state, *IDLE_TURN, "take", "go out green4")
    assert (state.round, state.seat_to_act) == (1, 0)
    play(state, *IDLE_TURN)
    assert state.round == 2


def test_seats_rank_by_treasure_and_then_fewest_robby_chips():
    state = position([NOTHING] * 4, max_laps=1)
    finish_round(state, [THREE, FIVE, FOUR, THREE])
    for _ in range(4):
        finish_round(state, [THREE, NOTHING, FOUR, THREE])
    result = state.result
    assert (result.scores, result.robby_chips) == ((0, 1, 0, 0), (10, 20, 5, 10))
    assert result.ranks == (3, 1, 2, 3)
    assert result.rounds == ((0, 1, 0, 0), *[(0, 0, 0, 0)] * 4)
