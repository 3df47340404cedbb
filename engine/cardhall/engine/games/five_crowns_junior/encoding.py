"""A treasure-chip view as numbers, for learning. See docs/training.md."""

from typing import Final

from cardhall.engine.features import CardCounts, Features
from cardhall.engine.games.five_crowns_junior.cards import COLORS, NOTATION
from cardhall.engine.games.five_crowns_junior.model import View
from cardhall.engine.games.five_crowns_junior.rules import ROUNDS

COUNTS: Final = CardCounts(NOTATION, most_copies=2)


def table(view: View, out: Features) -> None:
    out.cards(COUNTS, view.discard_pile)
    out.cards(COUNTS, view.discard_pile[-1:])
    out.cards(COUNTS, tuple([card for each in view.seats for card in each.shown]))
    out.one_hot(view.wild - 1, len(COLORS))
    out.number(view.draw_pile_size / 50)
    out.number(view.round / ROUNDS)
    out.number(view.turns_taken / len(view.seats) / 30)


def seat(view: View, number: int, out: Features) -> None:
    its = view.seats[number]
    out.number(its.treasure_chips / ROUNDS)
    out.number(its.robby_chips / 25)
    out.number(len(its.shown) / 5)
    out.flag(number == view.dealer)
    out.flag(number == view.went_out)
