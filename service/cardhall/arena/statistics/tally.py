"""Results, boiled down to whole numbers so that their order cannot matter."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import Literal, NamedTuple

Ranks = Mapping[int, int]  # One match: each entrant's rank, where lower is better.
Verdict = Literal["wins", "draws", "losses"]


class DealScore(NamedTuple):
    """In each match, an entrant gets 2 points for each that it beats and 1 for each tie."""

    entrants: tuple[int, ...]
    points: tuple[int, ...]
    matches: int


@dataclass
class Tally:
    deals: Counter[DealScore] = field(default_factory=Counter)
    meetings: Counter[tuple[int, int, Verdict]] = field(default_factory=Counter)

    def add(self, matches: Sequence[Ranks]) -> DealScore:
        """Count the matches of one deal."""
        points = dict.fromkeys(sorted(matches[0]), 0)
        for ranks in matches:
            for one, other in permutations(ranks, 2):
                won, lost = ranks[one] < ranks[other], ranks[one] > ranks[other]
                points[one] += 1 + won - lost
                self.meetings[one, other, "wins" if won else "losses" if lost else "draws"] += 1
        score = DealScore(tuple(points), tuple(points.values()), len(matches))
        self.deals[score] += 1
        return score

    def copy(self) -> "Tally":
        return Tally(self.deals.copy(), self.meetings.copy())

    def shares(self) -> dict[int, float]:
        """Each entrant's share of the points in its meetings."""
        points, most = Counter[int](), Counter[int]()
        for (entrant, _, verdict), count in self.meetings.items():
            points[entrant] += count * {"wins": 2, "draws": 1, "losses": 0}[verdict]
            most[entrant] += count * 2
        return {entrant: points[entrant] / most[entrant] for entrant in most}
