"""From a tally's totals to the figures of each entrant's standing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise, zip_longest

import numpy as np

from cardhall import v1
from cardhall.tournaments.statistics.adjusted import fit_adjusted
from cardhall.tournaments.statistics.ratings import Deals, Ratings, fit
from cardhall.tournaments.statistics.scoring import Scoring
from cardhall.tournaments.statistics.tally import MEETING_LENGTH, Totals


def add_results(tournament: v1.Tournament, totals: Totals) -> None:
    """Fills in standings that are in the order of their entrants, and then puts the best first."""
    standings = list(tournament.standings)
    deals = Deals(totals, len(standings))
    ratings, deal_counts, match_counts = fit(deals), deals.deal_counts(), deals.match_counts()
    add_meetings(standings, totals.meetings, range(len(standings)), totals.scoring)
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
    exact = float(ratings.rating[index]), *ratings.interval(index)
    rating, low, high = (round(figure, ratings.decimals) + 0.0 for figure in exact)
    return rating, low, high


def compare(standing: v1.Standing, ratings: Ratings, index: int, next_index: int) -> None:
    standing.beats_next = round(ratings.likelihood(index, next_index), 6)
    standing.clear_of_next = ratings.is_clear_of(index, next_index)


def add_meetings(
    standings: Sequence[v1.Standing],
    rows: Sequence[float],
    number_of: Sequence[int],
    scoring: Scoring,
) -> None:
    """The cross table and the scores. `rows` is as in Totals.meetings.

    `number_of` gives each entrant's number in the rows. Any other number is an old version, which
    counts in its opponents' scores, but has no place in the cross table.
    """
    # By pair: the first one's losses, draws and wins, and the sum of its results.
    by_pair: dict[tuple[int, int], list[int]] = defaultdict(lambda: [0] * 4)
    for row in np.reshape(rows, (-1, MEETING_LENGTH)).astype(int).tolist():
        one, other, outcome, count, own, theirs = row
        # A meeting with itself has one end.
        ends = {(other, one): (2 - outcome, theirs), (one, other): (outcome, own)}
        for pair, (column, total) in ends.items():
            by_pair[pair][column] += count
            by_pair[pair][3] += total
    entrant_of = {number: entrant for entrant, number in enumerate(number_of)}
    in_all: dict[int, list[list[int]]] = defaultdict(list)
    for one, other in sorted(by_pair, key=lambda pair: entrant_of.get(pair[1], -1)):
        losses, draws, wins, total = by_pair[one, other]
        in_all[one].append(by_pair[one, other])
        if one in entrant_of and other in entrant_of:
            points = total / (losses + draws + wins) if scoring.in_points else None
            standings[entrant_of[one]].meetings.add(
                opponent=entrant_of[other], wins=wins, draws=draws, losses=losses, points=points
            )
    for standing, number in zip(standings, number_of, strict=True):
        if number in in_all:
            losses, draws, wins, total = map(sum, zip(*in_all[number], strict=True))
            standing.score = (2 * wins + draws) / (2 * (losses + draws + wins))
            if scoring.in_points:
                standing.points = total / (losses + draws + wins)
