"""Results as sums of whole numbers, so that their order cannot matter."""

from array import array
from collections import Counter
from collections.abc import Sequence
from typing import Final, NamedTuple

from cardhall.tournaments.statistics.scoring import Played, Scoring, outcome_of

# How much of the luck is taken out is learnt from the results. It starts at this, and has a cap.
FIRST_LUCK_WEIGHT: Final = 0.7
MOST_LUCK_WEIGHT: Final = 1.25

MEETING_LENGTH: Final = 6


class Totals(NamedTuple):
    """A copy of a tally as flat tables, which are quick to make and to send to a worker.

    A row of `deals` has each seat's entrant, then each seat's credit, then each seat's luck, and
    then the matches in the deal and how many deals went that way.
    A row of `meetings` has two entrants and the first one's outcome_of() a meeting, and then of the
    meetings that went that way their count and the sum of each entrant's results.
    """

    seat_count: int
    deals: Sequence[float]
    meetings: Sequence[float]
    scoring: Scoring = Scoring()

    @property
    def is_large(self) -> bool:
        return len(self.deals) > 20_000


class Tally:
    def __init__(self, scoring: Scoring) -> None:
        self._scoring = scoring
        self._seat_count = 2
        self._deals = Sums()
        self._meetings = Sums()
        self._credit = Counter[int]()
        self._most_credit = Counter[int]()

    def add(self, matches: Sequence[Played]) -> tuple[list[int], list[int]]:
        """Count the matches of one deal. Gives the credit and the luck, in order of entrant."""
        scoring, entrants = self._scoring, sorted(matches[0].entrants)
        seats = range(len(entrants))
        credit, luck = [0] * len(seats), [0] * len(seats)
        for match in matches:
            order = sorted(seats, key=match.entrants.__getitem__)
            results = [match.results[seat] for seat in order]
            for column, seat in enumerate(order if match.luck else ()):
                luck[column] += match.luck[seat]
            for one, other in scoring.pairs(seats):
                own, theirs = results[one], results[other]
                credit[one] += scoring.credit(own, theirs)
                if one != other:
                    credit[other] += scoring.credit(theirs, own)
                if scoring.together or entrants[one] != entrants[other]:
                    key = entrants[one], entrants[other], outcome_of(own, theirs)
                    self._meetings.add(key, (1, own, theirs))
        self._seat_count = len(seats)
        self._deals.add((*entrants, *credit, *luck, len(matches)), (1,))
        most = scoring.full_credit * max(len(seats) - 1, 1) * len(matches)
        for entrant, won in zip(entrants, credit, strict=True):
            self._credit[entrant] += won
            self._most_credit[entrant] += most
        return credit, luck

    def totals(self) -> Totals:
        return Totals(self._seat_count, self._deals.rows[:], self._meetings.rows[:], self._scoring)

    def shares(self) -> dict[int, float]:
        """Each entrant's share of the credit that its meetings could have given it."""
        return {who: self._credit[who] / most for who, most in self._most_credit.items()}


class Sums:
    """Each different key, followed by the sums of the values that were added under it."""

    def __init__(self) -> None:
        self.rows = array("d")  # Exact up to 2**53, and unlike an integer it cannot overflow.
        self._place_of_sums: dict[bytes, int] = {}  # Bytes are no work for the collector.

    def add(self, key: Sequence[float], values: Sequence[float]) -> None:
        row, rows = array("d", key), self.rows
        first = self._place_of_sums.setdefault(row.tobytes(), len(rows) + len(row))
        if first >= len(rows):
            rows += row
            rows.extend(values)
        else:
            for place, value in enumerate(values, first):
                rows[place] += value
