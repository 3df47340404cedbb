"""A Junipoak view as numbers, for learning. See docs/training.md."""

from typing import Final

from cardhall.engine.features import CardCounts, Features
from cardhall.engine.games.junipoak.cards import HIGHEST, NOTATION
from cardhall.engine.games.junipoak.model import Marker, View
from cardhall.engine.games.junipoak.rules import Junipoak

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


# The same numbers from a state, which spares an environment the building of a view.


def table_in(state: Junipoak, out: Features) -> None:
    out.codes(COUNTS, state.centre)
    out.one_hot(None if state.dealer_chooses else min(state.count, _TARGETS - 1), _TARGETS)
    out.flag(state.no_draw)
    out.flag(state.called)
    out.flag(state.bustable)


def seat_in(state: Junipoak, number: int, out: Features) -> None:
    out.number(len(state.hands[number]) / 30)
    out.number(len(state.own_piles[number]) / 30)
    out.number(state.totals[number] / 200)
    out.flag(number == state.dealer)
    out.flag(number == state.holder)
