"""Any game as a PettingZoo AEC environment."""

from collections.abc import Mapping
from random import Random
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from cardhall.engine import Chance, Game, Result, State
from cardhall.engine.chance import SEED_BYTES
from cardhall.engine.text import Narrator
from cardhall.rl.spaces import Choice, spaces_for


class CardGameEnv(AECEnv[str, dict[str, Any], Any]):
    game_state: State  # With every hidden card. It exists from the first reset().

    def __init__(
        self, game: Game, seats: int, options: Mapping[str, object], render_mode: str | None = None
    ) -> None:
        game.check_seats(seats)
        name = f"{game.id.replace('-', '_')}_v{game.rules_version}"
        self.metadata = {"name": name, "render_modes": ["ansi"], "is_parallelizable": False}
        if render_mode not in (None, "ansi"):
            raise ValueError(f"the only render mode is 'ansi', not {render_mode!r}")
        self.render_mode = render_mode
        self._game = game
        self._options = game.resolve_options(options)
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

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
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
        self.game_state = self._game.start(len(self.agents), self._options, chance)
        self._offer_moves()

    def observe(self, agent: str) -> dict[str, Any]:
        seat, state = self.possible_agents.index(agent), self.game_state
        # Another seat's picks and choices are as secret as its hand.
        choice = self._choice if seat == state.seat_to_act else Choice(self._spaces, ())
        observation = self._spaces.observe(state.view(seat), seat, choice.picked)
        return {"observation": observation, "action_mask": choice.mask()}

    def step(self, action: int | None) -> None:
        state = self.game_state
        if state.is_over:
            self._was_dead_step(action)
        elif action is None:
            raise ValueError("None is the action only of a seat whose game is over")
        elif (index := self._choice.take(action)) is not None:
            state.apply(state.legal_moves()[index])
            self._offer_moves()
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

    def _offer_moves(self) -> None:
        self._choice = Choice(self._spaces, self.game_state.legal_moves())
        self.agent_selection = self.possible_agents[self.game_state.turn]

    def _reward(self, result: Result) -> None:
        for agent, score, rank in zip(self.agents, result.scores, result.ranks, strict=True):
            wins_less_losses = sum([(rank < other) - (rank > other) for other in result.ranks])
            self.rewards[agent] = wins_less_losses / (len(self.agents) - 1)
            self.terminations[agent] = True
            self.infos[agent] = {"score": score, "rank": rank}
        self._accumulate_rewards()
