"""What a game's rules get from TableState, Notation, Ranking and the families of moves."""

import copy
import pickle
import random
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pytest

from cardhall.engine import BadGame, Chance, IllegalMove, Move, Notation, Place, TableState, Takes
from cardhall.engine.cards import Zone
from cardhall.engine.moves import moves_of_any
from cardhall.engine.places import DECK, HAND_OF, face_up
from cardhall.engine.playing_cards import Suit, playing_cards
from cardhall.engine.trick_state import EARLIER_TRICKS, LAST_TRICK, TrickState
from cardhall.engine.tricks import Ranking

CARDS = playing_cards()
NOTATION = Notation(CARDS, {"pass": Takes.CARDS, "play": Takes.CARD, "fold": Takes.NOTHING})
TABLE = face_up("table")


class Passing(TableState):
    def _set_up(self):
        self._start_round(dealer=1, hand_size=6)

    def _list_moves(self):
        return moves_of_any("pass", self.hand(self.turn), 2)

    def _make(self, move):
        self._transfer(move.cards, HAND_OF[self.turn], TABLE)


@dataclass(eq=False)
class Holder:
    held: object


def cards(names):
    return tuple(map(NOTATION.card, names.split()))


def nested(value, depth):
    return nested([value], depth - 1) if depth else value


@pytest.fixture
def state():
    state = Passing(NOTATION, 2, Chance(1))
    state.begin()
    return state


COPIES = [
    lambda it: it.clone(),
    copy.copy,
    copy.deepcopy,
    lambda it: pickle.loads(pickle.dumps(it)),
]
WAYS_TO_HOLD = {
    "itself": (lambda it: it, lambda it: it),
    "list": (lambda it: [1, it], lambda it: it[1]),
    "tuple": (lambda it: (1, it), lambda it: it[1]),
    "dict": (lambda it: {"key": it}, lambda it: it["key"]),
    "object": (Holder, lambda it: it.held),
    "after many": (lambda it: [*([n] for n in range(40)), it], lambda it: it[-1]),
    "deep": (lambda it: nested(it, 11), lambda it: it[0][0][0][0][0][0][0][0][0][0][0]),
}


@pytest.mark.parametrize("first", WAYS_TO_HOLD)
def test_a_copy_shares_what_its_original_shares_and_nothing_with_it(state, first):
    for second in WAYS_TO_HOLD:
        (put_a, get_a), (put_b, get_b) = WAYS_TO_HOLD[first], WAYS_TO_HOLD[second]
        for shared in ([1], [], {1: 2}, {1}, Holder(1)):
            state.a, state.b = put_a(shared), put_b(shared)
            for make in COPIES:
                twin = make(state)
                assert get_a(twin.a) is get_b(twin.b) is not shared
                assert repr(get_a(twin.a)) == repr(shared)


@pytest.mark.parametrize("make", COPIES)
def test_a_copy_points_at_itself_and_its_own_hands(state, make):
    state.helper, state.all_hands, state.first = Holder(state), state.hands, state.hands[0]
    state.loop, state.by_helper = [], {state.helper: 1}
    state.loop.append(state.loop)
    twin = make(state)
    assert twin.helper.held is twin
    assert twin.by_helper[twin.helper] == 1
    assert twin.loop[0] is twin.loop is not state.loop
    twin.apply(twin.legal_moves()[0])
    assert twin.all_hands is twin.hands
    assert (len(twin.first), len(state.first)) == (4, 6)
    assert (len(twin.cards_in(TABLE)), state.cards_in(TABLE)) == (2, ())


def test_equal_places_are_one_pile(state):
    state._deal(2, DECK, Place(Zone.FACE_UP, np.int64(1), "row"))
    state._deal(1, DECK, Place(Zone.HAND, np.int64(1)))
    assert (len(state.cards_in(face_up("row", 1))), len(state.hand(1))) == (2, 7)
    assert type(state.view(0).piles[-1].place.seat) is int


def test_gathering_moves_whole_piles_in_order(state):
    rows, empty = [face_up("row", seat) for seat in (0, 1)], face_up("empty")
    for row in rows:
        state._deal(2, DECK, row)
    first, second, hand = *map(state.cards_in, rows), state.hand(0)
    state._events = events = []
    state._gather([*rows, empty, HAND_OF[0]], TABLE)
    assert state.cards_in(TABLE) == first + second + hand
    assert [event.cards for event in events] == [first, second, hand]
    assert [state.cards_in(it) for it in (*rows, HAND_OF[0])] == [()] * 3


def test_a_card_cannot_leave_a_place_where_it_is_not(state):
    with pytest.raises(ValueError, match="where it is not"):
        state._transfer(state.hand(1)[:1], HAND_OF[0], TABLE)


def test_each_gives_one_move_for_each_different_card():
    assert str(NOTATION.each("play", cards("3c 2c 3c"))) == "(<play 3♣>, <play 2♣>)"
    assert NOTATION.each("play", CARDS)[5] is NOTATION.each("play", CARDS[5:])[0]
    with pytest.raises(BadGame, match="takes just a card, not 'fold'"):
        NOTATION.each("fold", CARDS)


@pytest.mark.parametrize(("held", "size"), [(13, 3), (5, 1), (5, 5), (2, 3), (0, 1), (9, 4)])
def test_a_family_reads_like_the_tuple_of_its_moves(held, size):
    hand = random.Random(held).sample(CARDS, held)
    listed = tuple(Move("pass", it) for it in combinations(hand, size))
    family = moves_of_any("pass", hand, size)
    assert family == listed == pickle.loads(pickle.dumps(family))
    assert (len(family), bool(family), family[1::2]) == (len(listed), bool(listed), listed[1::2])
    assert family.labels() == [str(move) for move in listed]
    for index, move in enumerate(listed):
        assert str(family[np.int64(index)]) == str(family[index - len(listed)]) == str(move)
        assert family.index(Move("pass", move.cards[::-1])) == index
    with pytest.raises(IndexError):
        family[len(listed)]


def test_a_family_has_no_other_moves():
    family, good = moves_of_any("pass", CARDS[:5], 2), CARDS[:2]
    others = [Move("pass", it) for it in (CARDS[:1], CARDS[:3], CARDS[4:6], CARDS[:1] * 2)]
    others += [Move("play", good), Move("pass", good, 1), Move("pass", good, choice="x"), "pass"]
    assert [move for move in others if move in family] == []


def test_copies_of_a_card_make_no_move_twice():
    assert str(moves_of_any("pass", cards("2c 2c 3c"), 2)) == "(<pass 2♣ 2♣>, <pass 2♣ 3♣>)"


def test_a_family_too_big_to_build_can_be_played_from():
    family = moves_of_any("pass", CARDS, 13)
    assert len(family) == 635_013_559_600
    assert family.index(family[10**11]) == 10**11


def test_a_state_refuses_what_its_family_lacks(state):
    with pytest.raises(IllegalMove, match="do not allow"):
        state.apply(Move("pass", state.hand(0)[:3]))


def test_a_ranking_follows_suit_and_finds_the_winner():
    plain, spades, trick = Ranking(CARDS), Ranking(CARDS, Suit.SPADES), cards("5h ac 9h 2s 9h")
    assert plain.following(trick, Suit.HEARTS) == cards("5h 9h 9h")
    assert plain.following(trick, None) == ()
    assert plain.without(trick, Suit.HEARTS) == cards("ac 2s")
    assert (plain.winner(trick, Suit.HEARTS), spades.winner(trick, Suit.HEARTS)) == (2, 3)


class Tricks(TrickState):
    def _list_moves(self):
        return NOTATION.each("play", self._following() or self.hand(self.turn))

    def _make(self, move):
        self.trick = self._play_to_trick(move)


@pytest.mark.parametrize("make", COPIES)
def test_a_trick_goes_round_the_seats_in_play_and_the_first_of_equal_cards_takes_it(make):
    state = Tricks(NOTATION, 4, Chance(1), Ranking(CARDS, trump=Suit.SPADES))
    hands = ["9h 2s", "ah ac", "5h kc", "9h 3c"]
    state.lay_out({HAND_OF[at]: [it.code for it in cards(hands[at])] for at in range(4)})
    state.turn, state.sits_out = 2, 1
    for move, seat, legal in [("5h", 3, "9h"), ("9h", 0, "9h"), ("9h", 3, "3c"), ("3c", 0, "2s")]:
        state.apply(f"play {move}")
        state = make(state)
        assert (state.turn, state.legal_moves()) == (seat, NOTATION.each("play", cards(legal)))
    state.apply("play 2s")
    assert state.trick == ()
    state.apply("play kc")
    assert (state.turn, state.trick, state.suit_led) == (0, cards("3c 2s kc"), None)
    assert state.cards_in(LAST_TRICK) == cards("2s kc 3c")
    assert state.cards_in(EARLIER_TRICKS) == cards("9h 5h 9h")
