"""A ladder's figures. These can run in a worker, and load NumPy and SciPy only when called."""

from collections.abc import Sequence

from cardhall import v1
from cardhall.tournaments.statistics.meetings import LadderTotals


def with_ladder_results(tournament: v1.Tournament, totals: LadderTotals) -> v1.Tournament:
    from cardhall.tournaments.statistics.ladder import add_ladder_results

    add_ladder_results(tournament, totals)
    return tournament


def history_rows(totals: LadderTotals, versions: Sequence[int]) -> list[list[float]]:
    """The rows of a RatingsRecorded for these versions."""
    from cardhall.tournaments.statistics.ladder import anchored_ratings
    from cardhall.tournaments.statistics.standings import figures

    ratings = anchored_ratings(totals)
    return [
        [version, totals.versions[version][2], *(round(it, 1) for it in figures(ratings, version))]
        for version in versions
    ]
