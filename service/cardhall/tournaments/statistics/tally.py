"""Results as counts of whole numbers, so that their order cannot matter."""

from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Final, NamedTuple

LUCK_UNITS: Final = 100  # Luck is counted in hundredths of a win.
# How much of the luck is taken out is learnt from the results. It starts at this, and has a cap.
FIRST_LUCK_WEIGHT: Final = 0.7
MOST_LUCK_WEIGHT: Final = 1.25

Ranks = Mapping[int, int]  # One match: each entrant's rank, where lower is better.


class Totals(NamedTuple):
    """A copy of a tally as flat tables, which are quick to make and to send to a worker.

    A row of `deals` has each seat's entrant, then each seat's points, then each seat's luck, and
    then the matches in the deal and how many deals went that way.
    A row of `meetings` has two entrants, the first one's points in a meeting, and a count.
    """

    seat_count: int
    deals: Sequence[float]
    meetings: Sequence[int]

    @property
    def is_large(self) -> bool:
        return len(self.deals) > 20_000


class Tally:
    """In each match, an entrant gets 2 points for each that it beats and 1 for each tie."""

    def __init__(self) -> None:
        self._seat_count = 2
        self._deals = _Counts()
        self._meetings = _Counts()
        self._points = Counter[int]()
        self._most_points = Counter[int]()

    def add(
        self,
        matches: Sequence[Ranks],
        luck: Mapping[int, int] | None = None,
        entrants: Sequence[int] = (),
    ) -> dict[int, int]:
        """Count the matches of one deal, and give each entrant's points in it.

        With `entrants`, the mappings' keys are places in that list, so one entrant can have two.
        """
        points = dict.fromkeys(sorted(matches[0]), 0)
        who = {key: entrants[key] if entrants else key for key in points}
        for ranks in matches:
            for one, other in combinations(points, 2):
                won = points_against(ranks[one], ranks[other])
                points[one] += won
                points[other] += 2 - won
                if who[one] != who[other]:
                    self._meetings.add((who[one], who[other], won))
        lucks = [luck[entrant] if luck else 0 for entrant in points]
        self._seat_count = len(points)
        self._deals.add((*who.values(), *points.values(), *lucks, len(matches)))
        for key, won in points.items():
            self._points[who[key]] += won
            self._most_points[who[key]] += 2 * (len(points) - 1) * len(matches)
        return points

    def totals(self) -> Totals:
        return Totals(self._seat_count, self._deals.rows[:], self._meetings.rows[:])

    def shares(self) -> dict[int, float]:
        """Each entrant's share of the points in its meetings."""
        return {who: self._points[who] / most for who, most in self._most_points.items()}


def in_luck_units(luck: Sequence[float]) -> list[int]:
    return [round(each * LUCK_UNITS) for each in luck]


def luck_of_deal(matches: Iterable[Mapping[int, int]]) -> Counter[int]:
    """Each entrant's luck against all its opponents, from its luck in each match against one."""
    total = Counter[int]()
    for luck in matches:
        total.update({entrant: each * (len(luck) - 1) for entrant, each in luck.items()})
    return total


def points_against(rank: int, other_rank: int) -> int:
    return 1 + (rank < other_rank) - (rank > other_rank)


class _Counts:
    """Each different key, followed by how often it has been added."""

    def __init__(self) -> None:
        self.rows = array("i")
        self._place_of_count: dict[bytes, int] = {}  # Bytes are no work for the collector.

    def add(self, key: tuple[int, ...]) -> None:
        row = array("i", key)
        place = self._place_of_count.setdefault(row.tobytes(), len(self.rows) + len(row))
        if place >= len(self.rows):
            self.rows += row
            self.rows.append(0)
        self.rows[place] += 1
