"""A sets-and-runs view as numbers, for learning. See docs/training.md."""

from typing import Final

from cardhall.engine.features import CardCounts
from cardhall.engine.games.five_crowns_melds.cards import NOTATION
from cardhall.engine.games.five_crowns_melds.model import View

COUNTS: Final = CardCounts(NOTATION, most_copies=1)


def table(view: View) -> list[float]:
    turn = [view.has_drawn, view.has_melded, view.idle_turns / len(view.seats)]
    return [*COUNTS(view.discard_pile), view.draw_pile_size / 65, view.round / 10, *turn]


def seat(view: View, number: int) -> list[float]:
    its = view.seats[number]
    return [its.hand_size / 65, its.total / 1500, number == view.dealer]
