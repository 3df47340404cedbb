"""Games of every shape, for the fault tests: seats at once, a range, and hands that face out."""

import sys
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from cardhall.engine import GAME_IDS
from cardhall.engine.registry import register_game, unregister_game
from tests.support import jump_in
from tests.support.play import SHORT

sys.path.append(str(Path(__file__).parents[2] / "examples/games"))  # For the benchmarks.
_MODULES = [jump_in, *(import_module(f"example_games.{it}") for it in ("holdem", "hanabi"))]

GAMES = [*GAME_IDS, *(it.GAME.id for it in _MODULES)]
SERVER_FLAGS = [word for it in _MODULES for word in ("--load-game", it.__file__)]


def short_options(game_id, race):
    own = {"jump-in": {"race": race}, "holdem": {"stack": 20_000, "hands": 4}, "hanabi": {}}
    return (SHORT | own)[game_id]


@contextmanager
def registered():
    for module in _MODULES:
        register_game(module.GAME)
    try:
        yield
    finally:
        for module in _MODULES:
            unregister_game(module.GAME.id)
