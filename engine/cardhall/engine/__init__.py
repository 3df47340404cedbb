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
from cardhall.engine.chance.quick import QuickChance
from cardhall.engine.chance.secret import Chance
from cardhall.engine.errors import (
    BadGame,
    BadOption,
    EngineError,
    IllegalMove,
    MalformedMove,
    MissingPart,
    UnknownGame,
)
from cardhall.engine.events import Announcement, CardsMoved, Event, PrivateEvent
from cardhall.engine.game import Game
from cardhall.engine.model import Result, View
from cardhall.engine.moves.notation import Move, MoveForm, Notation, Takes
from cardhall.engine.options import Option, Options
from cardhall.engine.parts import Encoding, Heuristic, Luck, Outlook, Points, Rounds, Text, first_of
from cardhall.engine.registry import (
    GAME_IDS,
    all_games,
    game_ids,
    get_game,
    load_games,
    new_game,
    register_game,
)
from cardhall.engine.states.state import State
from cardhall.engine.states.table_state import TableState
from cardhall.engine.style import Style

# Whether mypyc's build of the engine is the one loaded.
COMPILED: Final = not isinstance(State.apply, FunctionType)

__all__ = [
    "COMPILED",
    "GAME_IDS",
    "Announcement",
    "BadGame",
    "BadOption",
    "Card",
    "CardsMoved",
    "Chance",
    "Encoding",
    "EngineError",
    "Event",
    "Game",
    "Heuristic",
    "IllegalMove",
    "Luck",
    "MalformedMove",
    "MissingPart",
    "Move",
    "MoveForm",
    "Notation",
    "Option",
    "Options",
    "Outlook",
    "Pile",
    "Place",
    "Points",
    "PrivateEvent",
    "QuickChance",
    "Result",
    "Rounds",
    "State",
    "Style",
    "TableState",
    "Takes",
    "Text",
    "UnknownGame",
    "View",
    "Zone",
    "all_games",
    "first_of",
    "game_ids",
    "get_game",
    "load_games",
    "new_game",
    "register_game",
]
