"""The built-in bots. Each sees only what a remote client of its seat would."""

from cardhall.bots.evaluation import Estimate, Evaluation, evaluate_moves
from cardhall.bots.names import BOT_NAMES, BOTS, UnknownBot, bots_for, get_bot, thinks
from cardhall.bots.policies import greedy, random
from cardhall.bots.remote import RemoteBot, run_remote
from cardhall.bots.search import Expert, Search
from cardhall.bots.table import play_game
from cardhall.bots.text import update_text
from cardhall.bots.turn import Bot, Turn

__all__ = [
    "BOTS",
    "BOT_NAMES",
    "Bot",
    "Estimate",
    "Evaluation",
    "Expert",
    "RemoteBot",
    "Search",
    "Turn",
    "UnknownBot",
    "bots_for",
    "evaluate_moves",
    "get_bot",
    "greedy",
    "play_game",
    "random",
    "run_remote",
    "thinks",
    "update_text",
]
