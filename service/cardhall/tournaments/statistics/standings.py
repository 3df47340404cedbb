"""From a tally's totals to the figures of each entrant's standing."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise, zip_longest

import numpy as np

from cardhall import v1
from cardhall.tournaments.statistics.adjusted import fit_adjusted
from cardhall.tournaments.statistics.ratings import Deals, Ratings, fit
from cardhall.tournaments.statistics.tally import Totals


def add_results(tournament: v1.Tournament, totals: Totals) -> None:
    """Fills in standings that are in the order of their entrants, and then puts the best first."""
    standings = list(tournament.standings)
    deals = Deals(totals, len(standings))
    ratings, deal_counts = fit(deals), deals.deal_counts()
    match_counts = deals.by_entrant(np.ones(deals.entrants.shape) * deals.matches[:, None])
    add_meetings(standings, totals.meetings)
    for entrant, standing in enumerate(standings):
        standing.deals, standing.matches = int(deal_counts[entrant]), int(match_counts[entrant])
        standing.rating, standing.low, standing.high = figures(ratings, entrant)
    tournament.standings.sort(key=lambda it: (it.disqualified, -it.rating))
    for standing, following in pairwise(tournament.standings):
        compare(standing, ratings, standing.entrant, following.entrant)
    if tournament.settings.measure_luck:
        rated = {int(entrant): int(entrant) for entrant in deal_counts.nonzero()[0]}
        add_adjusted(tournament.standings, fit_adjusted(deals, ratings), rated)


def add_adjusted(
    standings: Sequence[v1.Standing], ratings: Ratings, index_of: Mapping[int, int]
) -> None:
    """`index_of` gives each rated entrant's place in the ratings."""
    for standing, following in zip_longest(standings, standings[1:]):
        if standing.entrant in index_of:
            estimate, index = standing.adjusted, index_of[standing.entrant]
            estimate.rating, estimate.low, estimate.high = figures(ratings, index)
            if following is not None and following.entrant in index_of:
                estimate.beats_next = round(
                    ratings.likelihood(index, index_of[following.entrant]), 6
                )


def figures(ratings: Ratings, index: int) -> tuple[float, float, float]:
    """A rating and its interval, rounded so that equal bots stay equal whatever the last bits."""
    exact = float(ratings.elo[index]), *ratings.interval(index)
    rating, low, high = (round(figure, 3) + 0.0 for figure in exact)
    return rating, low, high


def compare(standing: v1.Standing, ratings: Ratings, index: int, next_index: int) -> None:
    standing.beats_next = round(ratings.likelihood(index, next_index), 6)
    standing.clear_of_next = ratings.is_clear_of(index, next_index)


def add_meetings(standings: Sequence[v1.Standing], rows: Sequence[int]) -> None:
    """The cross table and the scores. `rows` is as in Totals.meetings."""
    by_points: dict[tuple[int, int], Counter[int]] = defaultdict(Counter)
    for first in range(0, len(rows), 4):
        one, other, points, count = rows[first : first + 4]
        by_points[one, other][points] += count
        by_points[other, one][2 - points] += count
    for (one, other), counts in sorted(by_points.items()):
        meetings = standings[one].meetings
        meetings.add(opponent=other, wins=counts[2], draws=counts[1], losses=counts[0])
    for standing in standings:
        if met := sum(it.wins + it.draws + it.losses for it in standing.meetings):
            standing.score = sum(2 * it.wins + it.draws for it in standing.meetings) / (2 * met)
