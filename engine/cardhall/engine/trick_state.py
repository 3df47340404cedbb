"""The base class for a trick-taking game."""

from typing import Any, Final, Self, SupportsIndex, cast

from mypy_extensions import i64, mypyc_attr

from cardhall.engine.cards import Place
from cardhall.engine.chance.secret import Chance, as_int
from cardhall.engine.hands import remove_card
from cardhall.engine.moves.notation import Move, Notation
from cardhall.engine.places import HAND_OF, MOST_SEATS, face_down, face_up
from cardhall.engine.playing_cards import PlayingCard, Suit
from cardhall.engine.states.piles import Spot, spot_of
from cardhall.engine.states.table_state import TableState
from cardhall.engine.tricks import Ranking

PLAYED_BY: Final = [face_up("trick", seat) for seat in range(MOST_SEATS)]
LAST_TRICK: Final = face_up("last trick")
EARLIER_TRICKS: Final = face_down("earlier tricks")

_PLAYED_BY: Final = [spot_of(place) for place in PLAYED_BY]
_LAST_TRICK: Final = spot_of(LAST_TRICK)
_EARLIER_TRICKS: Final = spot_of(EARLIER_TRICKS)


@mypyc_attr(serializable=True, allow_interpreted_subclasses=True)
class TrickState(TableState[PlayingCard]):
    """A TableState that plays the tricks. The rules set `ranking` and `sits_out` as they change.

    >>> from cardhall.engine import Takes
    >>> from cardhall.engine.playing_cards import playing_cards
    >>> NOTATION = Notation(playing_cards(), {"play": Takes.CARD})
    >>> class OneTrick(TrickState):
    ...     def _set_up(self):
    ...         self._start_round(dealer=1, hand_size=5)
    ...     def _list_moves(self):
    ...         return NOTATION.each("play", self._following() or self.hand(self.turn))
    ...     def _make(self, move):
    ...         if self._play_to_trick(move):
    ...             self._finish([seat == self.turn for seat in (0, 1)])
    >>> state = OneTrick(NOTATION, 2, Chance(1), Ranking(playing_cards(), trump=Suit.SPADES))
    >>> state.begin()
    >>> for _ in range(2):
    ...     state.apply(state.legal_moves()[0])
    >>> sorted(state.result.ranks)
    [1, 2]
    """

    def __init__(
        self, notation: Notation, seat_count: int, chance: Chance, ranking: Ranking
    ) -> None:
        super().__init__(notation, seat_count, chance)
        self.ranking = ranking
        self.suit_led: Suit | None = None
        self.sits_out: int | None = None

    def clone(self) -> Self:
        twin = super().clone()
        twin.ranking, twin.suit_led, twin.sits_out = self.ranking, self.suit_led, self.sits_out
        return twin

    def _following(self) -> tuple[PlayingCard, ...]:
        """The cards of the suit led that the seat to act holds. Empty if it is to lead."""
        codes = self.ranking.codes_following(self.hands[self.turn], self.suit_led)
        return cast("tuple[PlayingCard, ...]", self.notation.faces(codes))

    def _next_player(self, seat: SupportsIndex) -> int:
        """The nearest seat to the left that is not sitting out."""
        return _next_player(self, as_int(seat))

    def _play_to_trick(self, move: Move) -> tuple[PlayingCard, ...]:
        """Play the move's card, and pass the turn on.

        If that completes the trick, it is gathered and returned, from the lead on, and the turn is
        the winner's. Otherwise the tuple is empty.
        """
        if len(move.codes) != 1:
            raise ValueError(f"a play to a trick is one card, not {len(move.codes)}")
        seat = i64(self.turn)
        _pile(self, _PLAYED_BY[seat]).append(remove_card(move.codes[0], self.hands[seat]))
        if self._events is not None:
            self._report(HAND_OF[seat], PLAYED_BY[seat], move.codes)
        if self.suit_led is None:
            self.suit_led = self.ranking.suit_of(cast(PlayingCard, move.cards[0]))
        self.turn = _next_player(self, seat)
        return _take_trick(self) if _pile(self, _PLAYED_BY[self.turn]) else ()


def _next_player(state: TrickState, seat: i64) -> i64:
    left = _left_of(state, seat)
    return _left_of(state, left) if state.sits_out is not None and state.sits_out == left else left


def _left_of(state: TrickState, seat: i64) -> i64:
    return seat + 1 if seat + 1 < state.seat_count else 0


def _pile(state: TrickState, spot: Spot) -> list[Any]:
    pile = state._piles.get(spot)
    if pile is None:
        pile = state._piles[spot] = []
    return pile


def _take_trick(state: TrickState) -> tuple[PlayingCard, ...]:
    """It moves the piles itself, which makes a deal 6% quicker than TableState's methods do."""
    played = [_pile(state, _PLAYED_BY[at]) for at in range(i64(state.seat_count))]
    seats: list[int] = []
    codes: list[int] = []
    seat = i64(state.turn)
    for _ in played:
        if played[seat]:
            seats.append(seat)
            codes.append(played[seat][-1])
        seat = _left_of(state, seat)
    trick = cast("tuple[PlayingCard, ...]", state.notation.faces(codes))
    state.turn = seats[state.ranking.winner(trick, state.suit_led)]
    state.suit_led = None

    last = _pile(state, _LAST_TRICK)
    _move(state, last, LAST_TRICK, _pile(state, _EARLIER_TRICKS), EARLIER_TRICKS)
    for seat in range(i64(len(played))):
        _move(state, played[seat], PLAYED_BY[seat], last, LAST_TRICK)
    return trick


def _move(state: TrickState, cards: list[Any], source: Place, pile: list[Any], to: Place) -> None:
    if state._events is not None:
        state._report(source, to, cards)
    for card in cards:
        pile.append(card)
    cards.clear()
