"""A treasure-chip view as numbers, for learning. See docs/training.md."""

from typing import Final

from cardhall.engine.features import CardCounts, Features
from cardhall.engine.games.five_crowns_junior.cards import COLORS, NOTATION
from cardhall.engine.games.five_crowns_junior.model import View
from cardhall.engine.games.five_crowns_junior.rules import ROUNDS, FiveCrownsJunior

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


# The same numbers from a state, which spares an environment the building of a view.


def table_in(state: FiveCrownsJunior, out: Features) -> None:
    out.codes(COUNTS, state.discard_pile)
    out.codes(COUNTS, [state.discard_pile[-1]] if state.discard_pile else [])
    out.codes(COUNTS, [code for shown in state.shown for code in shown])
    out.one_hot(state.wild - 1, len(COLORS))
    out.number(len(state.draw_pile) / 50)
    out.number(state.round / ROUNDS)
    out.number(state.turns_taken / state.seat_count / 30)


def seat_in(state: FiveCrownsJunior, number: int, out: Features) -> None:
    out.number(state.treasure_chips[number] / ROUNDS)
    out.number(state.robby_chips[number] / 25)
    out.number(len(state.shown[number]) / 5)
    out.flag(number == state.dealer)
    out.flag(state.went_out is not None and number == state.went_out)
