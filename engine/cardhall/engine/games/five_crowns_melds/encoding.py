"""A sets-and-runs view as numbers, for learning. See docs/training.md."""

from typing import Final

from cardhall.engine.features import CardCounts, Features
from cardhall.engine.games.five_crowns_melds.cards import NOTATION
from cardhall.engine.games.five_crowns_melds.model import View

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
