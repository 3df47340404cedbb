"""A ladder's ratings, measured from the anchor's. docs/ladder.md says which matches count."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise, product
from typing import Final

import numpy as np

from cardhall import v1
from cardhall.tournaments.statistics.adjusted import fit_adjusted
from cardhall.tournaments.statistics.curves import Floats
from cardhall.tournaments.statistics.meetings import COUNT_COLUMN, ROW_LENGTH, LadderTotals
from cardhall.tournaments.statistics.ratings import Deals, Ratings, fit
from cardhall.tournaments.statistics.standings import add_adjusted, add_meetings, compare, figures
from cardhall.tournaments.statistics.tally import MEETING_LENGTH, Totals

_MEETINGS_IN_FULL: Final = 25  # With one opponent, however seldom the others have been met.
_VERSIONS_TO_DOUBLE: Final = (
    5  # The best of many tries looks better than it is, so needs more proof.
)


def figures_by_version(totals: LadderTotals) -> list[tuple[float, float, float]]:
    """Each version's rating and the ends of its interval."""
    return _by_version(totals, _from_anchor(fit(_counted_deals(totals)), totals))


def _by_version(totals: LadderTotals, counted: Ratings) -> list[tuple[float, float, float]]:
    """A version that has been replaced is rated from every match, and moves no standing."""
    every, index_of = counted, _index_of_present(totals)
    if totals.provisional_matches and len(totals.versions) > len(totals.version_of):
        deals = _as_deals(totals, _rows(totals), len(totals.versions))
        every = _from_anchor(fit(deals), totals)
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
    np.add.at(met, tuple(rows[:, :2].T.astype(int)), rows[:, COUNT_COLUMN])
    return rows, met + met.T


def _counted_deals(totals: LadderTotals) -> Deals:
    """Those that the standings come from."""
    if not totals.provisional_matches:
        return _as_deals(totals, _rows(totals), len(totals.versions))
    rows, met = _among_present(totals)
    rows[:, COUNT_COLUMN:] *= _weights(met)[tuple(rows[:, :2].T.astype(int))][:, None]
    return _as_deals(totals, rows, len(met))


def _weights(met: Floats) -> Floats:
    """No opponent but the anchor counts for more than a version's other opponents do on average."""
    others = np.maximum((met > 0).sum(1, keepdims=True) - 1, 1)
    usual = (met.sum(1, keepdims=True) - met) / others
    most = np.maximum(np.minimum(usual, usual.T), _MEETINGS_IN_FULL)
    weights: Floats = most / np.maximum(met, most)
    weights[0, :] = weights[:, 0] = 1
    np.fill_diagonal(weights, 1)
    return weights


def _matches_needed(totals: LadderTotals) -> list[int]:
    """By entrant."""
    if not totals.provisional_matches:
        return [0] * len(totals.version_of)
    index_of, (_, met) = _index_of_present(totals), _among_present(totals)
    played = met.sum(1) // (
        totals.table_size - 1 or 2
    )  # Alone, both ends of a meeting are its own.
    tries = Counter(entrant for entrant, _, matches in totals.versions if matches)
    needed = []
    for entrant, version in enumerate(totals.version_of):
        extra = totals.provisional_matches * max(0, tries[entrant] - 1) // _VERSIONS_TO_DOUBLE
        missing = totals.provisional_matches + extra - int(played[index_of[version]])
        needed.append(max(0, missing) if version else 0)
    return needed


def _as_deals(totals: LadderTotals, rows: Floats, version_count: int) -> Deals:
    """Each meeting is a deal for two. A few deals give a row its means, spreads and covariance."""
    scoring, (one, other, _, count) = totals.scoring, rows.T[: COUNT_COLUMN + 1]
    luck, luck_squared, credit, credit_squared, both = rows.T[MEETING_LENGTH:] / count
    spread = np.sqrt(np.maximum(credit_squared - credit**2, 0)) * scoring.in_points
    shared = (both - credit * luck) / np.where(spread > 0, spread, np.inf)
    rest = np.sqrt(np.maximum(luck_squared - luck**2 - shared**2, 0))
    # So that a seat's meetings add up to its luck.
    size = totals.table_size
    share = 1 if scoring.together else 1 / 2 if scoring.in_points else (size - 1) / size
    corners = list(product((-1, 1) if scoring.in_points else (0,), (-1, 1)))
    parts = []
    for up, across in corners:
        own, lucky = credit + up * spread, share * (luck + up * shared + across * rest)
        theirs, other_luck = (
            (own, lucky) if scoring.together else (scoring.full_credit - own, -lucky)
        )
        columns = (
            one,
            other,
            own,
            theirs,
            lucky,
            other_luck,
            np.ones(len(one)),
            count / len(corners),
        )
        parts.append(np.column_stack(columns))
    return Deals(Totals(2, np.concatenate(parts).ravel().tolist(), (), scoring), version_count)


def _from_anchor(ratings: Ratings, totals: LadderTotals) -> Ratings:
    of = ratings.covariance
    covariance = of - of[:, :1] - of[:1, :] + of[0, 0]
    covariance[0, :] = covariance[:, 0] = 0
    covariance *= totals.scoring.overlap(totals.table_size)
    return replace(ratings, rating=ratings.rating - ratings.rating[0], covariance=covariance)


def add_ladder_results(tournament: v1.Tournament, totals: LadderTotals) -> None:
    """Fills in standings that are in the order of their entrants, and then puts the best first."""
    standings, deals = list(tournament.standings), _counted_deals(totals)
    centred = fit(deals)
    ratings = _from_anchor(centred, totals)
    by_version, index_of = _by_version(totals, ratings), _index_of_present(totals)
    for (entrant, name, matches), rated in zip(totals.versions, by_version, strict=True):
        if matches:
            latest = standings[entrant].versions.add(entrant=entrant, version=name).latest
            latest.matches = matches
            latest.rating, latest.low, latest.high = rated
    meetings = _rows(totals)[:, :MEETING_LENGTH].ravel().tolist()
    add_meetings(standings, meetings, totals.version_of, totals.scoring)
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
        adjusted = _from_anchor(fit_adjusted(deals, centred), totals)
        add_adjusted(tournament.standings, adjusted, counted)
