"""Work for benchmarks/bots.py to time, in today's Cardhall or in the last release.

For each line that it reads, it does a slice of the work named there, and prints what it did and
the CPU time that took. So two programs can take turns, and meet the same machine.
"""

import json
import sys
from collections.abc import Callable
from functools import cache
from itertools import cycle, islice
from random import Random
from time import process_time
from typing import Any, Final

import numpy as np

from cardhall import rl
from cardhall.bots import Search, Turn, greedy, play_game
from cardhall.engine import get_game

SEATS: Final = 2
SEARCHES: Final = 60
SLICES: Final = 20
SLICE_SECONDS: Final = 0.02

Work = Callable[[], object]


def open_turns(game_id: str) -> list[Turn]:
    """Real choices, spread evenly over whole games between greedy bots."""
    game, turns = get_game(game_id), list[Turn]()

    def recording(turn: Turn) -> int:
        if len(turn.legal_moves) > 1:
            turns.append(turn)
        return greedy(turn)

    seeds = Random(1)
    while len(turns) < 7 * SEARCHES:
        play_game(game, game.resolve_options({}), seeds.randbytes(32), [recording] * SEATS)
    return turns[:: len(turns) // SEARCHES][:SEARCHES]


def _searching(game_id: str) -> Work:
    turns = cycle(open_turns(game_id))
    return lambda: [Search()(turn) for turn in islice(turns, SEARCHES // SLICES)]


def _deciding(game_id: str, name: str) -> Work:
    """Counts the real decisions of a random policy, which gets an observation at every step."""
    if name == "batch_env":
        decide = _batched(rl.batch_env(game_id, SEATS))
    elif name == "gym_env":
        decide = _one_agent(rl.gym_env(game_id, SEATS))
    elif name == "skip_forced":
        decide = _every_seat(rl.env(game_id, SEATS, skip_forced=True))
    else:
        decide = _every_seat(rl.env(game_id, SEATS))

    def work() -> int:
        decisions, end = 0, process_time() + SLICE_SECONDS
        while process_time() < end:
            decisions += decide()
        return decisions

    return work


def _every_seat(env: Any) -> Callable[[], int]:
    random = Random(1)
    env.reset(seed=1)

    def play() -> int:
        env.reset()
        decisions = 0
        while not (last := env.last())[2]:
            (allowed,) = last[0]["action_mask"].nonzero()
            decisions += len(allowed) > 1
            env.step(random.choice(allowed))
        return decisions

    return play


def _one_agent(env: Any) -> Callable[[], int]:
    random = Random(1)
    env.reset(seed=1)

    def play() -> int:
        env.reset()
        decisions, terminated = 0, False
        while not terminated:
            (allowed,) = env.action_masks().nonzero()
            decisions += len(allowed) > 1
            terminated = env.step(random.choice(allowed))[2]
        return decisions

    return play


def _batched(games: Any) -> Callable[[], int]:
    random, batch = np.random.default_rng(1), games.reset(seed=1)
    rows, width = batch.action_masks.shape

    def step() -> int:
        nonlocal batch
        allowed = np.flatnonzero(batch.action_masks.view(np.bool_))
        counts = np.bincount(allowed // width, minlength=rows)
        batch = games.step(allowed[counts.cumsum() - 1 - random.integers(counts)] % width)
        return int((counts > 1).sum())

    for _ in range(200):  # Until the games are at every stage.
        step()
    return step


@cache
def _work_for(game_id: str, name: str) -> Work:
    return _searching(game_id) if name == "search" else _deciding(game_id, name)


if __name__ == "__main__":
    for line in sys.stdin:
        work = _work_for(*line.split())
        start = process_time()
        print(json.dumps([work(), process_time() - start]), flush=True)
