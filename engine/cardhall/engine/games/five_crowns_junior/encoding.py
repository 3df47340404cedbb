"""A treasure-chip view as numbers, for learning. See docs/training.md."""

from typing import Final

from cardhall.engine.features import CardCounts, one_hot
from cardhall.engine.games.five_crowns_junior.cards import NOTATION, Color
from cardhall.engine.games.five_crowns_junior.model import View
from cardhall.engine.games.five_crowns_junior.rules import ROUNDS

COUNTS: Final = CardCounts(NOTATION, most_copies=2)


def table(view: View) -> list[float]:
    return [
        *COUNTS(view.discard_pile),
        *COUNTS(view.discard_pile[-1:]),
        *COUNTS([card for each in view.seats for card in each.shown]),
        *one_hot(view.wild - 1, len(Color)),
        view.draw_pile_size / 50,
        view.round / ROUNDS,
        view.turns_taken / len(view.seats) / 30,
    ]


def seat(view: View, number: int) -> list[float]:
    its = view.seats[number]
    chips = [its.treasure_chips / ROUNDS, its.robby_chips / 25]
    return [*chips, len(its.shown) / 5, number == view.dealer, number == view.went_out]
