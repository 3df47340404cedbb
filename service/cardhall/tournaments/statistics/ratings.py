"""Bradley–Terry ratings, with intervals that allow for the matches of a deal being alike.

A larger table counts as a meeting of each pair at it. docs/statistics.md gives the reasoning.
"""

from dataclasses import dataclass
from math import log
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, stdtr, stdtrit

from cardhall.tournaments.statistics.tally import LUCK_UNITS, Totals

Floats = NDArray[np.floating[Any]]

_ELO: Final = 400 / log(10)
_UPPER_TAIL: Final = 0.975
_SUSPECT: Final = 1000 / _ELO


class Unbounded(ArithmeticError):
    """The likelihood has no maximum. Real wins always give it one, but adjusted wins may not."""


@dataclass(frozen=True)
class Ratings:
    """By entrant, on the Elo scale, averaging 0."""

    elo: Floats
    covariance: Floats
    freedom: Floats  # Degrees of freedom: with few deals, the variance is itself uncertain.

    def interval(self, entrant: int) -> tuple[float, float]:
        error = np.sqrt(max(self.covariance[entrant, entrant], 0))
        margin = stdtrit(self.freedom[entrant], _UPPER_TAIL) * error
        return float(self.elo[entrant] - margin), float(self.elo[entrant] + margin)

    def likelihood(self, one: int, other: int) -> float:
        """That the one is stronger than the other."""
        of = self.covariance
        error = np.sqrt(of[one, one] + of[other, other] - 2 * of[one, other])
        freedom = min(self.freedom[one], self.freedom[other])
        return float(stdtr(freedom, (self.elo[one] - self.elo[other]) / error))

    def is_clear_of(self, one: int, other: int) -> bool:
        return self.likelihood(one, other) > _UPPER_TAIL


class Deals:
    """A row for each different way that a deal has gone, and a column for each seat."""

    def __init__(self, totals: Totals, entrant_count: int) -> None:
        seats = totals.seat_count
        rows = np.asarray(totals.deals, float).reshape(-1, 3 * seats + 2)
        rows = rows[np.lexsort(rows.T)]  # Sums of floats depend on their order.
        entrants, points, luck = np.hsplit(rows[:, :-2], 3)
        self.entrant_count = entrant_count
        self.entrants = entrants.astype(int)
        self.wins: Floats = points / 2
        self.luck: Floats = luck / LUCK_UNITS
        self.matches, self.count = rows[:, -2:].T
        self.opposed = 1 - np.eye(seats)

    @property
    def pairs(self) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
        return self.entrants[:, :, None], self.entrants[:, None, :]

    def deal_counts(self) -> Floats:
        return self.by_entrant(np.ones(self.entrants.shape))

    def expected_wins(self, ratings: Ratings) -> Floats:
        chances = _chances(ratings.elo / _ELO)[self.pairs]
        wins: Floats = self.matches[:, None] * (chances * self.opposed).sum(2)
        return wins

    def by_entrant(self, by_seat: Floats) -> Floats:
        total = np.zeros(self.entrant_count)
        np.add.at(total, self.entrants, self.count[:, None] * by_seat)
        return total

    def by_pair(self, by_seats: Floats) -> Floats:
        total = np.zeros((self.entrant_count, self.entrant_count))
        np.add.at(total, self.pairs, self.count[:, None, None] * by_seats)
        return total


def fit(deals: Deals) -> Ratings:
    """Each entrant is also given one draw with an average bot, which keeps its rating finite."""
    meetings = deals.by_pair(deals.matches[:, None, None] * deals.opposed)
    strength = _strengths(deals.by_entrant(deals.wins), meetings)
    inverse = np.linalg.inv(_information(strength, meetings))
    # The sandwich estimator: how the deals really scatter, not how independent matches would.
    covariance = inverse @ _scatter(deals, strength, inverse) @ inverse
    centre = np.eye(deals.entrant_count) - 1 / deals.entrant_count
    return Ratings(
        _ELO * centre @ strength, _ELO**2 * centre @ covariance @ centre, deals.deal_counts() + 1
    )


def _strengths(wins: Floats, meetings: Floats) -> Floats:
    """Newton's method, with each step halved until it climbs."""

    def log_likelihood(strength: Floats) -> float:
        either = np.logaddexp.outer(strength, strength)
        prior = strength / 2 - np.logaddexp(0, strength)
        return float(wins @ strength - (meetings * either).sum() / 2 + prior.sum())

    strength = np.zeros(len(wins))
    for _ in range(100):
        slope = wins - (meetings * _chances(strength)).sum(1) + 0.5 - expit(strength)
        step = np.linalg.solve(_information(strength, meetings), slope)
        if np.abs(step).max() < 1e-8:
            break
        height = log_likelihood(strength)
        while np.abs(step).max() > 1e-3 and log_likelihood(strength + step) < height:
            step /= 2
        strength += step
        if np.abs(strength).max() > _SUSPECT and _is_impossible(wins, meetings, strength):
            raise Unbounded
    return strength


def _is_impossible(wins: Floats, meetings: Floats, strength: Floats) -> bool:
    """Whether the strongest few have more wins than all the meetings that they were in."""
    order = np.argsort(-strength)
    with_the_weaker = (
        np.triu(meetings[np.ix_(order, order)]).sum(1) - meetings.diagonal()[order] / 2
    )
    return bool((np.cumsum(wins[order] - with_the_weaker) > 0.25).any())


def _chances(strength: Floats) -> Floats:
    """That each row beats each column."""
    return expit(np.subtract.outer(strength, strength))


def _information(strength: Floats, meetings: Floats) -> Floats:
    chances = _chances(strength)
    weights = meetings * chances * chances.T
    own: Floats = np.diag(weights.sum(1) + expit(strength) * expit(-strength))
    return own - weights


def _scatter(deals: Deals, strength: Floats, inverse: Floats) -> Floats:
    chances = _chances(strength)[deals.pairs]
    expected = deals.matches[:, None, None] * chances * deals.opposed
    residual = deals.wins - expected.sum(2)
    # The fit leans towards each deal, which shrinks its residual. This undoes that.
    variances = np.add.outer(inverse.diagonal(), inverse.diagonal()) - 2 * inverse
    leverage = (expected * (1 - chances) * variances[deals.pairs]).sum((1, 2)) / 2
    scale = 1 / (1 - leverage / (deals.entrants.shape[1] - 1))
    scatter = deals.by_pair(scale[:, None, None] * residual[:, :, None] * residual[:, None, :])
    # The added draw scatters as half a win and half a loss, so a clean sweep still has a margin.
    return scatter + np.diag((expit(strength) ** 2 + expit(-strength) ** 2) / 2)
