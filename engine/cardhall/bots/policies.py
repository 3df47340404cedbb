"""The bots that answer at once."""

from cardhall.bots.turn import Turn
from cardhall.engine.registry import game_module


def random(turn: Turn) -> int:
    """Any legal move, each as likely."""
    return turn.pick(range(len(turn.legal_moves)))


def greedy(turn: Turn) -> int:
    """The move that looks best right now, by the game's own rule of thumb."""
    worth = game_module(turn.game, "greedy").worth
    worths = [worth(move, turn.view, turn.options) for move in turn.legal_moves]
    best = max(worths)
    return turn.pick([index for index, each in enumerate(worths) if each == best])
