"""The built-in bots by name."""

from typing import Final

from cardhall.bots.policies import greedy, random
from cardhall.bots.turn import Bot

BOTS: Final[dict[str, Bot]] = {"random": random, "greedy": greedy}
BOT_NAMES: Final = tuple(BOTS)


class UnknownBot(ValueError):
    """No built-in bot has that name, or its budget is out of range."""


def get_bot(name: str) -> Bot:
    if name not in BOTS:
        raise UnknownBot(f"there is no bot {name[:40]!r}; the bots are {', '.join(BOT_NAMES)}")
    return BOTS[name]


def thinks(name: str) -> bool:
    """Whether the bot needs Turn.history, and takes too long to run on an event loop."""
    return get_bot(name) not in (random, greedy)
