"""A ladder's history. This can run in a worker, and loads NumPy and SciPy only when called."""

from collections.abc import Sequence

from cardhall.tournaments.statistics.meetings import LadderTotals


def history_rows(totals: LadderTotals, versions: Sequence[int]) -> list[list[float]]:
    """The rows of a RatingsRecorded for these versions."""
    from cardhall.tournaments.statistics.ladder import figures_by_version

    figures, digits = figures_by_version(totals), 3 if totals.scoring.in_points else 1
    return [
        [version, totals.versions[version][2], *(round(it, digits) for it in figures[version])]
        for version in versions
    ]
