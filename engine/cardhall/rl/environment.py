"""Any game as a PettingZoo AEC environment."""

from collections.abc import Mapping
from random import Random
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from cardhall.engine import Chance, Game, Result, State
from cardhall.engine.chance.secret import SEED_BYTES
from cardhall.engine.features import Features
from cardhall.engine.text import Narrator
from cardhall.engine.values import whole_number
from cardhall.rl.episode import Episode, rewards_of
from cardhall.rl.spaces import array_of, spaces_for


class CardGameEnv(AECEnv[str, dict[str, Any], Any]):
    """An agent for each seat, taking turns.

    >>> from cardhall import rl
    >>> env = rl.env("joker-poker", seats=3)
    >>> env.reset(seed=1)
    >>> for agent in env.agent_iter():
    ...     seen, reward, terminated, truncated, info = env.last()
    ...     env.step(None if terminated else seen["action_mask"].argmax())
    >>> env.game_state.is_over
    True
    """

    def __init__(
        self,
        game: Game,
        seats: SupportsIndex,
        options: Mapping[str, object],
        render_mode: str | None = None,
        skip_forced: bool = False,
    ) -> None:
        game.check_seats(seats)
        name = f"{game.id.replace('-', '_')}_v{game.rules_version}"
        self.metadata = {"name": name, "render_modes": ["ansi"], "is_parallelizable": False}
        if render_mode not in (None, "ansi"):
            raise ValueError(f"the only render mode is 'ansi', not {render_mode!r}")
        self.render_mode = render_mode
        self._game = game
        self._options = game.resolve_options(options)
        self._skip_forced = bool(skip_forced)
        self._seeds = Random()
        self._spaces = spaces_for(game)

        self.action_names = self._spaces.actions
        self.possible_agents = [f"seat_{seat}" for seat in range(seats)]
        action_count, size = len(self.action_names), self._spaces.observation_size
        self.action_spaces = {
            agent: spaces.Discrete(action_count) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-1, 1, (size,), np.float32),
                action_mask=spaces.Box(0, 1, (action_count,), np.int8),
            )
            for agent in self.possible_agents
        }
        state_size = self._spaces.state_size(len(self.possible_agents))
        self.state_space = spaces.Box(-1, 1, (state_size,), np.float32)

    @property
    def game_state(self) -> State:
        """With every hidden card. It exists from the first reset()."""
        return self._episode.state

    @game_state.setter
    def game_state(self, state: State) -> None:
        self._episode.state = state

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: SupportsIndex | None = None, options: dict[str, Any] | None = None
    ) -> None:
        """Deal a new game. A seed also fixes those of later resets. `options` is not used."""
        if seed is not None:
            self._seeds.seed(int(seed))
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        chance = Chance(self._seeds.randbytes(SEED_BYTES))
        state = self._game.start(len(self.agents), self._options, chance)
        self._episode = Episode(self._spaces, state, self._skip_forced)
        self.agent_selection = self.possible_agents[self.game_state.turn]

    def observe(self, agent: str) -> dict[str, Any]:
        seat, episode = self.possible_agents.index(agent), self._episode
        out = Features(self._spaces.observation_size)
        episode.observe(seat, out)
        # Another seat's legal moves are as secret as its hand.
        is_to_act = seat == episode.state.seat_to_act
        mask = episode.choice.mask() if is_to_act else np.zeros(len(self.action_names), np.int8)
        return {"observation": array_of(out), "action_mask": mask}

    def state(self) -> NDArray[np.float32]:
        """For a central critic: which seat is to act, and then what each seat observes."""
        out = Features(self.state_space.shape[0])
        self._episode.observe_table(out)
        return array_of(out)

    def step(self, action: SupportsIndex | None) -> None:
        state = self._episode.state
        if state.is_over:
            self._was_dead_step(action)
        elif action is None:
            raise ValueError("None is the action only of a seat whose game is over")
        else:
            self._episode.take(whole_number(action, "an action"))
            self.agent_selection = self.possible_agents[state.turn]
            if state.is_over:
                self._reward(state.result)

    def render(self) -> str | None:
        """The table as the seat to act sees it."""
        if self.render_mode is None:
            return None
        view = self.game_state.view(self.game_state.seat_to_act)
        return "\n".join(Narrator(self._game).table(view))

    def close(self) -> None:
        """There is nothing to release."""

    def _reward(self, result: Result) -> None:
        for seat, reward in enumerate(rewards_of(self._game, result)):
            agent = self.possible_agents[seat]
            self.rewards[agent] = reward
            self.terminations[agent] = True
            self.infos[agent] = {"score": result.scores[seat], "rank": result.ranks[seat]}
        self._accumulate_rewards()
