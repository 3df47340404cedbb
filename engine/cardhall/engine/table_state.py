"""The base class for a new game. It keeps the cards, so that the rules need only move them."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from enum import Enum
from typing import Any, Final, Generic, Self, SupportsIndex, TypeVar, cast

from mypy_extensions import mypyc_attr

from cardhall.engine.cards import Card, Place, Zone
from cardhall.engine.chance.secret import Chance, as_int
from cardhall.engine.events import Event, RoundScored, RoundStarted
from cardhall.engine.model import EndReason, PileView, SeatView, TableResult, TableView, View
from cardhall.engine.moves import Move, Notation
from cardhall.engine.options import Options
from cardhall.engine.places import DECK, HAND_OF
from cardhall.engine.state import State, ranks_by

CardType = TypeVar("CardType", bound=Card)

_IMMUTABLE: Final = (int, str, float, type(None), Enum, Card, Place, Move, Options)
_DEEPEST: Final = 8
_HAND: Final = Zone.HAND


@mypyc_attr(serializable=True, allow_interpreted_subclasses=True)
class TableState(State, Generic[CardType]):
    """A game with hands and any piles. Its rules supply _set_up(), _list_moves() and _make().

    >>> from cardhall.engine.moves import Takes
    >>> from cardhall.engine.places import face_up
    >>> NOTATION = Notation([Card(0, "low", "red"), Card(1, "high", "red")], {"show": Takes.CARD})
    >>> class HighCard(TableState):
    ...     def _set_up(self):
    ...         self._start_round(dealer=1, hand_size=1)
    ...     def _list_moves(self):
    ...         return [Move("show", [card]) for card in self.hand(self.turn)]
    ...     def _make(self, move):
    ...         self._transfer(move.cards, HAND_OF[self.turn], face_up("table"))
    ...         self._finish([move.cards[0].code, 1 - move.cards[0].code])
    >>> state = HighCard(NOTATION, 2, Chance(bytes(32)))
    >>> state.begin()
    >>> state.apply(state.legal_moves()[0])
    >>> sorted(state.result.ranks)
    [1, 2]
    """

    def __init__(self, notation: Notation, seat_count: int, chance: Chance) -> None:
        super().__init__(notation, seat_count, chance)
        self.hands = [[] for _ in range(seat_count)]
        self._piles: dict[Place, list[int]] = {DECK: self.deck()}

    def deck(self) -> list[int]:
        """One of each card. Override it for a game with several copies."""
        return list(self.notation.cards)

    @property
    def scores(self) -> tuple[int, ...]:
        """Each seat's total so far."""
        return scores_so_far(self)

    def hand(self, seat: SupportsIndex) -> tuple[CardType, ...]:
        """In the order of the cards' codes."""
        return cast("tuple[CardType, ...]", self.notation.faces(self.hands[as_int(seat)]))

    def cards_in(self, place: Place) -> tuple[CardType, ...]:
        """The last is the top."""
        seat = _seat_holding(place)
        codes = self._piles.get(place, []) if seat is None else self.hands[seat]
        return cast("tuple[CardType, ...]", self.notation.faces(codes))

    def view(self, viewer: Any) -> View:
        return TableView(*self._cards_seen_by(viewer))

    def clone(self) -> Self:
        """Copies every attribute that the rules have set."""
        twin = super().clone()
        twin._piles = {place: codes.copy() for place, codes in self._piles.items()}
        # Compiled, __dict__ has only the rules' attributes, and is absent until one is set.
        copied = getattr(twin, "__dict__", ())
        for name, value in getattr(self, "__dict__", {}).items():
            if name not in copied:
                setattr(twin, name, _copy(value))
        return twin

    # What the rules can use.

    def _cards_seen_by(
        self, viewer: SupportsIndex | None
    ) -> tuple[tuple[Card, ...], tuple[SeatView, ...], tuple[PileView, ...]]:
        """The fields of a TableView, to pass to a subclass of it before its own."""
        seat = None if viewer is None else as_int(viewer)
        scores, notation = self.scores, self.notation
        seats = [SeatView(len(hand), scores[number]) for number, hand in enumerate(self.hands)]
        piles = [
            PileView(place, len(codes), notation.faces(codes) if place.is_seen_by(seat) else ())
            for place, codes in self._table()
        ]
        return self.hand_of(seat), tuple(seats), tuple(piles)

    def _start_round(self, dealer: SupportsIndex, hand_size: SupportsIndex) -> None:
        """Gather and shuffle every card, and deal from DECK. The seat after the dealer acts."""
        self.round += 1
        self.turn = self._left_of(as_int(dealer))
        self.hands = [[] for _ in range(self.seat_count)]
        self._piles = {DECK: self._chance.shuffled(self.deck(), f"round {self.round} deal")}
        self._emit(RoundStarted(self.round, as_int(dealer)))
        for seat in range(self.seat_count):
            self._deal(hand_size, DECK, HAND_OF[seat])

    def _deal(self, count: SupportsIndex, source: Place, target: Place) -> None:
        """Move cards one by one from the top of a pile."""
        pile = self._codes_in(source)
        if as_int(count) > len(pile):
            raise ValueError(f"cannot deal {count} cards from a pile of {len(pile)}")
        self._put([pile.pop() for _ in range(as_int(count))], source, target)

    def _transfer(self, cards: Iterable[Card], source: Place, target: Place) -> None:
        """Move these cards. Of several copies in the source, the top one goes."""
        pile, codes = self._codes_in(source), [card.code for card in cards]
        for code in codes:
            del pile[len(pile) - 1 - pile[::-1].index(code)]
        self._put(codes, source, target)

    def _shuffle(self, pile: Place, label: str) -> None:
        """Shuffle a face-down pile. Each shuffle of a game needs a label of its own."""
        self._piles[pile] = self._chance.shuffled(self._codes_in(pile), label)

    def _emit(self, event: Event) -> None:
        if self._events is not None:
            self._events.append(event)

    def _score_round(self, scores: Iterable[SupportsIndex]) -> None:
        row = tuple(map(as_int, scores))
        self.score_sheet = (*self.score_sheet, row)
        self._emit(RoundScored(self.round, row))

    def _finish(self, scores: Iterable[SupportsIndex], *, lowest_wins: bool = False) -> None:
        """End the game. Give partners the same score."""
        final = tuple(map(as_int, scores))
        ranks = ranks_by([score if lowest_wins else -score for score in final])
        self._result = TableResult(final, ranks, self.score_sheet, EndReason.PLAYED_OUT)

    # What State asks of a game.

    def _table(self) -> list[tuple[Place, list[int]]]:
        piles = [(place, codes) for place, codes in self._piles.items() if codes]
        return sorted(piles, key=lambda it: (it[0].zone, it[0].name, it[0].seat or 0))

    def _lay_table(self, cards: Mapping[Place, list[int]]) -> None:
        self._piles = {at: list(codes) for at, codes in cards.items() if at.zone is not _HAND}

    def _shuffle_unseen(self) -> None:
        """The deck and the draw piles. Other face-down places may hold cards that were seen."""
        for number, (place, _) in enumerate(self._table()):
            if place.zone in (Zone.DECK, Zone.DRAW_PILE):
                self._shuffle(place, f"reseed {number}")

    def _codes_in(self, place: Place) -> list[int]:
        """Safe to change."""
        seat = _seat_holding(place)
        return self._piles.setdefault(place, []) if seat is None else self._own_cards(seat)

    def _put(self, codes: list[int], source: Place, target: Place) -> None:
        pile = self._codes_in(target)
        pile += codes
        if target.zone is _HAND:
            pile.sort()
        self._report(source, target, codes)


def scores_so_far(state: State) -> tuple[int, ...]:
    """The final scores, or until the end each seat's total of the rounds scored."""
    if state.is_over:
        return state.result.scores
    return tuple(map(sum, zip((0,) * state.seat_count, *state.score_sheet, strict=True)))


def _seat_holding(place: Place) -> int | None:
    """The seat whose hand this is, if it is a hand."""
    seat = cast(Any, place).seat if place.zone is _HAND else None  # It may be NumPy's integer.
    return None if seat is None else as_int(seat)


def _copy(value: Any, depth: int = 0) -> Any:
    """As deepcopy() would, in a fraction of the time for what rules usually keep."""
    if type(value) is int or isinstance(value, _IMMUTABLE):
        return value
    if depth > _DEEPEST:  # Compiled, a list that holds itself would overflow the stack.
        return deepcopy(value)
    if type(value) is list or type(value) is tuple:
        items = [_copy(it, depth + 1) for it in value]
        return items if type(value) is list else tuple(items)
    if type(value) is dict:
        return {key: _copy(item, depth + 1) for key, item in value.items()}
    return deepcopy(value)
