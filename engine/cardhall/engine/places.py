"""The places where cards lie. The constants are compiled, so rules reach them with no look-up."""

from functools import lru_cache
from operator import index
from typing import Final

from cardhall.engine.cards import Place, Zone

MOST_SEATS: Final = 16

DECK: Final = Place(Zone.DECK)
DRAW_PILE: Final = Place(Zone.DRAW_PILE)
DISCARD_PILE: Final = Place(Zone.DISCARD_PILE)
HAND_OF: Final = [Place(Zone.HAND, seat) for seat in range(MOST_SEATS)]
PILE_OF: Final = [Place(Zone.DRAW_PILE, seat) for seat in range(MOST_SEATS)]
SHOWN_BY: Final = [Place(Zone.SHOWN, seat) for seat in range(MOST_SEATS)]


# Cached, so that rules which name a place each time they use it need not make it again.


@lru_cache(typed=True)
def face_up(name: str, seat: int | None = None) -> Place:
    """A game's own place that everybody sees, such as a trick or a tableau."""
    return Place(Zone.FACE_UP, seat, name)


@lru_cache(typed=True)
def face_down(name: str, seat: int | None = None) -> Place:
    """A game's own place that nobody sees, such as a kitty."""
    return Place(Zone.FACE_DOWN, seat, name)


@lru_cache(typed=True)
def private(name: str, seat: int) -> Place:
    """A game's own place that only this seat sees, such as the cards that it has set aside."""
    return Place(Zone.PRIVATE, seat, name)


@lru_cache(typed=True)
def shared(name: str, *seats: int) -> Place:
    """A game's own place that only these seats see, such as the cards that partners hold."""
    return Place(Zone.SHARED, None, name, tuple(sorted({index(seat) for seat in seats})))


@lru_cache(typed=True)
def facing_out(name: str, seat: int) -> Place:
    """A seat's cards that every other seat sees. Spectators do not, or the seat could be one."""
    return Place(Zone.FACING_OUT, seat, name)
