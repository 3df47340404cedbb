"""A Joker Poker view as numbers, for learning. See docs/training.md."""

from typing import Final

from cardhall.engine.features import CardCounts, Features
from cardhall.engine.games.joker_poker.cards import CHART, NOTATION
from cardhall.engine.games.joker_poker.model import View
from cardhall.engine.games.joker_poker.rules import JokerPoker

COUNTS: Final = CardCounts(NOTATION, most_copies=3)


def table(view: View, out: Features) -> None:
    out.cards(COUNTS, view.played_pile)
    out.one_hot(view.roll - 1, len(CHART))
    out.number(view.draw_pile_size / 162)


def seat(view: View, number: int, out: Features) -> None:
    out.number(view.seats[number].hand_size / 30)
    out.flag(number == view.roller)


# The same numbers from a state, which spares an environment the building of a view.


def table_in(state: JokerPoker, out: Features) -> None:
    out.codes(COUNTS, state.discard_pile)
    out.one_hot(state.roll - 1, len(CHART))
    out.number(len(state.draw_pile) / 162)


def seat_in(state: JokerPoker, number: int, out: Features) -> None:
    out.number(len(state.hands[number]) / 30)
    out.flag(number == state.roller)
