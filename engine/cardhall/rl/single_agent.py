"""Any game as a Gymnasium environment: one agent, with bots in the other seats."""

from collections.abc import Mapping, Sequence
from operator import index as as_integer
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from cardhall.bots import Bot, get_bot
from cardhall.bots.local_game import LocalGame
from cardhall.engine import Chance, Game, State
from cardhall.engine.chance.secret import SEED_BYTES
from cardhall.engine.features import Features
from cardhall.engine.text import Narrator
from cardhall.rl.episode import least_reward, rewards_of
from cardhall.rl.spaces import Choice, Observation, array_of, spaces_for

Opponents = str | Bot | Sequence[str | Bot]


class SingleAgentEnv(gymnasium.Env[Observation, Any]):
    """The opponents move inside reset() and step(), so every observation is the agent's own.

    >>> from cardhall import rl
    >>> env = rl.gym_env("joker-poker", opponents="greedy")
    >>> observation, info = env.reset(seed=1)
    >>> terminated = False
    >>> while not terminated:
    ...     observation, reward, terminated, _, info = env.step(env.action_masks().argmax())
    >>> reward in (-1, 1)
    True
    """

    seat: int  # The agent's, in the current game. It exists from the first reset().

    def __init__(
        self,
        game: Game,
        seats: SupportsIndex,
        options: Mapping[str, object],
        opponents: Opponents,
        seat: SupportsIndex | None,
        skip_forced: bool,
        render_mode: str | None,
    ) -> None:
        self._seat_count = as_integer(seats)
        game.check_seats(self._seat_count)
        self._fixed_seat = None if seat is None else as_integer(seat)
        if self._fixed_seat not in (None, *range(self._seat_count)):
            raise ValueError(f"the seats are 0 to {self._seat_count - 1}, not {seat}")
        if render_mode not in (None, "ansi"):
            raise ValueError(f"the only render mode is 'ansi', not {render_mode!r}")
        self.metadata = {"render_modes": ["ansi"], "render_fps": 1}
        self.render_mode = render_mode
        self._game = game
        self._options = game.resolve_options(options)
        self._opponents = _bots_of(opponents, self._seat_count - 1, game)
        self._skip_forced = bool(skip_forced)
        self._spaces = spaces_for(game)
        self._choice = Choice(self._spaces, ())

        self.action_names = self._spaces.actions
        self.action_space = gymnasium.spaces.Discrete(len(self.action_names))
        size = self._spaces.observation_size
        self.observation_space = gymnasium.spaces.Box(-1, 1, (size,), np.float32)

    @property
    def game_state(self) -> State:
        """With every hidden card."""
        return self._table.state

    def reset(
        self, *, seed: SupportsIndex | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal a new game. A seed also fixes those of later resets. `options` is not used."""
        super().reset(seed=None if seed is None else as_integer(seed))
        while not self._deal():
            pass  # The game ended before the agent's first turn.
        return self._observe(), self._info()

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """A masked action forfeits the game, since Gymnasium expects any action to be accepted."""
        if not self._choice.is_open:
            raise gymnasium.error.ResetNeeded("no game is under way; call reset()")
        taken = as_integer(action)
        if not self._choice.allows(taken):
            refusal, self._choice = self._choice.refusal(taken), Choice(self._spaces, ())
            reward = least_reward(self._game, self._seat_count, self._options)
            return self._observe(), reward, True, False, self._info(illegal_action=refusal)
        if (index := self._choice.take(taken)) is not None:
            self._table.apply(index)
            self._play_to_agent(self._skip_forced)
        if not self.game_state.is_over:
            return self._observe(), 0.0, False, False, self._info()
        result, seat = self.game_state.result, self.seat
        info = self._info(score=result.scores[seat], rank=result.ranks[seat])
        return self._observe(), rewards_of(self._game, result)[seat], True, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are allowed now, under the name that sb3-contrib looks for."""
        return self._choice.mask().view(np.bool_)

    def render(self) -> str | None:
        """The table as the agent sees it."""
        if self.render_mode is None:
            return None
        return "\n".join(Narrator(self._game).table(self.game_state.view(self.seat)))

    def _deal(self) -> bool:
        """Whether the agent gets a turn."""
        drawn = int(self.np_random.integers(self._seat_count))
        self.seat = drawn if self._fixed_seat is None else self._fixed_seat
        from_agent: list[Bot | None] = [None, *self._opponents]
        bots = [from_agent[seat - self.seat] for seat in range(self._seat_count)]
        chance = Chance(self.np_random.bytes(SEED_BYTES))
        # A game with no choice in it still starts with one step, which brings its reward.
        for skip_forced in (self._skip_forced, False):
            self._table = LocalGame(self._game, self._options, chance, bots)
            self._play_to_agent(skip_forced)
            if not self.game_state.is_over:
                return True
        return False

    def _play_to_agent(self, skip_forced: bool) -> None:
        self._table.play_bots(skip_forced)
        self._choice = Choice(self._spaces, self.game_state.legal_moves(), self._skip_forced)

    def _observe(self) -> Observation:
        out = Features(self._spaces.observation_size)
        self._spaces.write_state(self.game_state, self.seat, self._choice.picked, out)
        return array_of(out)

    def _info(self, **more: object) -> dict[str, Any]:
        return {"action_mask": self._choice.mask(), **more}


def _bots_of(opponents: Opponents, count: int, game: Game) -> list[Bot]:
    """From the agent's left."""
    given = [opponents] * count if isinstance(opponents, str) or callable(opponents) else opponents
    if len(given) != count:
        raise ValueError(f"{count + 1} seats need {count} opponents, not {len(given)}")
    return [get_bot(each, game) if isinstance(each, str) else each for each in given]
