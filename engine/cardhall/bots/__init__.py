"""The built-in bots. Each sees only what a remote client of its seat would."""

from cardhall.bots.policies import BOTS, Bot, Turn, greedy, random

__all__ = ["BOTS", "Bot", "Turn", "greedy", "random"]
