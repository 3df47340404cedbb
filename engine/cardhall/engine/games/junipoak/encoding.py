"""A Junipoak view as numbers, for learning. See docs/training.md."""

from typing import Final

from cardhall.engine.features import CardCounts, Features
from cardhall.engine.games.junipoak.cards import HIGHEST, NOTATION
from cardhall.engine.games.junipoak.model import Marker, View

COUNTS: Final = CardCounts(NOTATION, most_copies=16)
NUMBERS: Final = range(1, HIGHEST + 1)

_TARGETS: Final = 32  # Higher ones share the last.


def table(view: View, out: Features) -> None:
    out.cards(COUNTS, view.centre)
    out.one_hot(None if view.target is None else min(view.target, _TARGETS) - 1, _TARGETS)
    out.flag(view.marker is Marker.NO_DRAW)
    out.flag(view.called)
    out.flag(view.bustable)


def seat(view: View, number: int, out: Features) -> None:
    its = view.seats[number]
    out.number(its.hand_size / 30)
    out.number(its.pile_size / 30)
    out.number(its.total / 200)
    out.flag(number == view.dealer)
    out.flag(number == view.holder)
