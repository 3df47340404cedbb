from collections import Counter
from itertools import combinations_with_replacement, count, product

import pytest

from cardhall.engine import CardsMoved, Chance, Zone, new_game
from cardhall.engine.games.junipoak.cards import SHAMROCK, can_make, ways_to_make
from cardhall.engine.games.junipoak.cut import cut_for_titles
from cardhall.engine.games.junipoak.model import (
    Called,
    CardCut,
    EndReason,
    HolderFound,
    Marker,
    MarkerTurned,
    PointsGiven,
    PointsReason,
    RoundScored,
)
from tests.engine.positions import arrange, codes, listed, names, of_type, play, refusal

TENS = "10 10 10 10"


def position(target, hands, piles=None, *, turn=0, **options):
    """Seat 0 is to act, and unless told otherwise every pile is deep and holds only 10s."""
    state = new_game("junipoak", len(hands), seed="position", **options)
    own_piles = [codes(state, pile) for pile in piles or [f"{TENS} {TENS}"] * len(hands)]
    return arrange(state, hands=hands, own_piles=own_piles, count=target - 1, turn=turn)


def last_card(hand="1 7 8 9", last="9", seats=3, **options):
    """The target is 1, and seat 0 is one card from running out of pile."""
    return position(1, [hand] + [TENS] * (seats - 1), [last] + [TENS] * (seats - 1), **options)


def finish_round(state, hands, holder):
    """End the round with these hands, by bringing the turn to a holder who cannot play."""
    turn = (holder - 1) % len(hands)
    arrange(state, hands=hands, holder=holder, turn=turn, no_draw=True, count=99)
    return of_type(RoundScored, play(state, "pass"))[0]


def turned_up(card, seats=3, events=None):
    """A Shamrock game whose first deal leaves this card over."""

    def deal(seed, events=None):
        return new_game("junipoak", seats, seed=str(seed), shamrock=True, events=events)

    return deal(next(seed for seed in count() if names(deal(seed).view(0).centre) == card), events)


class TestSetUp:
    def test_the_deck(self):
        piles = new_game("junipoak", 2, seed="deck").piles()
        deck = Counter(card.value for pile in piles for card in pile.cards)
        assert deck == {1: 5, 2: 5, 3: 5, 4: 5, 5: 5, 6: 5, 7: 5, 8: 5, 9: 4, 10: 16}

    @pytest.mark.parametrize("seats", range(2, 7))
    def test_the_deal_is_even_and_the_dealers_left_starts(self, seats):
        state = new_game("junipoak", seats, seed="deal")
        view = state.view(None)
        assert {(seat.hand_size, seat.pile_size) for seat in view.seats} == {(4, 60 // seats - 4)}
        assert (view.count, view.target, view.centre, view.marker) == (0, 1, (), Marker.DRAW)
        assert state.seat_to_act == (view.dealer + 1) % seats

    def test_the_deal_moves_left_and_each_round_starts_afresh(self):
        state = new_game("junipoak", 3, seed="deal")
        first = state.view(None)
        finish_round(state, ["1", "2", "3"], holder=0)
        view = state.view(None)
        assert (view.round, view.dealer) == (2, (first.dealer + 1) % 3)
        assert (view.target, view.holder, view.marker) == (1, None, Marker.DRAW)
        assert view.scorekeeper == first.scorekeeper
        assert state.seat_to_act == (view.dealer + 1) % 3


class StackedCuts(Chance):
    def __init__(self, cuts):
        self.cuts = iter(cuts)

    def shuffled(self, cards, label):
        assert len(cards) == 60
        return next(self.cuts)[::-1]


@pytest.mark.parametrize(
    ("cuts", "cutters", "dealer", "scorekeeper"),
    [
        pytest.param([[5, 2, 9]], [0, 1, 2], 1, 2, id="no tie"),
        pytest.param([[1, 5, 5, 9]], [0, 1, 2, 3], 0, 3, id="a tie for neither"),
        pytest.param([[2, 9, 2], [10, 3]], [0, 1, 2, 0, 2], 2, 1, id="a tie for the deal"),
        pytest.param([[9, 2, 9], [1, 4]], [0, 1, 2, 0, 2], 1, 2, id="a tie for the score"),
        pytest.param([[4, 4], [7, 7], [8, 1]], [0, 1] * 3, 1, 0, id="a tie twice over"),
        pytest.param([[6, 6, 6], [3, 1, 9], [5, 2]], [0, 1, 2, 0, 1, 2, 0, 2], 1, 0, id="both"),
    ],
)
def test_the_cut(cuts, cutters, dealer, scorekeeper):
    events = []
    titles = cut_for_titles(len(cuts[0]), StackedCuts(cuts), events)
    assert (titles.dealer, titles.scorekeeper) == (dealer, scorekeeper)
    shown = [(event.seat, event.card.value) for event in of_type(CardCut, events)]
    assert shown == list(zip(cutters, [card for cut in cuts for card in cut], strict=True))


class TestATurn:
    @pytest.mark.parametrize(
        ("target", "hand", "moves"),
        [
            (1, "2 3 10 10", ["draw"]),
            (7, "1 2 4 5 7", ["play 7", "play 2 5", "play 1 2 4"]),
            (10, "5 5 5 10", ["play 10", "play 5 5"]),
            (12, "2 10 10 S", ["play 2 10", "play 2 S", "play 10 S"]),
            (10, "7 8 9 S", ["play S", "play 7 S", "play 8 S", "play 9 S"]),
        ],
    )
    def test_legal_moves(self, target, hand, moves):
        assert listed(position(target, [hand, TENS])) == moves

    def test_the_quick_check_agrees_with_the_list_of_sums(self):
        for hand in combinations_with_replacement([1, 2, 5, 9, 10], 3):
            for cards, target in product([[*hand], [*hand, SHAMROCK]], range(1, 42)):
                assert can_make(target, cards) == bool(ways_to_make(target, cards))

    def test_a_drawn_1_does_not_open_the_board_this_turn(self):
        state = position(1, ["2 3 10 10", TENS], ["5 1", TENS])
        play(state, "draw")
        assert (state.seat_to_act, names(state.view(0).hand)) == (1, "1 2 3 10 10")
        play(state, "draw")
        assert listed(state) == ["play 1"]

    def test_a_play_counts_up_and_refills_and_the_seat_acts_again(self):
        state = position(7, ["2 5 9 9", TENS], ["1 3 8", TENS])
        play(state, "play 5 2")
        view = state.view(0)
        assert (view.count, names(view.centre), names(view.hand)) == (7, "2 5", "3 8 9 9")
        assert (state.seat_to_act, listed(state)) == (0, ["play 8"])

    def test_a_hand_that_keeps_4_is_not_refilled(self):
        state = position(1, ["1 7 8 9 9", TENS])
        play(state, "play 1")
        assert names(state.view(0).hand) == "7 8 9 9"

    @pytest.mark.parametrize(
        ("target", "hand", "move", "why"),
        [
            (8, "3 4 8 9", "play 3 4", "3 + 4 makes 7; the target is 8"),
            (12, "2 10 10 S", "play S", "S makes 1 to 10; the target is 12"),
            (12, "2 10 10 S", "play 2 10 S", "2 + 10 + S makes 13 to 22; the target is 12"),
            (8, "3 4 8 9", "play 2 6", "your hand has no 2"),
            (8, "3 4 8 9", "play 4 4", "the move uses 4 2 times; you hold 1"),
            (8, "3 4 8 9", "draw", "you can make 8, so you must play"),
            (8, "3 4 8 9", "pass", "you can make 8, so you must play"),
            (1, "3 4 8 9", "pass", "you may draw, so you cannot pass"),
            (1, "3 4 8 9", "start 3", "the count is chosen only when the Shamrock is turned up"),
            (1, "3 4 8 9", "bust", "there is no holder to bust for failing to call"),
        ],
    )
    def test_refusals(self, target, hand, move, why):
        assert refusal(position(target, [hand, TENS]), move) == why


class TestTheHolder:
    def test_exactly_4_in_hand_is_draw(self):
        state = last_card()
        assert of_type(HolderFound, play(state, "play 1")) == [HolderFound(0)]
        assert (state.view(1).holder, state.view(1).marker) == (0, Marker.DRAW)
        assert refusal(state, "draw") == "your pile is empty"
        play(state, "pass")
        assert "draw" in listed(state)

    def test_the_marker_turns_when_the_holder_has_under_4(self):
        state = last_card("1 2 8 9")
        assert not of_type(MarkerTurned, play(state, "play 1"))
        assert of_type(MarkerTurned, play(state, "play 2")) == [MarkerTurned(Marker.NO_DRAW)]
        assert state.view(1).marker is Marker.NO_DRAW

    def test_a_short_refill_turns_the_marker_at_once(self):
        state = position(3, ["1 2 9 9", TENS], ["9", TENS])
        play(state, "play 1 2")
        assert (state.view(1).holder, state.view(1).marker) == (0, Marker.NO_DRAW)

    def test_on_no_draw_nobody_refills_or_draws(self):
        state = position(3, ["1 2 9 9", "4 10 10 10", TENS], ["9", TENS, TENS])
        play(state, "play 1 2", "call", "pass", "play 4")
        assert (names(state.view(1).hand), listed(state)) == ("10 10 10", ["pass"])
        assert refusal(state, "draw") == "the marker is on No-Draw"

    def test_only_the_first_to_run_out_holds_or_turns_the_marker(self):
        state = position(1, ["1 7 8 9", "2 3 10 10", TENS], ["9", "10", TENS])
        events = play(state, "play 1", "call", "pass", "play 2", "play 3")
        assert of_type(HolderFound, events) == [HolderFound(0)]
        assert (state.view(1).marker, listed(state)) == (Marker.DRAW, ["pass"])

    def test_the_round_ends_without_a_move_when_the_holder_cannot_play(self):
        state = last_card()
        assert not of_type(RoundScored, play(state, "play 1", "call", "pass", "draw"))
        assert of_type(RoundScored, play(state, "draw"))

    @pytest.mark.parametrize(("single_lap", "round_after"), [(False, 1), (True, 2)])
    def test_a_holder_who_can_play_sends_play_round_again(self, single_lap, round_after):
        state = position(1, ["1 3 9 9", "2 10 10 10"], ["9", TENS], single_lap=single_lap)
        play(state, "play 1", "call", "pass", "play 2", "draw", "play 3")
        assert (state.round, listed(state)) == (1, ["pass"])
        play(state, "pass")
        assert state.round == round_after

    def test_an_empty_hand_stays_in(self):
        state = arrange(position(5, ["9", "", "9"], turn=1), holder=0, no_draw=True)
        play(state, "pass")
        assert (state.round, state.seat_to_act) == (1, 2)


class TestCallingAndBusting:
    def test_the_holder_calls_once_and_acts_again(self):
        state = last_card("1 2 8 9")
        assert refusal(state, "call").startswith("only the holder calls")
        play(state, "play 1")
        assert listed(state) == ["play 2", "call"]
        play(state, "play 2")
        assert listed(state) == ["pass", "call"]
        assert play(state, "call") == [Called(0)]
        assert (state.seat_to_act, listed(state), state.view(1).called) == (0, ["pass"], True)
        play(state, "pass")
        assert listed(state) == ["pass"]

    def test_a_draw_that_empties_the_pile_leaves_the_turn_open(self):
        state = last_card("7 8 9 9", last="1")
        play(state, "draw")
        assert (state.seat_to_act, listed(state)) == (0, ["pass", "call"])
        assert refusal(state, "play 1") == "you cannot play after drawing"
        play(state, "call")
        assert listed(state) == ["pass"]

    def test_a_bust_costs_5_and_earns_5_once(self):
        state = last_card()
        play(state, "play 1", "pass")
        assert (listed(state), state.view(2).bustable) == (["draw", "bust"], True)
        assert play(state, "bust") == [
            PointsGiven(0, 5, PointsReason.BUSTED),
            PointsGiven(1, -5, PointsReason.BUSTER),
        ]
        assert [seat.total for seat in state.view(None).seats] == [5, -5, 0]
        assert (state.seat_to_act, listed(state)) == (1, ["draw"])
        play(state, "draw")
        assert listed(state) == ["draw"]
        (scored,) = of_type(RoundScored, play(state, "draw"))
        assert (scored.holder, scored.adjustments) == (0, (5, -5, 0))
        assert scored.scores == scored.totals == (33 + 5, 50 - 33 - 5, 50 - 33)

    def test_bust_stays_open_through_each_other_seats_turn_until_the_holders(self):
        state = position(1, ["1 3 9 9", TENS, "2 10 10 10"], ["9", TENS, TENS])
        play(state, "play 1", "pass", "draw")
        assert listed(state) == ["play 2", "bust"]
        play(state, "play 2")
        assert listed(state) == ["draw", "bust"]
        play(state, "draw")
        assert listed(state) == ["play 3"]  # It is also too late to call.
        play(state, "play 3", "pass")
        assert listed(state) == ["pass"]

    def test_a_bust_never_ends_the_game(self):
        state = last_card(losing_score=5)
        play(state, "play 1", "pass", "bust")
        assert (state.view(None).seats[0].total, state.is_over) == (5, False)

    def test_auto_call(self):
        state = last_card("7 8 9 9", auto_call=True)
        assert of_type(Called, play(state, "draw")) == [Called(0)]
        assert (state.seat_to_act, listed(state)) == (1, ["draw"])
        assert refusal(state, "bust") == "with auto_call there is no calling or busting"


class TestScoring:
    @pytest.mark.parametrize(("holder_scores_zero", "holders"), [(False, 23), (True, 0)])
    def test_others_score_their_hand_less_the_holders(self, holder_scores_zero, holders):
        state = new_game("junipoak", 4, seed="score", holder_scores_zero=holder_scores_zero)
        scored = finish_round(state, ["10 10 3", "5 6", TENS, ""], holder=0)
        assert (scored.hand_values, scored.scores) == ((23, 11, 40, 0), (holders, -12, 17, -23))

    def test_the_shamrock_is_10_in_any_hand(self):
        assert finish_round(position(1, [TENS] * 2), ["S 1", "2"], holder=0).scores == (11, -9)
        assert finish_round(position(1, [TENS] * 2), ["1", "S 2"], holder=0).scores == (1, 11)

    def test_the_published_score_sheet(self):
        sheet = ((-12, 20, 17, 28), (17, -6, 23, 15), (35, 40, 30, 27), (28, 19, -20, 33))
        state = new_game("junipoak", 4, seed="sheet")
        for row, holder in zip(sheet, (1, 0, 3, 0), strict=True):
            assert not state.is_over
            values = [score + row[holder] * (seat != holder) for seat, score in enumerate(row)]
            finish_round(state, ["10 " * (v // 10) + "1 " * (v % 10) for v in values], holder)
        result = state.result
        assert (result.scores, result.ranks) == ((68, 73, 50, 103), (2, 3, 1, 4))
        assert (result.rounds, result.losers) == (sheet, (3,))
        assert result.reason is EndReason.LOSING_SCORE

    def test_every_seat_that_reaches_the_losing_score_loses(self):
        state = new_game("junipoak", 4, seed="lose", losing_score=9)
        finish_round(state, ["1", "10", "10", "9"], holder=0)
        assert (state.result.losers, state.result.ranks) == ((1, 2), (1, 3, 3, 2))
        assert [names(seat.shown) for seat in state.view(None).seats] == ["1", "10", "10", "9"]

    def test_max_rounds_ends_a_game_with_no_loser(self):
        state = new_game("junipoak", 2, seed="short", max_rounds=2)
        finish_round(state, ["1", "2"], holder=0)
        finish_round(state, ["1", "2"], holder=0)
        assert (state.result.reason, state.result.losers) == (EndReason.MAX_ROUNDS, ())
        assert refusal(state, "draw") == "the game is over"


class TestTheShamrock:
    def test_the_card_left_over_sets_the_count(self):
        state = turned_up("9")
        assert (state.view(None).target, state.seat_to_act) == (10, (state.dealer + 1) % 3)

    def test_turning_it_up_earns_the_dealer_10_and_the_choice_of_count(self):
        state = turned_up("S")
        dealer = state.view(None).dealer
        assert (state.seat_to_act, state.view(None).seats[dealer].total) == (dealer, -10)
        assert listed(state) == [f"start {number}" for number in range(1, 11)]
        for move in ("start 11", "draw"):
            assert "the dealer must start the count at 1 to 10" in refusal(state, move)
        play(state, "start 7")
        assert (state.view(None).target, state.seat_to_act) == (8, (dealer + 1) % 3)

    def test_the_dealer_chooses_blind(self):
        events = []
        state = turned_up("S", events=events)
        for seat in range(3):
            assert (state.view(seat).hand, state.view(seat).target) == ((), None)
            seen = of_type(CardsMoved, [event.seen_by(seat) for event in events])
            assert [event.target.zone for event in seen if event.cards] == [Zone.DISCARD_PILE]
        play(state, "start 1")
        assert [len(state.view(seat).hand) for seat in range(3)] == [4, 4, 4]
