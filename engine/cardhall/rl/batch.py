"""Many games stepped together into NumPy arrays, for self-play."""

from collections.abc import Mapping
from operator import index as as_integer
from random import Random
from typing import NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cardhall.engine import Chance, Game
from cardhall.engine.chance.secret import SEED_BYTES
from cardhall.engine.features import Features
from cardhall.rl.episode import Episode, observe_all, rewards_of, take_all
from cardhall.rl.spaces import array_of, spaces_for


class Batch(NamedTuple):
    """A row for each game of a BatchEnv. No later step changes these arrays."""

    observations: NDArray[np.float32]  # What the seat to act sees.
    action_masks: NDArray[np.int8]
    seats: NDArray[np.int64]  # The seat to act.
    rewards: NDArray[np.float32]  # A column for each seat. All 0 unless the game has just ended.
    ended: NDArray[np.bool_]  # If so, the first three are already those of the next game.


class BatchEnv:
    """Each step takes one action in every game, and deals again wherever a game ends.

    >>> from cardhall import rl
    >>> games = rl.batch_env("junipoak", games=64, seats=3)
    >>> batch = games.reset(seed=1)
    >>> batch = games.step(batch.action_masks.argmax(axis=1))
    >>> batch.observations.shape, batch.rewards.shape
    ((64, 104), (64, 3))
    """

    def __init__(
        self,
        game: Game,
        games: SupportsIndex,
        seats: SupportsIndex,
        options: Mapping[str, object],
        skip_forced: bool,
    ) -> None:
        self._game_count, self._seat_count = as_integer(games), as_integer(seats)
        if self._game_count < 1:
            raise ValueError(f"a batch needs at least 1 game, not {games}")
        game.check_seats(self._seat_count)
        self._game = game
        self._options = game.resolve_options(options)
        self._skip_forced = bool(skip_forced)
        self._spaces = spaces_for(game)
        self._seeds = Random()
        self._episodes: list[Episode] = []

        self.action_names = self._spaces.actions
        self.observation_size = self._spaces.observation_size
        self.state_size = self._spaces.state_size(self._seat_count)

    def reset(self, seed: SupportsIndex | None = None) -> Batch:
        """Deal every game afresh. A seed also fixes every later deal."""
        if seed is not None:
            self._seeds.seed(as_integer(seed))
        self._episodes = [self._deal() for _ in range(self._game_count)]
        return self._batch_after([])

    def step(self, actions: ArrayLike) -> Batch:
        """If any action is masked out, it raises IllegalMove and no game changes."""
        chosen = np.asarray(actions)
        if chosen.shape != (self._game_count,) or chosen.dtype.kind not in "iu":
            raise ValueError(
                f"step() takes {self._game_count} whole numbers, one for each game, "
                f"not {chosen.dtype} of shape {chosen.shape}"
            )
        return self._batch_after(take_all(self._started(), chosen.tolist()))

    def state(self) -> NDArray[np.float32]:
        """For a central critic, a row for each game: the seat to act, and what every seat sees."""
        out = Features(self._game_count * self.state_size)
        for episode in self._started():
            episode.observe_table(out)
        return array_of(out).reshape(self._game_count, -1)

    def _started(self) -> list[Episode]:
        if not self._episodes:
            raise RuntimeError("call reset() first")
        return self._episodes

    def _deal(self) -> Episode:
        chance = Chance(self._seeds.randbytes(SEED_BYTES))
        state = self._game.start(self._seat_count, self._options, chance)
        return Episode(self._spaces, state, self._skip_forced)

    def _batch_after(self, finished: list[int]) -> Batch:
        rows = self._game_count
        rewards, ended = np.zeros((rows, self._seat_count), np.float32), np.zeros(rows, np.bool_)
        for number in finished:
            rewards[number] = rewards_of(self._game, self._episodes[number].state.result)
            ended[number] = True
            self._episodes[number] = self._deal()
        out = Features(rows * self.observation_size)
        masks = bytearray(rows * len(self.action_names))
        seats = observe_all(self._episodes, out, masks)
        return Batch(
            array_of(out).reshape(rows, -1),
            np.frombuffer(masks, np.int8).reshape(rows, -1),
            np.array(seats, np.int64),
            rewards,
            ended,
        )
