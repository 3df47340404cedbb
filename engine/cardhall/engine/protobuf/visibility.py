"""Which seats see more of an event than a spectator does, so that the rest can share its bytes.

Event.seen_by() is the only rule of who sees what. This asks it once for each pair of places, and
remembers the answer.
"""

from functools import lru_cache
from itertools import count
from typing import Final

from cardhall.engine.cards import Card, Place
from cardhall.engine.events import CardsMoved, Event
from cardhall.engine.places import MOST_SEATS

EVERY_SEAT: Final = 2**MOST_SEATS - 1

_MOST_REMEMBERED: Final = 4096
_NUMBERS: Final = count()
_SEEN_BY_ALL: Final = Event.seen_by


class Route:
    """The way from one place to another. Equal pairs of places nearly always share one."""

    def __init__(self, source: Place, target: Place) -> None:
        self.number: int = next(_NUMBERS)
        moved = CardsMoved(source, target, 1, (Card(0, "any", "black"),))
        public = moved.seen_by(None)
        self.insiders = 0
        for seat in range(MOST_SEATS):
            if moved.seen_by(seat) != public:
                self.insiders |= 1 << seat


_route_between: Final = lru_cache(_MOST_REMEMBERED)(Route)


class _KnownRoute:
    def __init__(self, source: Place, target: Place) -> None:
        self.source = source
        self.target = target
        self.route: Route = _route_between(source, target)


# By the identities of the places, since most are constants and hashing one is slow.
_ROUTES: Final[dict[int, _KnownRoute]] = {}


def route_of(event: CardsMoved) -> Route:
    source, target = event.source, event.target
    key = id(source) + 3 * id(target)
    known = _ROUTES.get(key)
    if known is None or known.source is not source or known.target is not target:
        if len(_ROUTES) >= _MOST_REMEMBERED:
            _ROUTES.clear()
        known = _ROUTES[key] = _KnownRoute(source, target)
    return known.route


def insiders_of(event: Event) -> int:
    """A bit for each seat to which the event may look other than it does to a spectator."""
    if type(event) is CardsMoved:
        return route_of(event).insiders
    return 0 if type(event).seen_by is _SEEN_BY_ALL else EVERY_SEAT
