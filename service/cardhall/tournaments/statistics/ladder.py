"""A ladder's ratings: one fit over all of its versions, measured from the anchor's."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from cardhall import v1
from cardhall.tournaments.statistics.adjusted import fit_adjusted
from cardhall.tournaments.statistics.meetings import ROW_LENGTH, LadderTotals
from cardhall.tournaments.statistics.ratings import Deals, Ratings, fit
from cardhall.tournaments.statistics.standings import add_adjusted, add_meetings, compare, figures
from cardhall.tournaments.statistics.tally import Totals


def anchored_ratings(totals: LadderTotals) -> Ratings:
    """By version."""
    return _from_anchor(fit(Deals(_as_deals(totals), len(totals.versions))), totals.table_size)


def _as_deals(totals: LadderTotals) -> Totals:
    """Each meeting is a deal for two. Two values of luck give each row its mean and spread."""
    one, other, points, _, count, luck, squares = np.reshape(totals.meetings, (-1, ROW_LENGTH)).T
    mean = luck / count
    spread = np.sqrt(np.maximum(squares / count - mean**2, 0))
    share = (
        totals.table_size - 1
    ) / totals.table_size  # So that a seat's meetings add up to its luck.
    halves = [
        np.column_stack([one, other, points, 2 - points, lead, -lead, np.ones(len(one)), count / 2])
        for lead in (share * (mean - spread), share * (mean + spread))
    ]
    return Totals(2, np.concatenate(halves).ravel().tolist(), ())


def _from_anchor(ratings: Ratings, table_size: int) -> Ratings:
    of = ratings.covariance
    covariance = of - of[:, :1] - of[:1, :] + of[0, 0]
    covariance[0, :] = covariance[:, 0] = 0
    # A seat's meetings in one match go together. Among equals that widens the variance this much.
    covariance *= (table_size + 1) / 3
    return Ratings(ratings.elo - ratings.elo[0], covariance, ratings.freedom)


def add_ladder_results(tournament: v1.Tournament, totals: LadderTotals) -> None:
    """Fills in standings that are in the order of their entrants, and then puts the best first."""
    standings = list(tournament.standings)
    deals = Deals(_as_deals(totals), len(totals.versions))
    centred = fit(deals)
    ratings = _from_anchor(centred, totals.table_size)
    for number, (entrant, name, matches) in enumerate(totals.versions):
        if matches:
            latest = standings[entrant].versions.add(entrant=entrant, version=name).latest
            latest.matches = matches
            latest.rating, latest.low, latest.high = figures(ratings, number)
    _add_scores(standings, totals)
    for standing, number in zip(standings, totals.version_of, strict=True):
        _, standing.version, standing.matches = totals.versions[number]
        standing.deals = standing.matches
        standing.rating, standing.low, standing.high = figures(ratings, number)
    tournament.standings.sort(key=lambda it: (it.disqualified, not it.matches, -it.rating))
    for standing, following in pairwise(tournament.standings):
        versions = totals.version_of[standing.entrant], totals.version_of[following.entrant]
        compare(standing, ratings, *versions)
    if tournament.settings.measure_luck:
        played = deals.deal_counts() > 0
        rated = {entrant: it for entrant, it in enumerate(totals.version_of) if played[it]}
        adjusted = _from_anchor(fit_adjusted(deals, centred), totals.table_size)
        add_adjusted(tournament.standings, adjusted, rated)


def _add_scores(standings: Sequence[v1.Standing], totals: LadderTotals) -> None:
    """The cross table has present versions only, but a score counts every opponent."""
    rows = np.asarray(totals.meetings, int).reshape(-1, ROW_LENGTH)
    one, other, points, _, count = rows.T[:5]
    entrant_of = np.full(len(totals.versions), -1)
    entrant_of[totals.version_of] = range(len(standings))
    crossed = np.column_stack([entrant_of[one], entrant_of[other], points, count])
    add_meetings(standings, crossed[(crossed[:, :2] >= 0).all(1)].ravel().tolist())
    both, size = np.r_[one, other], len(totals.versions)
    won = np.bincount(both, np.r_[points * count, (2 - points) * count], size)
    met = np.bincount(both, np.r_[count, count], size)
    for standing, version in zip(standings, totals.version_of, strict=True):
        if met[version]:
            standing.score = won[version] / (2 * met[version])
