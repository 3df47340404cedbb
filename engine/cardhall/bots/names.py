"""The built-in bots by name. Strangers send these names, so every budget has a cap."""

import re
from math import inf
from typing import Final

from cardhall.bots.policies import greedy, random
from cardhall.bots.search import Search
from cardhall.bots.turn import Bot

BOTS: Final[dict[str, Bot]] = {"random": random, "greedy": greedy, "search": Search()}
BOT_NAMES: Final = tuple(BOTS)

MOST_ITERATIONS: Final = 2000
MOST_MILLISECONDS: Final = 1000

_BUDGETED: Final = re.compile(r"search:([0-9]{1,20})(ms)?")


class UnknownBot(ValueError):
    """No built-in bot has that name, or its budget is out of range."""


def get_bot(name: str) -> Bot:
    """A plain name, or search with a budget for each decision: "search:200", "search:50ms"."""
    if name in BOTS:
        return BOTS[name]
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


def thinks(name: str) -> bool:
    """Whether the bot needs Turn.history, and takes too long to run on an event loop."""
    return isinstance(get_bot(name), Search)
