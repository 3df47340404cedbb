"""A ladder's results, as sums for each pair of versions."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from cardhall.tournaments.statistics.scoring import Played, Scoring, outcome_of
from cardhall.tournaments.statistics.tally import Sums

ROW_LENGTH: Final = 11
COUNT_COLUMN: Final = 3  # The sums begin here.


class LadderTotals(NamedTuple):
    """All that a ladder's ratings depend on, in a form that is quick to send to a worker."""

    table_size: int
    versions: Sequence[tuple[int, str, int]]  # An entrant, a name and a count of matches.
    version_of: list[int]  # By entrant: its present version.
    meetings: Sequence[float]  # As in Meetings.rows.
    provisional_matches: int = 0  # As in TournamentSettings.Ladder.
    scoring: Scoring = Scoring()

    @property
    def is_large(self) -> bool:
        return len(self.versions) > 64


class Meetings:
    """Its size depends on how many pairs have met, and not on how often.

    Each row begins as one of Totals.meetings does, with versions for entrants. Five more sums
    follow: the first one's luck, its square, the first one's credit, its square, and their product.
    Between opponents, that luck is less the other's.
    """

    def __init__(self, scoring: Scoring) -> None:
        self._scoring = scoring
        self._sums = Sums()
        self.rows = self._sums.rows

    def add_match(self, match: Played) -> None:
        """Its entrants are versions."""
        scoring, (versions, results, lucks) = self._scoring, match
        for one, other in scoring.pairs(sorted(range(len(versions)), key=versions.__getitem__)):
            own, theirs = results[one], results[other]
            luck = lucks[one] - (0 if scoring.together else lucks[other]) if lucks else 0
            credit = scoring.credit(own, theirs)
            self._sums.add(
                (versions[one], versions[other], outcome_of(own, theirs)),
                (1, own, theirs, luck, luck**2, credit, credit**2, credit * luck),
            )

    def add_rows(self, rows: Sequence[float], row_length: int) -> None:
        for first in range(0, len(rows), row_length):
            row = rows[first : first + row_length]
            if row_length != ROW_LENGTH:  # As 0.2 stored it, when a credit was an outcome.
                one, other, credit, _, count, luck, squares = row
                credits = credit * count, credit**2 * count, credit * luck
                row = one, other, credit, count, 0, 0, luck, squares, *credits
            self._sums.add(row[:COUNT_COLUMN], row[COUNT_COLUMN:])
