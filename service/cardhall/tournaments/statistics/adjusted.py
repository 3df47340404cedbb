"""Ratings with the luck of the cards taken out. docs/statistics.md gives the reasoning."""

from copy import copy
from typing import Final

import numpy as np

from cardhall.tournaments.statistics.curves import Floats
from cardhall.tournaments.statistics.ratings import Deals, Ratings, Unbounded, fit
from cardhall.tournaments.statistics.tally import FIRST_LUCK_WEIGHT, MOST_LUCK_WEIGHT

# Each guess counts as this many deals, and so gives way as results come in.
_DEALS_FOR_FIRST_GUESS: Final = 3
_DEALS_FOR_FIELDS_WEIGHT: Final = 50
_HALVINGS: Final = 6


def fit_adjusted(deals: Deals, plain: Ratings) -> Ratings:
    """`plain` is fit(deals)."""
    luck = deals.luck
    if not luck.any():
        return plain
    taken = _weights(deals, luck, deals.wins - deals.expected_wins(plain.strength))[:, None] * luck
    adjusted = copy(deals)
    for halvings in range(_HALVINGS):
        adjusted.wins = deals.wins - taken / 2**halvings
        try:
            return fit(adjusted)
        except Unbounded:  # Somebody now has more wins than meetings, as after an unlucky sweep.
            continue
    return plain


def _weights(deals: Deals, luck: Floats, surprise: Floats) -> Floats:
    """For each deal, how much of its luck to take out: the slope of results on luck at its table.

    Luck is measured by one bot's play, and says less about bots that are unlike it. The slope
    comes from the other deals only, so that the weighted luck still averages 0.
    """
    products, squares = (surprise * luck).sum(1), (luck * luck).sum(1)
    one_deal = np.average(squares, weights=deals.count)

    def slope(group: np.ndarray, guess: Floats | float, guess_deals: int) -> Floats:
        def of_the_others(values: Floats) -> Floats:
            others: Floats = np.bincount(group, deals.count * values)[group] - values
            return others

        guess_weight = guess_deals * one_deal
        found: Floats = (of_the_others(products) + guess * guess_weight) / (
            of_the_others(squares) + guess_weight
        )
        return found

    in_field = slope(np.zeros(len(luck), int), FIRST_LUCK_WEIGHT, _DEALS_FOR_FIRST_GUESS)
    return slope(deals.tables(), in_field, _DEALS_FOR_FIELDS_WEIGHT).clip(0, MOST_LUCK_WEIGHT)
