"""A Joker Poker view as numbers, for learning. See docs/training.md."""

from typing import Final

from cardhall.engine.features import CardCounts, one_hot
from cardhall.engine.games.joker_poker.cards import NOTATION, Allowed
from cardhall.engine.games.joker_poker.model import View

COUNTS: Final = CardCounts(NOTATION, most_copies=3)


def table(view: View) -> list[float]:
    roll = one_hot(view.roll - 1, len(Allowed))
    return [*COUNTS(view.played_pile), *roll, view.draw_pile_size / 162]


def seat(view: View, number: int) -> list[float]:
    return [view.seats[number].hand_size / 30, number == view.roller]
