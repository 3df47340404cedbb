"""A sets-and-runs view as numbers, for learning. See docs/training.md."""

from typing import Final

from cardhall.engine.features import CardCounts, Features
from cardhall.engine.games.five_crowns_melds.cards import NOTATION
from cardhall.engine.games.five_crowns_melds.model import View
from cardhall.engine.games.five_crowns_melds.rules import FiveCrownsMelds

COUNTS: Final = CardCounts(NOTATION, most_copies=1)


def table(view: View, out: Features) -> None:
    out.cards(COUNTS, view.discard_pile)
    out.number(view.draw_pile_size / 65)
    out.number(view.round / 10)
    out.flag(view.has_drawn)
    out.flag(view.has_melded)
    out.number(view.idle_turns / len(view.seats))


def seat(view: View, number: int, out: Features) -> None:
    its = view.seats[number]
    out.number(its.hand_size / 65)
    out.number(its.total / 1500)
    out.flag(number == view.dealer)


# The same numbers from a state, which spares an environment the building of a view.


def table_in(state: FiveCrownsMelds, out: Features) -> None:
    out.codes(COUNTS, state.discard_pile)
    out.number(len(state.draw_pile) / 65)
    out.number(state.round / 10)
    out.flag(state.has_drawn)
    out.flag(state.has_melded)
    out.number(state.idle_turns / state.seat_count)


def seat_in(state: FiveCrownsMelds, number: int, out: Features) -> None:
    out.number(len(state.hands[number]) / 65)
    out.number(state.totals[number] / 1500)
    out.flag(number == state.dealer)
