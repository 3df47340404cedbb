"""Bots that are Python functions, named as `module:function`.

A tournament accepts only those that its own process has already loaded. Only the command line
loads any, so neither a request nor a database can make a server import anything.
"""

import importlib
import operator
import re
import sys
import traceback
from collections.abc import Iterable, Mapping
from contextlib import redirect_stdout
from functools import reduce
from pathlib import Path
from typing import Final, NamedTuple

from cardhall.bots import BOT_NAMES, Bot, Turn
from cardhall.engine import Move
from cardhall.engine.moves.ranges import find

Sources = Mapping[str, Path]  # For each bot, the folder to look in before the installed packages.

_DOTTED: Final = r"[^\W\d]\w*(\.[^\W\d]\w*)*"


class _Loaded(NamedTuple):
    bot: Bot
    folder: Path


_loaded: Final[dict[str, _Loaded]] = {}  # For the whole process, as imports are.


class CannotLoad(Exception):
    """Why, in one line."""


class BotError(Exception):
    """What a bot did in place of choosing a move."""


def is_import_path(name: str) -> bool:
    is_built_in = name.partition(":")[0].lower() in BOT_NAMES
    return not is_built_in and re.fullmatch(f"{_DOTTED}:{_DOTTED}", name) is not None


def is_loaded(name: str) -> bool:
    return name in _loaded


def load(name: str, folder: Path) -> None:
    if is_loaded(name):
        return
    module, _, attributes = name.partition(":")
    folder = folder.absolute()
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        with redirect_stdout(sys.stderr):  # Standard output is for the results.
            bot = reduce(getattr, attributes.split("."), importlib.import_module(module))
    except (Exception, SystemExit) as error:
        raise CannotLoad(f"cannot import the bot {name}: {_summary(error)}") from None
    if not callable(bot):
        raise CannotLoad(f"the bot {name} must be a function, and is a {type(bot).__name__}")
    _loaded[name] = _Loaded(bot, folder)


def sources_of(names: Iterable[str]) -> Sources:
    """What a worker needs to load those of these bots that are loaded here."""
    return {name: _loaded[name].folder for name in names if is_loaded(name)}


def choose(name: str, turn: Turn) -> int | Move:
    count = len(turn.legal_moves)
    try:
        with redirect_stdout(sys.stderr):
            choice = _loaded[name].bot(turn)
    except (Exception, SystemExit) as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(place.filename).name}, line {place.lineno}"
        raise BotError(f"raised {_summary(error)} ({where})") from None
    if isinstance(choice, Move):
        if find(choice, turn.legal_moves) < 0:
            raise BotError(f"returned {choice!r:.40}, which is not a legal move")
        return choice
    if not (hasattr(choice, "__index__") and 0 <= operator.index(choice) < count):
        raise BotError(f"returned {choice!r:.40}, not the index of one of {count} legal moves")
    return operator.index(choice)


def _summary(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")[:200]
