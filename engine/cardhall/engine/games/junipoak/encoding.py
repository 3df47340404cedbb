"""A Junipoak view as numbers, for learning. See docs/training.md."""

from typing import Final

from cardhall.engine.features import CardCounts, one_hot
from cardhall.engine.games.junipoak.cards import HIGHEST, NOTATION
from cardhall.engine.games.junipoak.model import Marker, View

COUNTS: Final = CardCounts(NOTATION, most_copies=16)
NUMBERS: Final = range(1, HIGHEST + 1)

_TARGETS: Final = 32  # Higher ones share the last.


def table(view: View) -> list[float]:
    target = None if view.target is None else min(view.target, _TARGETS) - 1
    flags = [view.marker is Marker.NO_DRAW, view.called, view.bustable]
    return [*COUNTS(view.centre), *one_hot(target, _TARGETS), *flags]


def seat(view: View, number: int) -> list[float]:
    its = view.seats[number]
    titles = [number == view.dealer, number == view.holder]
    return [its.hand_size / 30, its.pile_size / 30, its.total / 200, *titles]
