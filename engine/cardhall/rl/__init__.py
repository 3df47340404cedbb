"""PettingZoo environments for every game, and the way from a policy to a bot."""

from typing import TYPE_CHECKING

from cardhall.engine import get_game
from cardhall.rl.linear import LinearPolicy
from cardhall.rl.remote import as_bot
from cardhall.rl.spaces import Mask, Observation, Policy

if TYPE_CHECKING:
    from cardhall.rl.environment import CardGameEnv

__all__ = ["LinearPolicy", "Mask", "Observation", "Policy", "as_bot", "env"]


def env(
    game_id: str, seats: int = 2, *, render_mode: str | None = None, **options: bool | int
) -> "CardGameEnv":
    """An AEC environment. Only this needs the `rl` extra, so a trained bot runs without it."""
    try:
        from cardhall.rl.environment import CardGameEnv
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"environments need {error.name}; install Cardhall with its `rl` extra"
        ) from error
    return CardGameEnv(get_game(game_id), seats, options, render_mode)
