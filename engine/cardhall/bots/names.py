"""The built-in bots by name. Strangers send these names, so every budget has a cap."""

import re
from math import inf
from typing import Final

from cardhall.bots.policies import greedy, random
from cardhall.bots.search import Expert, Search
from cardhall.bots.turn import IndexBot
from cardhall.engine import Game

BOTS: Final[dict[str, IndexBot]] = {
    "random": random,
    "greedy": greedy,
    "search": Search(),
    "expert": Expert(),
}
BOT_NAMES: Final = tuple(BOTS)

MOST_ITERATIONS: Final = 2000
MOST_MILLISECONDS: Final = 1000

_BUDGETED: Final = re.compile(r"search:([0-9]{1,20})(ms)?")


class UnknownBot(ValueError):
    """No built-in bot has that name, or its budget is out of range.

    >>> get_bot("search:0")
    Traceback (most recent call last):
    cardhall.bots.names.UnknownBot: search takes a budget of 1 to 2000 iterations, not 0
    """


def get_bot(name: str, game: Game | None = None) -> IndexBot:
    """A plain name, or search with a budget for each decision: "search:200", "search:50ms".

    Given a game, it raises MissingPart if the game lacks a part that the bot needs.
    """
    bot = BOTS[name] if name in BOTS else _with_budget(name)
    if game is not None and bot is greedy:
        game.require(game.heuristic, "heuristic", name)
    return bot


def bots_for(game: Game) -> list[str]:
    """The names of the built-in bots that can play this game."""
    return [name for name, bot in BOTS.items() if game.heuristic or bot is not greedy]


def stand_in_for(game: Game) -> str:
    """The bot that fills an empty seat, and moves for a player who is late or has forfeited."""
    return "greedy" if game.heuristic else "random"


def thinks(name: str) -> bool:
    """Whether the bot needs Turn.history, and takes too long to run on an event loop."""
    return isinstance(get_bot(name), Search)


def _with_budget(name: str) -> Search:
    if (budget := _BUDGETED.fullmatch(name)) is None:
        raise UnknownBot(
            f"there is no bot {name[:40]!r}; the bots are {', '.join(BOT_NAMES)}, "
            "and search with a budget, such as search:200 or search:50ms"
        )
    amount, timed = int(budget[1]), bool(budget[2])
    most, unit = (MOST_MILLISECONDS, "ms") if timed else (MOST_ITERATIONS, "iterations")
    if not 1 <= amount <= most:
        raise UnknownBot(f"search takes a budget of 1 to {most} {unit}, not {amount}")
    return Search(iterations=inf, seconds=amount / 1000) if timed else Search(iterations=amount)
