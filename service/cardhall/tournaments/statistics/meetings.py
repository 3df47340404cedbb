"""A ladder's results, as counts for each pair of versions."""

from array import array
from collections.abc import Sequence
from itertools import combinations
from typing import Final, NamedTuple

from cardhall.tournaments.statistics.tally import points_against

ROW_LENGTH: Final = 7
_KEY_LENGTH: Final = 4


class LadderTotals(NamedTuple):
    """All that a ladder's ratings depend on, in a form that is quick to send to a worker."""

    table_size: int
    versions: Sequence[tuple[int, str, int]]  # An entrant, a name and a count of matches.
    version_of: list[int]  # By entrant: its present version.
    meetings: Sequence[int]  # As in Meetings.rows.
    provisional_matches: int = 0  # As in TournamentSettings.Ladder.

    @property
    def is_large(self) -> bool:
        return len(self.versions) > 64


class Meetings:
    """Its size depends on how many pairs have met, and not on how often.

    Each row has two versions, the first one's points (0, 1 or 2), a column that is no longer read,
    and then three sums over the meetings that went that way: their count, the first one's luck
    less the other's, and the square of that.
    """

    def __init__(self) -> None:
        self.rows = array("q")
        self._place_of_row: dict[bytes, int] = {}

    def add_match(self, versions: Sequence[int], ranks: Sequence[int], luck: Sequence[int]) -> None:
        """The lists are by seat. `luck` is empty if it was not measured."""
        seats = sorted(range(len(versions)), key=versions.__getitem__)
        for one, other in combinations(seats, 2):
            points = points_against(ranks[one], ranks[other])
            lead = luck[one] - luck[other] if luck else 0
            self.add_row((versions[one], versions[other], points, 0, 1, lead, lead * lead))

    def add_row(self, row: Sequence[int]) -> None:
        key = array("q", row[:_KEY_LENGTH]).tobytes()
        first = self._place_of_row.setdefault(key, len(self.rows))
        if first == len(self.rows):
            self.rows.extend(row)
        else:
            for column in range(_KEY_LENGTH, ROW_LENGTH):
                self.rows[first + column] += row[column]
