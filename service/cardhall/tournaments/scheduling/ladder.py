"""Which of a ladder's entrants should play each other next.

A match teaches most when it is even, and when its players have played little. Tables are drawn at
random in proportion to that, so that a bot also meets a variety of opponents.
"""

from collections.abc import Sequence
from random import Random
from typing import Final, NamedTuple

from cardhall.tournaments.state.ladder import LadderState

_PRIOR_MATCHES: Final = 4
_WORTH_WAITING: Final = 4  # A busy opponent is waited for if it would teach this many times more.


class Candidate(NamedTuple):
    entrant: int
    is_built_in: bool
    rating: float | None
    need: float  # In proportion to how much one more match would reduce the ratings' variance.


def candidates(state: LadderState, entrants: Sequence[int]) -> list[Candidate]:
    found = []
    for entrant in entrants:
        version = state.versions[state.version_of[entrant]]
        matches = version.matches + len(state.running_of[entrant]) + _PRIOR_MATCHES
        # Every rating is measured from the anchor's, so an error in that one is an error in all.
        need = (len(entrants) if entrant == 0 else 1) / matches**2
        rating = version.history[-1].rating if version.history else None
        found.append(Candidate(entrant, bool(state.entrants[entrant].bot), rating, need))
    return found


def draw_table(
    free: Sequence[Candidate], size: int, needs_outside_bot: bool, random: Random
) -> list[Candidate]:
    """By seat. Empty if there is no such table."""
    firsts = [it for it in free if not (needs_outside_bot and it.is_built_in)]
    if len(free) < size or not firsts:
        return []
    table = [first] = random.choices(firsts, [it.need for it in firsts])
    others = [it for it in free if it is not first]
    worths = [_evenness(first, it) * (first.need + it.need) for it in others]
    while len(table) < size:
        [chosen] = random.choices(range(len(others)), worths)
        table.append(others.pop(chosen))
        del worths[chosen]
    random.shuffle(table)
    return table


def has_better_opponent(
    player: Candidate, table: Sequence[Candidate], busy: Sequence[Candidate]
) -> bool:
    """Otherwise two strong bots could each keep beating built-in bots, and never meet."""
    here = max(_evenness(player, it) for it in table if it is not player)
    return any(_evenness(player, it) > _WORTH_WAITING * here for it in busy)


def _evenness(one: Candidate, other: Candidate) -> float:
    """The variance of the result, which is what a match tells about the difference in rating."""
    if one.rating is None or other.rating is None:
        return 0.25
    chance = 1 / (1 + 10 ** (abs(one.rating - other.rating) / 400))
    return chance * (1 - chance)
