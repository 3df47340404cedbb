"""Information-set Monte Carlo search, for any game.

It deals the hidden cards in ways that agree with what its seat has seen, and in every such deal
plays out greedy's choice and a few rival moves. In those playouts each seat sees only its own view,
so no plan depends on knowing a hidden card.
"""

from dataclasses import dataclass
from math import inf
from time import perf_counter
from typing import Final

from cardhall.bots.contest import Contest, Rival
from cardhall.bots.direct import best_of
from cardhall.bots.playouts import Playouts
from cardhall.bots.turn import Turn
from cardhall.engine.errors import NoDealFound

DEFAULT_ITERATIONS: Final = 200

_MOST_RIVALS: Final = 5  # If there is a heuristic to choose them by.


@dataclass(frozen=True, slots=True)
class Search:
    """A bot that stops when a budget runs out or no rival is left. An iteration is one playout.

    >>> from cardhall.bots import greedy, play_game
    >>> from cardhall.engine import get_game
    >>> game = get_game("joker-poker")
    >>> play_game(game, game.resolve_options({}), 1, [Search(iterations=30), greedy]).is_over
    True
    """

    iterations: float = DEFAULT_ITERATIONS
    seconds: float = inf

    def __call__(self, turn: Turn) -> int:
        if len(turn.legal_moves) == 1:
            return 0
        deadline = perf_counter() + float(self.seconds)
        favourite, rivals = _shortlist(turn)
        if not rivals:
            return favourite

        seed = turn.chance.stream(f"bot search {turn.move_number}").below(2**32)
        try:
            playouts = Playouts(turn, seed)
        except NoDealFound:
            return favourite
        contest = Contest(favourite, rivals, float(self.iterations))
        while contest.is_open() and perf_counter() < deadline:
            contest.play_deal(playouts)
        return contest.winner()


@dataclass(frozen=True, slots=True)
class Expert(Search):
    """Search with six times the budget.

    >>> from cardhall.bots import get_bot
    >>> get_bot("expert") == Expert(iterations=1200)
    True
    """

    iterations: float = 1200


def _shortlist(turn: Turn) -> tuple[int, list[Rival]]:
    """Greedy's choice, and the moves to try against it. With no heuristic, all look alike."""
    heuristic, moves = turn.game.heuristic, turn.legal_moves
    worths = [heuristic.worth(it, turn.view, turn.options) if heuristic else 0.0 for it in moves]
    favourite = turn.pick(best_of(worths))
    if worths[favourite] == inf:
        return favourite, []
    others = sorted(set(range(len(moves))) - {favourite}, key=lambda i: (-worths[i], i))
    tried = others[:_MOST_RIVALS] if heuristic else others
    return favourite, [Rival(i, bool(worths[i] < worths[favourite])) for i in tried]
