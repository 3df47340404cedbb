"""`random` and `greedy` for a caller that holds the state, which saves building a view and a Turn.

They choose just as they do from a Turn, and read no more of the state than the seat's view shows.
"""

from mypy_extensions import mypyc_attr

from cardhall.engine.chance.secret import Chance
from cardhall.engine.options import Options
from cardhall.engine.parts import Heuristic
from cardhall.engine.states.state import State


def draw_below(count: int, chance: Chance, move_number: int) -> int:
    """The one random number that a bot's move gets from its match's seed."""
    return chance.stream(f"bot move {move_number}").below(count) if count > 1 else 0


@mypyc_attr(serializable=True)
class DirectBot:
    def choose(self, state: State, chance: Chance) -> int:
        raise NotImplementedError

    def play(self, state: State, chance: Chance) -> None:
        state.apply_unchecked(state.legal_moves()[self.choose(state, chance)])


class DirectRandom(DirectBot):
    def choose(self, state: State, chance: Chance) -> int:
        return draw_below(len(state.legal_moves()), chance, state.move_number)


class DirectGreedy(DirectBot):
    """It uses the heuristic's functions of a state where the game has them, and else its views."""

    def __init__(self, heuristic: Heuristic, options: Options) -> None:
        self._options = options
        self._worth = heuristic.worth
        self._worths_in = heuristic.worths_in
        self._plain_move_in = heuristic.plain_move_in
        self._first_best_in = heuristic.first_best_in or heuristic.plain_move_in

    def choose(self, state: State, chance: Chance) -> int:
        if len(state.legal_moves()) == 1:
            return 0
        best = self._best_in(state)
        return best[draw_below(len(best), chance, state.move_number)]

    def play(self, state: State, chance: Chance) -> None:
        move = None if self._plain_move_in is None else self._plain_move_in(state)
        if move is None:
            move = state.legal_moves()[self.choose(state, chance)]
        state.apply_unchecked(move)

    def play_first_best(self, state: State) -> None:
        """For playouts, where breaking a tie at random would only add noise."""
        move = None if self._first_best_in is None else self._first_best_in(state)
        if move is None:
            legal = state.legal_moves()
            move = legal[self._best_in(state)[0] if len(legal) > 1 else 0]
        state.apply_unchecked(move)

    def _best_in(self, state: State) -> list[int]:
        if self._worths_in is not None:
            return best_of(self._worths_in(state))
        view = state.view(state.turn)
        return best_of([self._worth(move, view, self._options) for move in state.legal_moves()])


def best_of(worths: list[float]) -> list[int]:
    """The indexes of all that are highest."""
    best: list[int] = []
    highest = 0.0
    for index, worth in enumerate(worths):
        if not best or worth > highest:
            best, highest = [index], worth
        elif worth == highest:
            best.append(index)
    return best
