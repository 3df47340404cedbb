"""Who sits at a table with whom. Entrants are numbers from 0."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, permutations

Table = tuple[int, ...]


def round_robin(entrant_count: int, seats: int) -> list[Table]:
    return list(combinations(range(entrant_count), seats))


def gauntlet(entrant_count: int, seats: int, challengers: int) -> list[Table]:
    fields = list(combinations(range(challengers, entrant_count), seats - 1))
    return [(challenger, *field) for challenger in range(challengers) for field in fields]


def swiss_round(ranking: Sequence[int], seats: int, earlier: Iterable[Table]) -> list[Table]:
    """`ranking` is best first. Whoever is left out has a bye."""
    played, met = Counter[int](), Counter[tuple[int, ...]]()
    for table in earlier:
        played.update(table)
        met.update(permutations(table, 2))
    # Those who have played most sit out, and among them the lowest placed.
    resting = sorted(ranking, key=played.__getitem__)[len(ranking) - len(ranking) % seats :]
    waiting = [entrant for entrant in ranking if entrant not in resting]
    tables = []
    while waiting:
        company = [waiting.pop(0)]
        while len(company) < seats:
            company.append(min(waiting, key=lambda it: sum(met[it, each] for each in company)))
            waiting.remove(company[-1])
        tables.append(company)
    while _swap_away_a_repeat(tables, met):
        pass
    return [tuple(sorted(company)) for company in tables]


def _swap_away_a_repeat(tables: list[list[int]], met: Counter[tuple[int, ...]]) -> bool:
    """Filling from the top leaves the last tables no choice, so they trade with the nearest."""

    def repeats(entrant: int, table: list[int], seat: int) -> int:
        return sum(met[entrant, other] for other in table if other != table[seat])

    for number, table in enumerate(tables):
        for seat, entrant in enumerate(table):
            if not (now := repeats(entrant, table, seat)):
                continue
            for index in sorted(range(len(tables)), key=lambda it: abs(it - number))[1:]:
                there = tables[index]
                for place, other in enumerate(there):
                    after = repeats(other, table, seat) + repeats(entrant, there, place)
                    if after < now + repeats(other, there, place):
                        table[seat], there[place] = other, entrant
                        return True
    return False
