"""A ladder's history. This can run in a worker, and loads NumPy and SciPy only when called."""

from collections.abc import Sequence

from cardhall.tournaments.statistics.meetings import LadderTotals


def history_rows(totals: LadderTotals, versions: Sequence[int]) -> list[list[float]]:
    """The rows of a RatingsRecorded for these versions."""
    from cardhall.tournaments.statistics.ladder import figures_by_version

    figures = figures_by_version(totals)
    return [
        [version, totals.versions[version][2], *(round(it, 1) for it in figures[version])]
        for version in versions
    ]
