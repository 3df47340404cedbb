"""The cards of a TableState that are in no hand."""

from collections.abc import Mapping
from functools import cache
from operator import attrgetter
from typing import Any, Final, TypeAlias

from mypy_extensions import i64

from cardhall.engine.cards import Place, Zone
from cardhall.engine.hands import SLOTS, slot_of
from cardhall.engine.places import MOST_SEATS


class Spot:
    """One object for all the places that are equal. Unlike a Place, it is quick to look up."""

    def __init__(self, place: Place) -> None:
        self.place = place
        self.is_hand = place.zone is Zone.HAND and place.seat is not None
        self.seat: i64 = 0 if place.seat is None else place.seat
        self.order = place.zone, place.name, int(self.seat)
        self._is_public = place.is_seen_by(None)
        self._seen_by: int = sum([1 << it for it in range(MOST_SEATS) if place.is_seen_by(it)])

    def is_seen_by(self, viewer: int | None) -> bool:
        return self._is_public if viewer is None else bool(self._seen_by >> viewer & 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return spot_of, (self.place,)


Piles: TypeAlias = dict[Spot, list[int]]

_spot_for_equals: Final = cache(Spot)
_PLACES: Final[list[object]] = [None] * SLOTS
_SPOTS: Final[list[Any]] = [None] * SLOTS
_ORDER: Final = attrgetter("order")


def spot_of(place: Place) -> Spot:
    slot = slot_of(place)
    if _PLACES[slot] is place:
        spot: Spot = _SPOTS[slot]
    else:
        spot = _spot_for_equals(place)
        _PLACES[slot], _SPOTS[slot] = place, spot
    return spot


def piles_of(cards: Mapping[Place, list[int]]) -> Piles:
    return {spot_of(at): list(codes) for at, codes in cards.items() if not spot_of(at).is_hand}


def in_use(piles: Piles) -> list[Spot]:
    """Those that hold a card, in the order that views list them."""
    return sorted([spot for spot, codes in piles.items() if codes], key=_ORDER)
