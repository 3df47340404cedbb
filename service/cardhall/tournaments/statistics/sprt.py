"""A generalised sequential probability ratio test on the scores of deals.

With duplicate deals there are five scores, which makes it chess testing's pentanomial SPRT.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import floor, log
from typing import Final

from cardhall import v1
from cardhall.tournaments.statistics.tally import FIRST_LUCK_WEIGHT, MOST_LUCK_WEIGHT

_UNSEEN: Final = 1e-3  # The count given to a score that has not come up, so that it stays possible.
_STEPS: Final = 10  # From a loss to a win, in the grid that holds adjusted scores.


Scores = Sequence[tuple[float, float]]  # A count and a score, from the lowest score up.


class Sprt:
    def __init__(self, terms: v1.TournamentSettings.Sprt, matches_per_deal: int) -> None:
        self.lower_bound = log(terms.beta / (1 - terms.alpha))
        self.upper_bound = log((1 - terms.beta) / terms.alpha)
        self.counts = [0] * (2 * matches_per_deal + 1)
        self.llr = 0.0
        self._means = expected_score(terms.elo0), expected_score(terms.elo1)

    def add(self, points: int, luck: float = 0) -> None:
        """The next deal, by the first entrant's points: 2 a win and 1 a draw."""
        self.counts[points] += 1
        most = len(self.counts) - 1
        self._weigh([(count or _UNSEEN, each / most) for each, count in enumerate(self.counts)])

    def _weigh(self, scores: Scores) -> None:
        self.llr = _best_fit(scores, self._means[1]) - _best_fit(scores, self._means[0])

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


class AdjustedSprt(Sprt):
    """The same test on scores less their luck.

    Most are near the mean and a few far from it, so a test that took them as normal would stop
    too soon. This one allows for a whole win or loss either way until it has the data.
    """

    def __init__(self, terms: v1.TournamentSettings.Sprt, matches_per_deal: int) -> None:
        super().__init__(terms, matches_per_deal)
        self._matches = matches_per_deal
        self._grid = defaultdict(float, {-_STEPS // 2: _UNSEEN, 3 * _STEPS // 2: _UNSEEN})
        self._raw_total = 0.0
        self._luck_products, self._luck_squares = FIRST_LUCK_WEIGHT / 2, 1 / 2

    def add(self, points: int, luck: float = 0) -> None:
        """`luck` is the first entrant's in the whole deal, in wins."""
        earlier = sum(self.counts)
        self.counts[points] += 1
        raw, luck = points / 2 / self._matches, luck / self._matches
        # The weight comes from earlier deals only, so that the weighted luck still averages 0.
        score = raw - luck * min(max(self._luck_products / self._luck_squares, 0), MOST_LUCK_WEIGHT)
        self._luck_products += luck * (raw - (self._raw_total + 1) / (earlier + 2))
        self._luck_squares += luck * luck
        self._raw_total += raw
        step = floor(score * _STEPS)
        above = score * _STEPS - step  # Sharing it between two steps keeps its mean exact.
        self._grid[step] += 1 - above
        if above:
            self._grid[step + 1] += above
        self._weigh([(count, step / _STEPS) for step, count in sorted(self._grid.items())])


def new_sprt(terms: v1.TournamentSettings.Sprt, matches_per_deal: int) -> Sprt:
    return (AdjustedSprt if terms.adjusted else Sprt)(terms, matches_per_deal)


def expected_score(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def _best_fit(scores: Scores, mean: float) -> float:
    """The log-likelihood, less a constant, of the likeliest distribution that has this mean.

    That one divides each observed frequency by 1 + tilt × (score − mean). Newton's method finds
    the tilt, and bisection keeps it where no probability is negative.
    """
    cells = [(count, score - mean) for count, score in scores]
    low, high, tilt = -1 / cells[-1][1], -1 / cells[0][1], 0.0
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
