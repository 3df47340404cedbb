"""Cards and the places where they lie.

A state keeps each card as a small int, its code. Views, moves and events carry Card objects.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Final


@dataclass(frozen=True, slots=True, repr=False)
class Card:
    """A card as a value: two copies of it are equal. Each game adds its own attributes."""

    code: int
    name: str
    ink: str  # The name of the colour to print it in.

    def __repr__(self) -> str:
        return self.name


class Zone(IntEnum):
    DECK = 1
    HAND = 2
    DRAW_PILE = 3
    DISCARD_PILE = 4
    SHOWN = 5


_FACE_UP: Final = (Zone.DISCARD_PILE, Zone.SHOWN)


@dataclass(frozen=True, slots=True)
class Place:
    zone: Zone
    seat: int | None = None

    @property
    def face_up(self) -> bool:
        return self.zone in _FACE_UP


@dataclass(frozen=True, slots=True)
class Pile:
    """The cards in one place, the last on top."""

    place: Place
    cards: tuple[Card, ...]
