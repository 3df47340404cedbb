"""The bots that answer at once."""

from cardhall.bots.direct import DirectBot, DirectGreedy, DirectRandom, best_of
from cardhall.bots.turn import Bot, Turn
from cardhall.engine import Game
from cardhall.engine.options import Options


def random(turn: Turn) -> int:
    """Any legal move, each as likely."""
    return turn.pick(range(len(turn.legal_moves)))


def greedy(turn: Turn) -> int:
    """The move that looks best right now, by the game's own rule of thumb."""
    worth = turn.game.require(turn.game.heuristic, "heuristic", "greedy").worth
    return turn.pick(best_of([worth(move, turn.view, turn.options) for move in turn.legal_moves]))


def direct_form(bot: Bot | None, game: Game, options: Options) -> DirectBot | None:
    """The same bot for a caller that holds the state, if it is one of these two."""
    if bot is greedy:
        return DirectGreedy(game.require(game.heuristic, "heuristic", "greedy"), options)
    return DirectRandom() if bot is random else None
