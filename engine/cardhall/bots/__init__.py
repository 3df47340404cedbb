"""The built-in bots. Each sees only what a remote client of its seat would."""

from cardhall.bots.names import BOT_NAMES, BOTS, UnknownBot, get_bot, thinks
from cardhall.bots.policies import greedy, random
from cardhall.bots.search import Search
from cardhall.bots.table import play_game
from cardhall.bots.turn import Bot, Turn

__all__ = [
    "BOTS",
    "BOT_NAMES",
    "Bot",
    "Search",
    "Turn",
    "UnknownBot",
    "get_bot",
    "greedy",
    "play_game",
    "random",
    "thinks",
]
