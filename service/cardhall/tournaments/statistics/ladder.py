"""A ladder's ratings, measured from the anchor's. docs/ladder.md says which matches count."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Final

import numpy as np

from cardhall import v1
from cardhall.tournaments.statistics.adjusted import fit_adjusted
from cardhall.tournaments.statistics.meetings import ROW_LENGTH, LadderTotals
from cardhall.tournaments.statistics.ratings import Deals, Floats, Ratings, fit
from cardhall.tournaments.statistics.standings import add_adjusted, add_meetings, compare, figures
from cardhall.tournaments.statistics.tally import Totals

_MEETINGS_IN_FULL: Final = 25  # With one opponent, however seldom the others have been met.
_VERSIONS_TO_DOUBLE: Final = (
    5  # The best of many tries looks better than it is, so needs more proof.
)


def figures_by_version(totals: LadderTotals) -> list[tuple[float, float, float]]:
    """Each version's rating and the ends of its interval."""
    return _by_version(totals, _from_anchor(fit(_counted_deals(totals)), totals.table_size))


def _by_version(totals: LadderTotals, counted: Ratings) -> list[tuple[float, float, float]]:
    """A version that has been replaced is rated from every match, and moves no standing."""
    every, index_of = counted, _index_of_present(totals)
    if totals.provisional_matches and len(totals.versions) > len(totals.version_of):
        deals = _as_deals(totals, _rows(totals), len(totals.versions))
        every = _from_anchor(fit(deals), totals.table_size)
    return [
        figures(counted, index_of[it]) if it in index_of else figures(every, it)
        for it in range(len(totals.versions))
    ]


def _rows(totals: LadderTotals) -> Floats:
    return np.array(totals.meetings, float).reshape(-1, ROW_LENGTH)


def _index_of_present(totals: LadderTotals) -> dict[int, int]:
    """By present version, its place in the ratings of _counted_deals(). The anchor's is 0."""
    if not totals.provisional_matches:
        return {version: version for version in totals.version_of}
    return {version: index for index, version in enumerate(sorted({0, *totals.version_of}))}


def _among_present(totals: LadderTotals) -> tuple[Floats, Floats]:
    """The rows between present versions, numbered afresh, and how often each pair has met."""
    rows, present = _rows(totals), list(_index_of_present(totals))
    rows = rows[np.isin(rows[:, :2], present).all(1)]
    rows[:, :2] = np.searchsorted(present, rows[:, :2])
    met = np.zeros((len(present), len(present)))
    np.add.at(met, tuple(rows[:, :2].T.astype(int)), rows[:, 4])
    return rows, met + met.T


def _counted_deals(totals: LadderTotals) -> Deals:
    """Those that the standings come from."""
    if not totals.provisional_matches:
        return _as_deals(totals, _rows(totals), len(totals.versions))
    rows, met = _among_present(totals)
    rows[:, 4:] *= _weights(met)[tuple(rows[:, :2].T.astype(int))][:, None]  # The sums.
    return _as_deals(totals, rows, len(met))


def _weights(met: Floats) -> Floats:
    """No opponent but the anchor counts for more than a version's other opponents do on average."""
    others = np.maximum((met > 0).sum(1, keepdims=True) - 1, 1)
    usual = (met.sum(1, keepdims=True) - met) / others
    most = np.maximum(np.minimum(usual, usual.T), _MEETINGS_IN_FULL)
    weights: Floats = most / np.maximum(met, most)
    weights[0, :] = weights[:, 0] = 1
    return weights


def _matches_needed(totals: LadderTotals) -> list[int]:
    """By entrant."""
    if not totals.provisional_matches:
        return [0] * len(totals.version_of)
    index_of, (_, met) = _index_of_present(totals), _among_present(totals)
    played = met.sum(1) // (totals.table_size - 1)
    tries = Counter(entrant for entrant, _, matches in totals.versions if matches)
    needed = []
    for entrant, version in enumerate(totals.version_of):
        extra = totals.provisional_matches * max(0, tries[entrant] - 1) // _VERSIONS_TO_DOUBLE
        missing = totals.provisional_matches + extra - int(played[index_of[version]])
        needed.append(max(0, missing) if version else 0)
    return needed


def _as_deals(totals: LadderTotals, rows: Floats, version_count: int) -> Deals:
    """Each meeting is a deal for two. Two values of luck give each row its mean and spread."""
    one, other, points, _, count, luck, squares = rows.T
    mean = luck / count
    spread = np.sqrt(np.maximum(squares / count - mean**2, 0))
    share = (
        totals.table_size - 1
    ) / totals.table_size  # So that a seat's meetings add up to its luck.
    halves = [
        np.column_stack([one, other, points, 2 - points, lead, -lead, np.ones(len(one)), count / 2])
        for lead in (share * (mean - spread), share * (mean + spread))
    ]
    return Deals(Totals(2, np.concatenate(halves).ravel().tolist(), ()), version_count)


def _from_anchor(ratings: Ratings, table_size: int) -> Ratings:
    of = ratings.covariance
    covariance = of - of[:, :1] - of[:1, :] + of[0, 0]
    covariance[0, :] = covariance[:, 0] = 0
    # A seat's meetings in one match go together. Among equals that widens the variance this much.
    covariance *= (table_size + 1) / 3
    return Ratings(ratings.elo - ratings.elo[0], covariance, ratings.freedom)


def add_ladder_results(tournament: v1.Tournament, totals: LadderTotals) -> None:
    """Fills in standings that are in the order of their entrants, and then puts the best first."""
    standings, deals = list(tournament.standings), _counted_deals(totals)
    centred = fit(deals)
    ratings = _from_anchor(centred, totals.table_size)
    by_version, index_of = _by_version(totals, ratings), _index_of_present(totals)
    for (entrant, name, matches), rated in zip(totals.versions, by_version, strict=True):
        if matches:
            latest = standings[entrant].versions.add(entrant=entrant, version=name).latest
            latest.matches = matches
            latest.rating, latest.low, latest.high = rated
    _add_scores(standings, totals)
    needs = _matches_needed(totals)
    for standing, number, needed in zip(standings, totals.version_of, needs, strict=True):
        _, standing.version, standing.matches = totals.versions[number]
        standing.deals, standing.matches_needed = standing.matches, needed
        standing.rating, standing.low, standing.high = by_version[number]
    tournament.standings.sort(
        key=lambda it: (it.disqualified, it.matches_needed > 0, not it.matches, -it.rating)
    )
    indexes = [index_of[version] for version in totals.version_of]
    for standing, following in pairwise(tournament.standings):
        if standing.matches_needed or not following.matches_needed:
            compare(standing, ratings, indexes[standing.entrant], indexes[following.entrant])
    if tournament.settings.measure_luck:
        played = deals.deal_counts() > 0
        counted = {entrant: it for entrant, it in enumerate(indexes) if played[it]}
        adjusted = _from_anchor(fit_adjusted(deals, centred), totals.table_size)
        add_adjusted(tournament.standings, adjusted, counted)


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
