"""A generalised sequential probability ratio test on the scores of deals.

With duplicate deals there are five scores, which makes it chess testing's pentanomial SPRT.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import floor, log
from typing import Final

from cardhall import v1
from cardhall.tournaments.statistics.scoring import Scoring, outcome_of
from cardhall.tournaments.statistics.tally import FIRST_LUCK_WEIGHT, MOST_LUCK_WEIGHT

_UNSEEN: Final = 1e-3  # The count given to a score that has not come up, so that it stays possible.
_STEPS_FOR_A_POINT: Final = 5  # Of credit, in the grid that holds adjusted scores.
_GRID_BITS: Final = 5


Scores = Sequence[tuple[float, float]]  # A count and a score, from the lowest score up.


class Grid:
    """Counts of scores, at steps that widen away from a draw so that there are never many."""

    def __init__(self, steps: int) -> None:
        self._steps = steps  # From a loss to a win, were they all as fine as those near a draw.
        self.counts = defaultdict[int, float](float)  # By steps from a draw.

    def add(self, steps: float) -> None:
        """Sharing it between the two nearest steps keeps its mean exact."""
        width = 1 << max(0, int(abs(steps)).bit_length() - _GRID_BITS)
        below = floor(steps / width) * width
        above = (steps - below) / width
        self.counts[below] += 1 - above
        if above:
            self.counts[below + width] += above

    def scores(self) -> Scores:
        steps = sorted(self.counts.items())
        return [(count or _UNSEEN, step / self._steps + 1 / 2) for step, count in steps]


class Sprt:
    """A deal's score is the first entrant's share of the credit, from 0 to 1."""

    def __init__(
        self, terms: v1.TournamentSettings.Sprt, matches_per_deal: int, scoring: Scoring
    ) -> None:
        self.lower_bound = log(terms.beta / (1 - terms.alpha))
        self.upper_bound = log((1 - terms.beta) / terms.alpha)
        self.counts = [0] * (3 if scoring.in_points else 2 * matches_per_deal + 1)
        self.llr = 0.0
        self._scoring = scoring
        self._draw = scoring.span * matches_per_deal  # A deal's credit when neither is ahead.
        self._means = [expected_score(terms.elo0), expected_score(terms.elo1)]
        if scoring.in_points:
            self._means = [1 / 2 + it / scoring.full_credit for it in (terms.lead0, terms.lead1)]
        self._grid = Grid(2 * self._draw)
        self._grid.counts.update(dict.fromkeys(range(-self._draw, self._draw + 1, scoring.span), 0))

    def add(self, credit: int, luck: float = 0) -> None:
        """The next deal, by the first entrant's credit."""
        self._count(credit)
        self._grid.add(credit - self._draw)
        self._weigh(self._grid.scores())

    def _count(self, credit: int) -> None:
        self.counts[outcome_of(credit, self._draw) if self._scoring.in_points else credit] += 1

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

    def __init__(
        self, terms: v1.TournamentSettings.Sprt, matches_per_deal: int, scoring: Scoring
    ) -> None:
        super().__init__(terms, matches_per_deal, scoring)
        self._matches = matches_per_deal
        self._steps = _STEPS_FOR_A_POINT * scoring.full_credit
        self._grid = Grid(self._steps)
        self._grid.counts.update({-self._steps: _UNSEEN, self._steps: _UNSEEN})
        self._raw_total = 0.0
        self._luck_products, self._luck_squares = FIRST_LUCK_WEIGHT / 2, 1 / 2

    def add(self, credit: int, luck: float = 0) -> None:
        """`luck` is the first entrant's in the whole deal, in wins."""
        earlier = sum(self.counts)
        self._count(credit)
        raw, luck = credit / (2 * self._draw), luck / self._matches
        # The weight comes from earlier deals only, so that the weighted luck still averages 0.
        score = raw - luck * min(max(self._luck_products / self._luck_squares, 0), MOST_LUCK_WEIGHT)
        self._luck_products += luck * (raw - (self._raw_total + 1) / (earlier + 2))
        self._luck_squares += luck * luck
        self._raw_total += raw
        self._grid.add((score - 1 / 2) * self._steps)
        self._weigh(self._grid.scores())


def new_sprt(terms: v1.TournamentSettings.Sprt, matches_per_deal: int, scoring: Scoring) -> Sprt:
    return (AdjustedSprt if terms.adjusted else Sprt)(terms, matches_per_deal, scoring)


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
