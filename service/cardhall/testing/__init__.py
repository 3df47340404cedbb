"""Checks that a game keeps Cardhall's promises. `cardhall check-game` runs the same."""

from cardhall.testing.check import GameCheckFailed, check_game
from cardhall.testing.stacking import stacked_game

__all__ = ["GameCheckFailed", "check_game", "stacked_game"]
