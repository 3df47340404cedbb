"""Ratings, with intervals that allow for the matches of a deal being alike.

A larger table counts as a meeting of each pair at it. docs/statistics.md gives the reasoning.
"""

from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from cardhall.tournaments.statistics.curves import Curve, Floats, curve_for
from cardhall.tournaments.statistics.tally import Totals

_UPPER_TAIL: Final = 0.975
_DEALS_FOR_A_MEAN: Final = 5
_SUSPECT: Final = 5.75  # A strength of 1,000 Elo.


class Unbounded(ArithmeticError):
    """The likelihood has no maximum. Real wins always give it one, but adjusted wins may not."""


@dataclass(frozen=True)
class Ratings:
    """By entrant, in Elo or in points."""

    rating: Floats
    covariance: Floats
    freedom: Floats  # Degrees of freedom: with few deals, the variance is itself uncertain.
    strength: Floats  # What the curve takes.
    decimals: int

    def interval(self, entrant: int) -> tuple[float, float]:
        error = np.sqrt(max(self.covariance[entrant, entrant], 0))
        margin = stdtrit(self.freedom[entrant], _UPPER_TAIL) * error
        return float(self.rating[entrant] - margin), float(self.rating[entrant] + margin)

    def likelihood(self, one: int, other: int) -> float:
        """That the one is stronger than the other."""
        of = self.covariance
        error = np.sqrt(of[one, one] + of[other, other] - 2 * of[one, other])
        freedom = min(self.freedom[one], self.freedom[other])
        return float(stdtr(freedom, (self.rating[one] - self.rating[other]) / error))

    def is_clear_of(self, one: int, other: int) -> bool:
        return self.likelihood(one, other) > _UPPER_TAIL


class Deals:
    """A row for each different way that a deal has gone, and a column for each seat."""

    def __init__(self, totals: Totals, entrant_count: int) -> None:
        seats, scoring = totals.seat_count, totals.scoring
        rows = np.asarray(totals.deals, float).reshape(-1, 3 * seats + 2)
        rows = rows[np.lexsort(rows.T)]  # Sums of floats depend on their order.
        entrants, credit, luck = np.hsplit(rows[:, :-2], 3)
        self.entrant_count = entrant_count
        self.entrants = entrants.astype(int)
        self.curve, self.together = curve_for(scoring), scoring.together
        self.wins: Floats = credit / scoring.full_credit
        if not scoring.together:  # Only what one seat has more than the others can matter.
            luck = luck - luck.mean(1, keepdims=True)
        self.luck: Floats = luck * scoring.luck_in_wins(seats)
        self.matches, self.count = rows[:, -2:].T
        self.met = 1 - np.eye(seats) if seats > 1 else np.ones((1, 1))  # Each seat with each.
        if scoring.together:  # A bot's meeting with itself is one meeting, not one from each end.
            own, other = self.pairs
            in_full, self.met = self.met.sum(1), self.met / (1 + (own == other))
            counted = self.met.sum(2) / in_full
            self.wins, self.luck = self.wins * counted, self.luck * counted
        # How many different things a deal can tell about the strengths.
        self.rank = seats if scoring.together and seats != 2 else seats - 1

    @property
    def pairs(self) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
        return self.entrants[:, :, None], self.entrants[:, None, :]

    def tables(self) -> NDArray[np.intp]:
        """By row, a number that is the same for the same entrants."""
        return np.unique(self.entrants, axis=0, return_inverse=True)[1].ravel()

    def deal_counts(self) -> Floats:
        return self.by_entrant(self._first_seats())

    def match_counts(self) -> Floats:
        return self.by_entrant(self._first_seats() * self.matches[:, None])

    def _first_seats(self) -> Floats:
        """1 for each entrant of a deal, however many seats it has."""
        return np.where(np.diff(self.entrants, prepend=-1), 1.0, 0.0)

    def expected_wins(self, strength: Floats) -> Floats:
        shares = self.curve.share(strength[:, None], strength)[self.pairs]
        wins: Floats = self.matches[:, None] * (shares * self.met).sum(2)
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
    curve, meetings = deals.curve, deals.by_pair(deals.matches[:, None, None] * deals.met)
    strength = _strengths(curve, deals.by_entrant(deals.wins), meetings)
    inverse = np.linalg.inv(_information(curve, strength, meetings))
    # The sandwich estimator: how the deals really scatter, not how independent matches would.
    covariance = inverse @ _scatter(deals, strength, inverse) @ inverse
    scale, offset = curve.to_ratings(deals.entrant_count)
    return Ratings(
        scale @ strength + offset,
        scale @ covariance @ scale,
        deals.deal_counts() + 1,
        strength,
        curve.decimals,
    )


def _strengths(curve: Curve, wins: Floats, meetings: Floats) -> Floats:
    """Newton's method, with each step halved until it climbs."""

    def log_likelihood(strength: Floats) -> float:
        either = curve.integral(strength[:, None], strength)
        prior = strength / 2 - curve.integral(strength, 0)
        return float(wins @ strength - (meetings * either).sum() / 2 + prior.sum())

    strength = np.zeros(len(wins))
    for _ in range(100):
        expected = (meetings * curve.share(strength[:, None], strength)).sum(1)
        slope = wins - expected + 0.5 - curve.share(strength, 0)
        step = np.linalg.solve(_information(curve, strength, meetings), slope)
        if np.abs(step).max() < 1e-8:
            break
        height = log_likelihood(strength)
        while np.abs(step).max() > 1e-3 and log_likelihood(strength + step) < height:
            step /= 2
        strength += step
        is_suspect = curve.flattens and np.abs(strength).max() > _SUSPECT
        if is_suspect and _is_impossible(wins, meetings, strength):
            raise Unbounded
    return strength


def _is_impossible(wins: Floats, meetings: Floats, strength: Floats) -> bool:
    """Whether the strongest few have more wins than all the meetings that they were in."""
    order = np.argsort(-strength)
    with_the_weaker = (
        np.triu(meetings[np.ix_(order, order)]).sum(1) - meetings.diagonal()[order] / 2
    )
    return bool((np.cumsum(wins[order] - with_the_weaker) > 0.25).any())


def _information(curve: Curve, strength: Floats, meetings: Floats) -> Floats:
    weights = meetings * curve.slope(strength[:, None], strength)
    own: Floats = np.diag(weights.sum(1) + curve.slope(strength, 0))
    return own + curve.sign * weights


def _scatter(deals: Deals, strength: Floats, inverse: Floats) -> Floats:
    curve, residual = deals.curve, deals.wins - deals.expected_wins(strength)
    # The fit leans towards each deal, which shrinks its residual. This undoes that.
    variances = np.add.outer(inverse.diagonal(), inverse.diagonal()) + 2 * curve.sign * inverse
    pull = (curve.slope(strength[:, None], strength) * variances)[deals.pairs]
    leverage = deals.matches * (pull * deals.met).sum((1, 2)) / 2
    scale = 1 / (1 - leverage / deals.rank)
    if deals.together:
        # How well these partners suit each other is no luck, so a table's own mean is taken out.
        table = deals.tables()
        size = np.bincount(table, deals.count)[table]
        sums = np.column_stack([np.bincount(table, deals.count * it)[table] for it in residual.T])
        has_mean = size >= _DEALS_FOR_A_MEAN
        residual = residual - (has_mean / size)[:, None] * sums
        scale = np.where(has_mean, size / np.maximum(size - 1, 1), scale)
    scatter = deals.by_pair(scale[:, None, None] * residual[:, :, None] * residual[:, None, :])
    # The added draw scatters as half a win and half a loss, so a clean sweep still has a margin.
    share = curve.share(strength, 0)
    return scatter + np.diag((share**2 + (1 - share) ** 2) / 2)
