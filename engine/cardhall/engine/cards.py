"""Cards and the places where they lie.

A state keeps each card as a small int, its code. Views, moves and events carry Card objects.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from operator import index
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
    SHARED = 9
    FACING_OUT = 10


_FACE_UP: Final = (Zone.DISCARD_PILE, Zone.SHOWN, Zone.FACE_UP)
_OWN: Final = (Zone.HAND, Zone.PRIVATE)
_PRIVATE: Final = (*_OWN, Zone.SHARED, Zone.FACING_OUT)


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
    seen_by: tuple[int, ...] = field(default=(), hash=False, repr=False)  # With Zone.SHARED.

    def __post_init__(self) -> None:
        if self.seat is not None and type(self.seat) is not int:  # Such as NumPy's integer.
            object.__setattr__(self, "seat", index(self.seat))

    @property
    def face_up(self) -> bool:
        return self.zone in _FACE_UP

    @property
    def private(self) -> bool:
        """Whether some seats see it, and no spectator."""
        return self.zone in _PRIVATE

    def is_held_by(self, viewer: int | None) -> bool:
        """Whether it is private, and this viewer is one of those who see it."""
        if viewer is None:
            return False
        if self.zone in _OWN:
            return self.seat == viewer
        return self.seat != viewer if self.zone is Zone.FACING_OUT else viewer in self.seen_by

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
