"""Training environments for every game, and the way from a policy to a bot.

>>> from cardhall import rl
>>> env = rl.env("junipoak", seats=2, skip_forced=True)
>>> env.reset(seed=1)
>>> bool(env.last()[0]["action_mask"].sum() > 1)
True
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, SupportsIndex

from cardhall.bots.names import stand_in_for
from cardhall.engine import get_game
from cardhall.rl.batch import Batch, BatchEnv
from cardhall.rl.linear import LinearPolicy
from cardhall.rl.remote import as_bot, as_opponent
from cardhall.rl.spaces import Mask, Observation, Policy

if TYPE_CHECKING:
    from cardhall.rl.environment import CardGameEnv
    from cardhall.rl.single_agent import Opponents, SingleAgentEnv

__all__ = [
    "Batch",
    "BatchEnv",
    "LinearPolicy",
    "Mask",
    "Observation",
    "Policy",
    "as_bot",
    "as_opponent",
    "batch_env",
    "env",
    "gym_env",
]


def env(
    game_id: str,
    seats: SupportsIndex = 2,
    *,
    render_mode: str | None = None,
    skip_forced: bool = False,
    **options: object,
) -> "CardGameEnv":
    """A PettingZoo AEC environment, with an agent in every seat. It needs the `rl` extra."""
    with _needing_the_extra():
        from cardhall.rl.environment import CardGameEnv
    return CardGameEnv(get_game(game_id), seats, options, render_mode, skip_forced)


def gym_env(
    game_id: str,
    seats: SupportsIndex = 2,
    *,
    opponents: "Opponents | None" = None,
    seat: SupportsIndex | None = None,
    render_mode: str | None = None,
    skip_forced: bool = True,
    **options: object,
) -> "SingleAgentEnv":
    """A Gymnasium environment for one agent against bots. It needs the `rl` extra.

    `opponents` is a bot or a built-in bot's name, or one for each other seat. By default they are
    greedy, or random in a game with no heuristic. With no `seat`, each game draws the agent's.
    """
    with _needing_the_extra():
        from cardhall.rl.single_agent import SingleAgentEnv
    game = get_game(game_id)
    opponents = stand_in_for(game) if opponents is None else opponents
    return SingleAgentEnv(game, seats, options, opponents, seat, skip_forced, render_mode)


def batch_env(
    game_id: str,
    seats: SupportsIndex = 2,
    *,
    games: SupportsIndex = 256,
    skip_forced: bool = True,
    **options: object,
) -> BatchEnv:
    """So many games stepped together, for self-play. It needs only NumPy."""
    return BatchEnv(get_game(game_id), games, seats, options, skip_forced)


@contextmanager
def _needing_the_extra() -> Iterator[None]:
    """Imports wait until here, so that a trained bot runs without the extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"environments need {error.name}; install Cardhall with its `rl` extra"
        ) from error
