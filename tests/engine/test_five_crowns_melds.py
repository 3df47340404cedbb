import pytest

from cardhall.engine import new_game
from cardhall.engine.games.five_crowns_melds.model import MeldScored, RoundScored, Shape
from tests.engine.positions import arrange, listed, names, of_type, play, refusal

GAME = "five-crowns-melds"
NOTHING = "3h 5c 7s 9d 10*"


def position(hands, draw_pile="8c 8d 6*", **options):
    state = new_game(GAME, len(hands), seed="position", **options)
    return arrange(state, hands=hands, draw_pile=draw_pile, discard_pile="3*", turn=0)


@pytest.mark.parametrize(("full_deck", "ranks"), [(False, range(3, 11)), (True, range(2, 15))])
def test_the_deck(full_deck, ranks):
    piles = new_game(GAME, 2, seed="deck", full_deck=full_deck).piles()
    deck = sorted((card.rank, card.suit) for pile in piles for card in pile.cards)
    assert deck == [(rank, suit) for rank in ranks for suit in range(1, 6)]


def test_each_round_is_a_full_deal_from_the_next_dealer():
    state = new_game(GAME, 3, seed="rounds")
    for number, dealer in enumerate((0, 1, 2, 0, 1), start=1):
        view = state.view(None)
        assert (view.dealer, state.seat_to_act) == (dealer, (dealer + 1) % 3)
        assert [seat.hand_size for seat in view.seats] == [5, 5, 5]
        assert (len(view.discard_pile), view.draw_pile_size) == (1, 24)
        while state.round == number and not state.is_over:
            state.apply(state.legal_moves()[0])
    assert len(state.result.rounds) == 5


@pytest.mark.parametrize(
    ("hand", "melds"),
    [
        (
            "4* 4h 4c 4s 9d",
            {"4★ 4♥ 4♣": 12, "4★ 4♥ 4♠": 12, "4★ 4♣ 4♠": 12, "4♥ 4♣ 4♠": 12, "4★ 4♥ 4♣ 4♠": 16},
        ),
        ("7h 8h 9h 10h 3c", {"7♥ 8♥ 9♥": 24, "8♥ 9♥ 10♥": 27, "7♥ 8♥ 9♥ 10♥": 34}),
        ("Qs Ks As 2s 3s", {"Q♠ K♠ A♠": 35}),
        ("Jh Jc Js 4h 5h", {"J♥ J♣ J♠": 30}),
        ("Kh Ah 2c 4c 5c", {}),
        ("5h 6c 7h 8c 9h", {}),
    ],
)
def test_melds_and_their_points(hand, melds):
    state = position([hand, NOTHING], full_deck=True)
    found = {
        names(move.cards): of_type(MeldScored, play(state.clone(), move))[0].points
        for move in state.legal_moves()
        if move.kind == "meld"
    }
    assert found == melds


def test_a_set_can_be_all_five_suits():
    assert "meld 4★ 4♥ 4♣ 4♠ 4♦" in listed(position(["4* 4h 4c 4s 4d", NOTHING]))


def test_one_draw_at_any_point_of_a_turn_and_any_number_of_melds():
    state = position(["4h 4c 4s 7* 8* 10d", NOTHING])
    events = play(state, "meld 4s 4h 4c", "draw", "meld 6* 7* 8*")
    assert of_type(MeldScored, events) == [
        MeldScored(0, Shape.SET, 12),
        MeldScored(0, Shape.RUN, 21),
    ]
    view = state.view(None)
    assert (view.seats[0].total, names(view.discard_pile)) == (33, "3★ 4♥ 4♣ 4♠ 6★ 7★ 8★")
    assert listed(state) == ["end turn"]
    assert refusal(state, "draw") == "you have drawn this turn"


@pytest.mark.parametrize("first", ["draw", "meld 4h 4c 4s"])
def test_a_turn_ends_only_after_a_draw_or_a_meld(first):
    state = position(["4h 4c 4s 7* 8*", NOTHING])
    assert refusal(state, "end turn") == "you must draw or meld before you end your turn"
    play(state, first, "end turn")
    assert (state.seat_to_act, listed(state)) == (1, ["draw"])


@pytest.mark.parametrize(
    ("move", "why"),
    [
        ("meld 4h 4c", "a meld takes at least 3 cards"),
        ("meld 4h 5h 6c", "4♥ 5♥ 6♣ is neither a set of one rank nor a run in one suit"),
        ("meld 4h 5h 6h", "your hand has no 6♥"),
        ("draw", "the draw pile is empty"),
    ],
)
def test_refusals(move, why):
    assert refusal(position(["4h 4c 5h 6c 9d", NOTHING], draw_pile=""), move) == why


def test_a_round_ends_the_moment_a_hand_is_empty_and_cards_left_cost_nothing():
    state = position(["4h 5h 6h 7h 8h", NOTHING])
    events = play(state, "meld 4h 5h 6h 7h 8h")
    assert of_type(RoundScored, events) == [RoundScored(1, 0, (30, 0), (30, 0))]
    assert state.round == 2


def test_a_round_ends_when_every_seat_in_a_row_has_done_nothing():
    state = position([NOTHING, "4h 4c 4s 7* 8*", "6d"], draw_pile="")
    play(state, "end turn", "meld 4h 4c 4s", "end turn", "end turn", "end turn")
    assert (state.round, state.view(None).idle_turns) == (1, 2)
    assert of_type(RoundScored, play(state, "end turn")) == [
        RoundScored(1, None, (0, 12, 0), (0, 12, 0))
    ]


def test_seats_rank_by_total_highest_first():
    state = position(["4h 4c 4s", NOTHING, NOTHING], rounds=2)
    play(state, "meld 4h 4c 4s")
    play(arrange(state, hands=[NOTHING, NOTHING, "3d 4d 5d"], turn=2), "meld 3d 4d 5d")
    assert (state.result.scores, state.result.ranks) == ((12, 0, 12), (1, 3, 1))
    assert state.result.rounds == ((12, 0, 0), (0, 0, 12))
