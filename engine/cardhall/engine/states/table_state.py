"""The base class for a new game. It keeps the cards, so that the rules need only move them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Final, Generic, Self, SupportsIndex, TypeVar, cast

from mypy_extensions import i64, mypyc_attr

from cardhall.engine.cards import Card, Place, Zone
from cardhall.engine.chance.secret import Chance, as_int
from cardhall.engine.events import Event, RoundScored, RoundStarted
from cardhall.engine.hands import add_card, code_of, deal_from
from cardhall.engine.model import EndReason, PileView, SeatView, TableResult, TableView, View
from cardhall.engine.moves.notation import Notation
from cardhall.engine.places import DECK, HAND_OF
from cardhall.engine.states.copying import Copier, is_constant
from cardhall.engine.states.piles import Piles, Spot, in_use, piles_of, spot_of
from cardhall.engine.states.state import State, ranks_by

CardType = TypeVar("CardType", bound=Card)

_IS_COMPILED: Final = hasattr(State, "__mypyc_attrs__")
_NO_CODES: Final[list[int]] = []


@mypyc_attr(serializable=True, allow_interpreted_subclasses=True)
class TableState(State, Generic[CardType]):
    """A game with hands and any piles. Its rules supply _set_up(), _list_moves() and _make().

    >>> from cardhall.engine import Takes
    >>> from cardhall.engine.places import face_up
    >>> NOTATION = Notation([Card(0, "low", "red"), Card(1, "high", "red")], {"show": Takes.CARD})
    >>> class HighCard(TableState):
    ...     def _set_up(self):
    ...         self._start_round(dealer=1, hand_size=1)
    ...     def _list_moves(self):
    ...         return NOTATION.each("show", self.hand(self.turn))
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
        self._piles: Piles = {spot_of(DECK): self.deck()}
        self.splits_shared_attributes = False  # As clone() did for logs before format 3.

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
        return cast("tuple[CardType, ...]", self.notation.faces(codes_at(self, spot_of(place))))

    def view(self, viewer: Any) -> View:
        return TableView(*self._cards_seen_by(viewer))

    def clone(self) -> Self:
        """Copies every attribute that the rules have set. What they share, the copies share."""
        twin = super().clone()
        twin.splits_shared_attributes = self.splits_shared_attributes
        twin._piles = {spot: codes.copy() for spot, codes in self._piles.items()}
        # The rules may have kept a hand under another name, so each state has hands of its own.
        hands: list[Any] = self.hands
        twin.hands = [hand.copy() for hand in self.hands]
        twin._shared = self._shared = 0
        # Compiled, __dict__ has only the rules' attributes, and is absent until one is set.
        if own := getattr(self, "__dict__", None):
            copier = Copier([self, hands, *hands], [twin, twin.hands, *twin.hands])
            copier.splits = self.splits_shared_attributes
            twin.__dict__ = _copied(own, None if _IS_COMPILED else twin.__dict__, copier)
        return twin

    # What the rules can use.

    def _cards_seen_by(
        self, viewer: SupportsIndex | None
    ) -> tuple[tuple[Card, ...], tuple[SeatView, ...], tuple[PileView, ...]]:
        """The fields of a TableView, to pass to a subclass of it before its own."""
        seat = None if viewer is None else as_int(viewer)
        hand, scores, notation = self.hand_of(seat), self.scores, self.notation
        seats = [SeatView(len(held), scores[number]) for number, held in enumerate(self.hands)]
        piles = []
        for spot in in_use(self._piles):
            place, codes = spot.place, self._piles[spot]
            cards = notation.faces(codes) if spot.is_seen_by(seat) else ()
            piles.append(PileView(place, len(codes), cards))
        return hand, tuple(seats), tuple(piles)

    def _start_round(self, dealer: SupportsIndex, hand_size: SupportsIndex) -> None:
        """Gather and shuffle every card, and deal from DECK. The seat after the dealer acts."""
        self.round += 1
        self.turn = self._left_of(as_int(dealer))
        self.hands = [[] for _ in range(self.seat_count)]
        deck = self._chance.shuffled(self.deck(), f"round {self.round} deal")
        self._piles = {spot_of(DECK): deck}
        self._emit(RoundStarted(self.round, as_int(dealer)))
        for seat in range(self.seat_count):
            self._deal(hand_size, DECK, HAND_OF[seat])

    def _deal(self, count: SupportsIndex, source: Place, target: Place) -> None:
        """Move cards one by one from the top of a pile."""
        pile, wanted = _pile_at(self, spot_of(source)), as_int(count)
        if wanted > len(pile):
            raise ValueError(f"cannot deal {count} cards from a pile of {len(pile)}")
        _put(self, deal_from(pile, wanted), source, target)

    def _transfer(self, cards: Iterable[Card], source: Place, target: Place) -> None:
        """Move these cards. Of several copies in the source, the top one goes."""
        move_codes(self, [int(code_of(card)) for card in tuple(cards)], source, target)

    def _transfer_at(self, index: SupportsIndex, source: Place, target: Place) -> CardType:
        """Move the card at this index of cards_in(), for a seat that chooses one unseen."""
        code = _pile_at(self, spot_of(source)).pop(as_int(index))
        _put(self, [code], source, target)
        return cast("CardType", self.notation.cards[code])

    def _gather(self, sources: Sequence[Place], target: Place) -> None:
        """Move all the cards of each of these places in turn, keeping their order."""
        for source in tuple(sources):
            move_all(self, source, target)

    def _shuffle(self, pile: Place, label: str) -> None:
        """Shuffle a face-down pile. Each shuffle of a game needs a label of its own."""
        spot = spot_of(pile)
        self._piles[spot] = self._chance.shuffled(codes_at(self, spot), label)

    def _emit(self, event: Event) -> None:
        if self._events is not None:
            self._events.append(event)

    def _score_round(
        self, scores: Iterable[SupportsIndex], summary: str = "", details: Iterable[str] = ()
    ) -> None:
        """Everybody is told the `summary`, a sentence, and the `details`, a phrase by seat."""
        row = tuple(map(as_int, scores))
        self.score_sheet = (*self.score_sheet, row)
        if self._events is not None:
            self._emit(RoundScored(self.round, row, summary, tuple(details)))

    def _finish_together(self, score: SupportsIndex, *, won: object) -> None:
        """End a co-operative or solo game."""
        scores, ranks = (as_int(score),) * self.seat_count, (1,) * self.seat_count
        reason = EndReason.PLAYED_OUT
        self._result = TableResult(scores, ranks, self.score_sheet, reason, team_won=bool(won))

    def _finish(self, scores: Iterable[SupportsIndex], *, lowest_wins: bool = False) -> None:
        """End the game. Give partners the same score."""
        final = tuple(map(as_int, scores))
        ranks = ranks_by([score if lowest_wins else -score for score in final])
        self._result = TableResult(final, ranks, self.score_sheet, EndReason.PLAYED_OUT)

    # What State asks of a game.

    def _table(self) -> list[tuple[Place, list[int]]]:
        return [(spot.place, self._piles[spot]) for spot in in_use(self._piles)]

    def _lay_table(self, cards: Mapping[Place, list[int]]) -> None:
        self._piles = piles_of(cards)

    def _shuffle_unseen(self) -> None:
        """The deck and the draw piles. Other face-down places may hold cards that were seen."""
        for number, (place, _) in enumerate(self._table()):
            if place.zone in (Zone.DECK, Zone.DRAW_PILE):
                self._shuffle(place, f"reseed {number}")

    def _codes_in(self, place: Place) -> list[int]:
        """Safe to change."""
        return _pile_at(self, spot_of(place))


def scores_so_far(state: State) -> tuple[int, ...]:
    """The final scores, or until the end each seat's total of the rounds scored."""
    if state._result is not None:
        return state._result.scores
    totals = [0] * state.seat_count
    for row in state.score_sheet:
        if len(row) != len(totals):
            raise ValueError(f"a round needs a score for each seat, not {row}")
        for seat, score in enumerate(row):
            totals[seat] += score
    return tuple(totals)


# These are not methods because compiled code must look up each method that a game could override.


def codes_at(state: TableState[Any], spot: Spot) -> list[int]:
    if spot.is_hand:
        return state.hands[spot.seat]
    codes = state._piles.get(spot)
    return _NO_CODES if codes is None else codes


def move_codes(state: TableState[Any], codes: list[int], source: Place, target: Place) -> None:
    pile = _pile_at(state, spot_of(source))
    for code in codes:
        _remove_top_copy(code, pile)
    _put(state, codes, source, target)


def move_all(state: TableState[Any], source: Place, target: Place) -> None:
    pile = _pile_at(state, spot_of(source))
    codes = pile.copy()
    pile.clear()
    _put(state, codes, source, target)


def _pile_at(state: TableState[Any], spot: Spot) -> list[int]:
    """Safe to change."""
    codes = codes_at(state, spot)
    if codes is _NO_CODES:
        codes = state._piles[spot] = []
    return codes


def _put(state: TableState[Any], codes: list[int], source: Place, target: Place) -> None:
    spot = spot_of(target)
    pile: list[Any] = _pile_at(state, spot)
    for code in cast("list[Any]", codes):
        if spot.is_hand:
            add_card(code, pile)
        else:
            pile.append(code)
    if state._events is not None:
        state._report(source, target, codes)


def _remove_top_copy(code: i64, pile: list[int]) -> None:
    cards: list[Any] = pile
    top = place = i64(len(cards)) - 1
    while place >= 0 and i64(pile[place]) != code:
        place -= 1
    if place < 0:
        raise ValueError("a card cannot be moved from a place where it is not")
    for above in range(place, top):
        cards[above] = cards[above + 1]
    cards.pop()


def _copied(own: dict[str, Any], done: dict[str, Any] | None, copier: Copier) -> dict[str, Any]:
    """A state's attributes, of which some may be `done` already."""
    copies = own.copy() if done is None else own | done
    for name, value in own.items():
        if not is_constant(value) and (done is None or name not in done):
            copies[name] = copier.copy(value, 0)
    return copies
