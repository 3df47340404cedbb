"""Swiss pairing. Entrants are numbers from 0."""

from collections import Counter
from collections.abc import Sequence

from cardhall.tournaments.state.schedule import Table

Meetings = list[list[int]]  # How often each entrant has met each other.


def swiss_round(ranking: Sequence[int], seats: int, earlier: Sequence[int]) -> list[Table]:
    """`ranking` is best first, and `earlier` has the entrants of one past table after another.

    Whoever is left out has a bye.
    """
    played, met = Counter(earlier), _meetings(len(ranking), seats, earlier)
    # Those who have played most sit out, and among them the lowest placed.
    resting = sorted(ranking, key=played.__getitem__)[len(ranking) - len(ranking) % seats :]
    waiting = [entrant for entrant in ranking if entrant not in resting]
    tables = []
    while waiting:
        table = [waiting.pop(0)]
        while len(table) < seats:
            table.append(_least_met(waiting, table, met))
            waiting.remove(table[-1])
        tables.append(table)
    while _swap_away_a_repeat(tables, met):
        pass
    return [tuple(sorted(table)) for table in tables]


def _meetings(entrant_count: int, seats: int, earlier: Sequence[int]) -> Meetings:
    met = [[0] * entrant_count for _ in range(entrant_count)]
    for first in range(0, len(earlier), seats):
        table = earlier[first : first + seats]
        for entrant in table:
            row = met[entrant]
            for other in table:
                row[other] += other != entrant
    return met


def _times_met(entrant: int, table: list[int], met: Meetings) -> int:
    return sum(map(met[entrant].__getitem__, table))


def _least_met(waiting: list[int], table: list[int], met: Meetings) -> int:
    for entrant in waiting:
        if not _times_met(entrant, table, met):
            return entrant
    return min(waiting, key=lambda entrant: _times_met(entrant, table, met))


def _swap_away_a_repeat(tables: list[list[int]], met: Meetings) -> bool:
    """Filling from the top leaves the last tables no choice, so they trade with the nearest."""
    repeats = {entrant: _times_met(entrant, table, met) for table in tables for entrant in table}
    for number, table in enumerate(tables):
        if not any(map(repeats.__getitem__, table)):
            continue
        nearest = sorted(range(len(tables)), key=lambda it: abs(it - number))[1:]
        at_this_table = [sum(row) for row in zip(*(met[it] for it in table), strict=True)]
        for seat, entrant in enumerate(table):
            for there in map(tables.__getitem__, nearest if repeats[entrant] else ()):
                at_that_table = _times_met(entrant, there, met)
                for place, other in enumerate(there):
                    after = at_this_table[other] + at_that_table - 2 * met[entrant][other]
                    if after < repeats[entrant] + repeats[other]:
                        table[seat], there[place] = other, entrant
                        return True
    return False
