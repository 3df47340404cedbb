"""Standings for a game whose heuristic has none, so that a playout can stop after one round."""

from functools import lru_cache
from typing import Final

from cardhall.engine import Game, Options
from cardhall.engine.chance.quick import QuickChance
from cardhall.engine.states.state import ranks_by

_GAMES_WATCHED: Final = 4
_LONGEST_GAME: Final = 5000


@lru_cache(maxsize=64)
def worth_of_a_point(game: Game, options: Options, seats: int) -> int:
    """1 or -1 if, in some random games, the total of the rounds' scores decides. Otherwise 0."""
    signs = {1, -1}
    for number in range(_GAMES_WATCHED):
        chance = QuickChance(number)
        state, choices = game.start(seats, options, chance), chance.stream("moves")
        while (legal := state.legal_moves()) and state.move_number < _LONGEST_GAME:
            state.apply(legal[choices.below(len(legal))])
        totals = [sum(column) for column in zip(*state.score_sheet, strict=True)]
        if state.is_over:
            ranks = state.result.ranks
            signs = {it for it in signs if ranks_by([-it * total for total in totals]) == ranks}
    return signs.pop() if len(signs) == 1 else 0
