"""Which of a ladder's entrants should play each other next.

A match teaches most when it is even, and when its players have played little. Tables are drawn at
random in proportion to that, so that a bot also meets a variety of opponents.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations
from math import ceil
from random import Random
from typing import Final, NamedTuple

from cardhall.tournaments.state.ladder import LadderState

_PRIOR_MATCHES: Final = 4
_ENOUGH_AMONG_BUILT_INS: Final = 100  # Matches. Built-in bots never change, so more teach little.
_WORTH_WAITING: Final = 4  # A busy opponent is waited for if it would teach this many times more.


class Candidate(NamedTuple):
    entrant: int
    is_built_in: bool
    rating: float | None
    need: float  # In proportion to how much one more match would reduce the ratings' variance.
    repeats: bool = False  # It can have several seats at a table.


def candidates(state: LadderState, entrants: Sequence[int]) -> list[Candidate]:
    found = []
    for entrant in entrants:
        version = state.versions[state.version_of[entrant]]
        matches = version.matches + len(state.running_of[entrant]) + _PRIOR_MATCHES
        # Every rating is measured from the anchor's, so an error in that one is an error in all.
        need = (len(entrants) if entrant == 0 else 1) / matches**2
        # A margin of points tells as much in an uneven match as in an even one.
        is_rated = version.history and not state.scoring.in_points
        rating = version.history[-1].rating if is_rated else None
        is_built_in = bool(state.entrants[entrant].bot)
        repeats = is_built_in and state.scoring.together
        found.append(Candidate(entrant, is_built_in, rating, need, repeats))
    return found


def unsettled_built_ins(state: LadderState, built_in: set[int]) -> set[int]:
    """Those for whose sake a table of built-in bots alone is still worth dealing."""
    enough = max(_ENOUGH_AMONG_BUILT_INS, state.settings.ladder.provisional_matches)
    played = Counter({it: state.versions[state.version_of[it]].built_in_matches for it in built_in})
    for match in state.running.values():
        played.update({*match.entrants} if built_in.issuperset(match.entrants) else ())
    return {entrant for entrant in built_in if played[entrant] < enough}


class TableShares:
    """Keeps each outside bot to its share of the ladder's tables, and of each other bot's."""

    def __init__(
        self, state: LadderState, capacities: Mapping[int, int], field_size: int, now: int
    ) -> None:
        """`capacities` has the connected outside bots. `field_size` counts built-in ones too."""
        most = ceil(state.settings.concurrency * state.table_size / max(1, field_size))
        self._capacities = {entrant: min(it, most) for entrant, it in capacities.items()}
        self._share = (state.table_size - 1) / max(1, field_size - 1)
        self._last_met, self._now = state.last_met, now
        self._playing, self._together = Counter[int](), Counter[tuple[int, int]]()
        for match in state.running.values():
            self.seat(match.entrants if match.on_stream else ())

    def seat(self, entrants: Sequence[int]) -> None:
        self._playing.update(entrants)
        self._together.update(combinations(sorted(entrants), 2))

    def has_room(self, entrant: int) -> bool:
        return entrant not in self._capacities or self._playing[entrant] < self._capacities[entrant]

    def may_meet(self, one: int, other: int) -> bool:
        """A share of less than one table is a share of the time: a long match means a long rest."""
        if self._share >= 1 or one not in self._capacities or other not in self._capacities:
            return True
        pair = min(one, other), max(one, other)
        tables = self._share * min(self._capacities[one], self._capacities[other])
        if tables >= 1:
            return self._together[pair] + 1 <= tables
        start, end = self._last_met.get(pair, (0, 0))
        return not self._together[pair] and self._now >= start + (end - start) / tables


def draw_table(
    firsts: Sequence[Candidate],
    free: Iterable[Candidate],
    size: int,
    random: Random,
    may_meet: Callable[[int, int], bool] = lambda one, other: True,
) -> list[Candidate]:
    """By seat, around one of `firsts`. It is that one alone if too few others can join it."""
    table = [first] = random.choices(firsts, [it.need for it in firsts])
    others = list(free)
    while len(table) < size:
        last = table[-1]
        others = [it for it in others if it is not last or it.repeats]
        others = [it for it in others if may_meet(last.entrant, it.entrant)]
        if not others:
            return [first]
        table += random.choices(
            others, [_evenness(first, it) * (first.need + it.need) for it in others]
        )
    random.shuffle(table)
    return table


def has_better_opponent(
    player: Candidate, table: Sequence[Candidate], busy: Sequence[Candidate]
) -> bool:
    """Otherwise two strong bots could each keep beating built-in bots, and never meet."""
    here = max((_evenness(player, it) for it in table if it is not player), default=1)
    return any(_evenness(player, it) > _WORTH_WAITING * here for it in busy)


def _evenness(one: Candidate, other: Candidate) -> float:
    """The variance of the result, which is what a match tells about the difference in rating."""
    if one.rating is None or other.rating is None:
        return 0.25
    chance = 1 / (1 + 10 ** (abs(one.rating - other.rating) / 400))
    return chance * (1 - chance)
