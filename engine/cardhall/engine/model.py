"""What every game's view and result have in common. Each game's `model` adds to them."""

from dataclasses import dataclass, field
from enum import IntEnum

from cardhall.engine.cards import Card, Pile


@dataclass(slots=True)
class View:
    """What one viewer knows. Each game adds its table."""

    hand: tuple[Card, ...]
    seats: tuple[object, ...]  # What everybody knows of each seat, in the game's own type.
    hidden: tuple[Pile, ...] = field(default=(), kw_only=True)  # Only open_view() fills it.


@dataclass(frozen=True, slots=True)
class Result:
    scores: tuple[int, ...]
    ranks: tuple[int, ...]
    rounds: tuple[tuple[int, ...], ...]  # Each round's scores, in a game scored by round.
    reason: IntEnum
