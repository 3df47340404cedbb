"""Cards and the places where they lie.

A state keeps each card as a small int, its code. Views, moves and events carry Card objects.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Final


@dataclass(frozen=True, slots=True, repr=False)
class Card:
    """A card as a value: two copies of it are equal. Each game adds its own attributes.

    >>> Card(code=0, name="Q♠", ink="black")
    Q♠
    """

    code: int
    name: str
    ink: str  # The name of the colour to print it in.

    def __repr__(self) -> str:
        return self.name


class Zone(IntEnum):
    """A kind of place, which says who sees the cards there. place.proto describes each.

    >>> Place(Zone.DISCARD_PILE).face_up
    True
    """

    DECK = 1
    HAND = 2
    DRAW_PILE = 3
    DISCARD_PILE = 4
    SHOWN = 5
    # A game's own places, which have names.
    FACE_UP = 6
    FACE_DOWN = 7
    PRIVATE = 8


_FACE_UP: Final = (Zone.DISCARD_PILE, Zone.SHOWN, Zone.FACE_UP)
_PRIVATE: Final = (Zone.HAND, Zone.PRIVATE)


@dataclass(frozen=True, slots=True)
class Place:
    """Where cards lie.

    >>> passed = Place(Zone.PRIVATE, seat=2, name="passed")
    >>> passed.is_seen_by(2), passed.is_seen_by(3)
    (True, False)
    """

    zone: Zone
    seat: int | None = None
    name: str = ""

    @property
    def face_up(self) -> bool:
        return self.zone in _FACE_UP

    @property
    def private(self) -> bool:
        """Whether its own seat sees it, and nobody else."""
        return self.zone in _PRIVATE

    def is_held_by(self, viewer: int | None) -> bool:
        return viewer is not None and self.seat == viewer and self.zone in _PRIVATE

    def is_seen_by(self, viewer: int | None) -> bool:
        return self.zone in _FACE_UP or self.is_held_by(viewer)


@dataclass(frozen=True, slots=True)
class Pile:
    """The cards in one place, the last on top.

    >>> from cardhall.engine import new_game
    >>> [len(pile.cards) for pile in new_game("joker-poker", 2).piles()]
    [7, 7, 40, 0]
    """

    place: Place
    cards: tuple[Card, ...]
