"""A generalised sequential probability ratio test on the scores of deals.

With duplicate deals there are five scores, which makes it chess testing's pentanomial SPRT.
"""

from collections.abc import Sequence
from math import log
from typing import Final

from cardhall import v1

_UNSEEN: Final = 1e-3  # The count given to a score that has not come up, so that it stays possible.


class Sprt:
    def __init__(self, terms: v1.TournamentSettings.Sprt, matches_per_deal: int) -> None:
        self.lower_bound = log(terms.beta / (1 - terms.alpha))
        self.upper_bound = log((1 - terms.beta) / terms.alpha)
        self.counts = [0] * (2 * matches_per_deal + 1)
        self.llr = 0.0
        self._means = expected_score(terms.elo0), expected_score(terms.elo1)

    def add(self, points: int) -> None:
        """The next deal, by the first entrant's points: 2 a win and 1 a draw."""
        self.counts[points] += 1
        counts = [count or _UNSEEN for count in self.counts]
        self.llr = _best_fit(counts, self._means[1]) - _best_fit(counts, self._means[0])

    @property
    def verdict(self) -> v1.SprtProgress.Verdict.ValueType:
        if self.llr >= self.upper_bound:
            return v1.SprtProgress.VERDICT_H1
        if self.llr <= self.lower_bound:
            return v1.SprtProgress.VERDICT_H0
        return v1.SprtProgress.VERDICT_UNSPECIFIED

    def to_message(self) -> v1.SprtProgress:
        return v1.SprtProgress(
            verdict=self.verdict,
            llr=self.llr,
            lower_bound=self.lower_bound,
            upper_bound=self.upper_bound,
            deal_counts=self.counts,
        )


def expected_score(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def _best_fit(counts: Sequence[float], mean: float) -> float:
    """The log-likelihood, less a constant, of the likeliest distribution that has this mean.

    That one divides each observed frequency by 1 + tilt × (score − mean). Newton's method finds
    the tilt, and bisection keeps it where no probability is negative.
    """
    cells = [(count, points / (len(counts) - 1) - mean) for points, count in enumerate(counts)]
    low, high, tilt = -1 / (1 - mean), 1 / mean, 0.0
    for _ in range(100):
        excess = steepness = 0.0
        for count, gap in cells:
            pull = gap / (1 + tilt * gap)
            excess += count * pull
            steepness += count * pull * pull
        if excess * excess < 1e-12 * steepness:
            break
        low, high = (tilt, high) if excess > 0 else (low, tilt)
        tilt += excess / steepness
        if not low < tilt < high:
            tilt = (low + high) / 2
    return -sum(count * log(1 + tilt * gap) for count, gap in cells)
