"""The rules of every game, as a library that needs no server.

>>> from cardhall.engine import new_game
>>> state = new_game("joker-poker", seats=3, seed="demo", ace_high=True)
>>> while not state.is_over:
...     state.apply(state.legal_moves()[0])
>>> min(state.result.scores)
0
"""

from types import FunctionType
from typing import Final

from cardhall.engine.cards import Card, Pile, Place, Zone
from cardhall.engine.chance import Chance
from cardhall.engine.errors import BadOption, EngineError, IllegalMove, MalformedMove, UnknownGame
from cardhall.engine.events import CardsMoved, Event
from cardhall.engine.game import Game
from cardhall.engine.model import Result, View
from cardhall.engine.moves import Move
from cardhall.engine.options import Option
from cardhall.engine.quick_chance import QuickChance
from cardhall.engine.registry import GAME_IDS, all_games, get_game, new_game
from cardhall.engine.state import State

# Whether mypyc's build of the engine is the one loaded.
COMPILED: Final = not isinstance(State.apply, FunctionType)

__all__ = [
    "COMPILED",
    "GAME_IDS",
    "BadOption",
    "Card",
    "CardsMoved",
    "Chance",
    "EngineError",
    "Event",
    "Game",
    "IllegalMove",
    "MalformedMove",
    "Move",
    "Option",
    "Pile",
    "Place",
    "QuickChance",
    "Result",
    "State",
    "UnknownGame",
    "View",
    "Zone",
    "all_games",
    "get_game",
    "new_game",
]
