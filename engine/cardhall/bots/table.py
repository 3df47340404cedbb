"""Whole games between bots, in process."""

from collections.abc import Sequence

from cardhall.bots.local_game import LocalGame
from cardhall.bots.turn import Bot
from cardhall.engine import Chance, Game, State
from cardhall.engine.chance.seeds import Seed, seed_bytes
from cardhall.engine.options import Options


def play_game(game: Game, options: Options, seed: Seed, bots: Sequence[Bot]) -> State:
    """The finished game, with one bot a seat. The seed is a whole number, text or 32 bytes.

    >>> from cardhall.bots import greedy, random
    >>> from cardhall.engine import get_game
    >>> game = get_game("five-crowns-junior")
    >>> play_game(game, game.resolve_options({}), 42, [greedy, random]).result.ranks
    (1, 2)
    """
    table = LocalGame(game, options, Chance(seed_bytes(seed)), bots)
    table.play_bots(forced_moves=False)
    return table.state
