"""How two strengths give the share of a meeting's full credit that the first can expect."""

from math import log
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from cardhall.tournaments.statistics.scoring import Scoring

Floats = NDArray[np.floating[Any]]

_ELO: Final = 400 / log(10)


class Curve:
    """For places: the logistic curve of Bradley–Terry, with ratings on the Elo scale."""

    sign = -1  # Of the other's strength: an opponent's lowers the share, and a partner's raises it.
    flattens = True
    decimals = 3  # Of a rating.

    def share(self, own: Floats, other: Floats | float) -> Floats:
        return expit(own - other)

    def slope(self, own: Floats, other: Floats | float) -> Floats:
        """Of share(), by the first strength."""
        return expit(own - other) * expit(other - own)

    def integral(self, own: Floats, other: Floats | float) -> Floats:
        """Of share(), by the first strength."""
        return np.logaddexp(own, other)

    def to_ratings(self, count: int) -> tuple[Floats, float]:
        """Ratings are this matrix times the strengths, plus this number."""
        return _ELO * (np.eye(count) - 1 / count), 0


class Line(Curve):
    """For points: the logistic curve's tangent, so that ratings are in the game's own unit."""

    flattens = False
    decimals = 5

    def __init__(self, scoring: Scoring) -> None:
        self._scoring = scoring
        self.sign = 1 if scoring.together else -1

    def share(self, own: Floats, other: Floats | float) -> Floats:
        return 1 / 2 + (own + self.sign * other) / 4

    def slope(self, own: Floats, other: Floats | float) -> Floats:
        return np.full_like(own + other, 1 / 4)

    def integral(self, own: Floats, other: Floats | float) -> Floats:
        return (own + other) / 2 + (own + self.sign * other) ** 2 / 8

    def to_ratings(self, count: int) -> tuple[Floats, float]:
        """The lead over the field's average, or together the score with an average partner."""
        scoring, against_average = self._scoring, np.eye(count) + self.sign / count
        if scoring.together:
            with_partner = 2 * np.eye(count) if scoring.alone else against_average
            return scoring.span / 4 * with_partner, scoring.least + scoring.span / 2
        return scoring.span / 2 * against_average, 0


def curve_for(scoring: Scoring) -> Curve:
    return Line(scoring) if scoring.in_points else Curve()
