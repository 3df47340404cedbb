"""A bot is a function from a turn to the index of a legal move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Final

from cardhall.engine import Chance, Game, Move, View
from cardhall.engine.options import Options
from cardhall.engine.registry import game_module


@dataclass(frozen=True, slots=True)
class Turn:
    game: Game
    options: Options
    view: View
    legal_moves: Sequence[Move]
    move_number: int
    chance: Chance  # For the bot's own choices, so that a seed repeats a whole match.

    def pick(self, indexes: Sequence[int]) -> int:
        if len(indexes) == 1:
            return indexes[0]
        return indexes[self.chance.stream(f"bot move {self.move_number}").below(len(indexes))]


Bot = Callable[[Turn], int]


def random(turn: Turn) -> int:
    """Any legal move, each as likely."""
    return turn.pick(range(len(turn.legal_moves)))


def greedy(turn: Turn) -> int:
    """The move that looks best right now, by the game's own rule of thumb."""
    worth = game_module(turn.game, "greedy").worth
    worths = [worth(move, turn.view, turn.options) for move in turn.legal_moves]
    best = max(worths)
    return turn.pick([index for index, each in enumerate(worths) if each == best])


BOTS: Final[dict[str, Bot]] = {"random": random, "greedy": greedy}
