"""Moves: how a game writes them, and the ways to list many at once."""

from cardhall.engine.moves.families import moves_of_any
from cardhall.engine.moves.notation import MovesOfCards

__all__ = ["MovesOfCards", "moves_of_any"]
