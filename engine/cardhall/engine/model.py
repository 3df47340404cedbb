"""What every game's view and result have in common. A game adds to them by subclassing."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Annotated, TypeAlias, TypeVar

from cardhall.engine.cards import Card, Pile, Place

_Value = TypeVar("_Value")

# With these annotations, a field is written as "Seat 2", or shown beside each seat.
IS_SEAT = "a seat's number"
IS_BY_SEAT = "one for each seat"
SeatNumber: TypeAlias = Annotated[int, IS_SEAT]
BySeat: TypeAlias = Annotated[tuple[_Value, ...], IS_BY_SEAT]
# A view's field that only repeats a pile, the round or a score is left out of its description.
IS_IMPLIED = "the table shows it anyway"
Implied: TypeAlias = Annotated[_Value, IS_IMPLIED]


@dataclass(slots=True)
class View:
    """What one viewer knows. Each game adds its table.

    >>> from cardhall.engine import new_game
    >>> state = new_game("joker-poker", 2)
    >>> len(state.view(0).hand), len(state.view(None).hand)
    (7, 0)
    """

    hand: tuple[Card, ...]
    seats: tuple[object, ...]  # What the viewer knows of each seat, in the game's own type.
    hidden: tuple[Pile, ...] = field(default=(), kw_only=True)  # Only open_view() fills it.


@dataclass(slots=True)
class SeatView:
    """What everybody knows of a seat.

    >>> SeatView(hand_size=13, score=0).hand_size
    13
    """

    hand_size: int
    score: int


@dataclass(slots=True)
class PileView:
    """What one viewer knows of a pile.

    >>> from cardhall.engine.places import face_down
    >>> kitty = PileView(face_down("kitty"), size=3, cards=())
    """

    place: Place
    size: int
    cards: tuple[Card, ...]  # Empty if the viewer does not see them.


@dataclass(slots=True)
class TableView(View):
    """The view of a TableState. Subclass it to add whatever else a viewer knows.

    >>> @dataclass
    ... class PokerView(TableView):
    ...     dealer: SeatNumber
    ...     bets: BySeat[int]
    """

    seats: tuple[SeatView, ...]
    piles: tuple[PileView, ...]  # Every place but the hands that holds a card.


@dataclass(frozen=True, slots=True)
class Result:
    """How a game ended. Rank 1 is best, and tied seats share a rank.

    >>> Result(scores=(4, 9, 4), ranks=(1, 3, 1), rounds=(), reason=EndReason.PLAYED_OUT).ranks
    (1, 3, 1)
    """

    scores: tuple[int, ...]
    ranks: tuple[int, ...]
    rounds: tuple[tuple[int, ...], ...]  # Each round's scores, in a game scored by round.
    reason: IntEnum
    # Set if there are no opponents.
    team_won: bool | None = field(default=None, kw_only=True, repr=False)


class EndReason(IntEnum):
    """Why a game ended. One that can end in several ways has an enum and a Result of its own.

    >>> EndReason.PLAYED_OUT.name
    'PLAYED_OUT'
    """

    PLAYED_OUT = 1


@dataclass(frozen=True, slots=True)
class TableResult(Result):
    """The result of a game that ends in only one way.

    >>> TableResult(scores=(2, -2), ranks=(1, 2), rounds=(), reason=EndReason.PLAYED_OUT).scores
    (2, -2)
    """

    reason: EndReason
