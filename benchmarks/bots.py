"""Search, training environments and tournaments of built-in bots, at two seats and by CPU time."""

import tempfile
from collections.abc import Callable
from itertools import count, cycle
from random import Random
from typing import Any, Final
from unittest.mock import Mock, patch

import numpy as np
import pyspiel

from benchmarks.commands import CARDHALL, cpu_seconds_of
from benchmarks.engine import peer_step
from benchmarks.rates import Work, rates, timed
from cardhall import rl
from cardhall.bots import Search, Turn, greedy, play_game, random
from cardhall.bots.playouts import Playouts
from cardhall.engine import GAME_IDS, get_game

SEATS: Final = 2
SEARCHES: Final = 60
DEALS: Final = 1000
FEW_DEALS: Final = 20  # Enough to start every worker.

Rows = dict[str, tuple[float, float]]


def measure() -> Rows:
    rows: Rows = {}
    for measure_game in (playouts, decisions, matches):
        for game_id in GAME_IDS:
            rows |= measure_game(game_id)
    return rows


def playouts(game_id: str) -> Rows:
    """Against OpenSpiel's random rollouts of crazy eights, which run in C++."""
    ours, theirs = rates(_searching(game_id), _peer_rollouts())
    return {f"playouts, {game_id}": (ours, theirs)}


def decisions(game_id: str) -> Rows:
    """A random policy's real choices, against RLCard's steps."""
    envs = {
        "batch_env": _batched(rl.batch_env(game_id, SEATS)),
        "skip_forced": _every_seat(rl.env(game_id, SEATS, skip_forced=True)),
        "gym_env": _one_agent(rl.gym_env(game_id, SEATS)),
    }
    *ours, theirs = rates(*map(timed, envs.values()), peer_step())
    return {
        f"decisions by {env}, {game_id}": (rate, theirs)
        for env, rate in zip(envs, ours, strict=True)
    }


def matches(game_id: str) -> Rows:
    """A tournament less its start-up, against the same games with no log, store or luck."""
    game, seeds = get_game(game_id), count()
    options = game.resolve_options({})
    (bare,) = rates(timed(lambda: play_game(game, options, next(seeds), [greedy, random]).is_over))
    seconds = _tournament(game_id, DEALS) - _tournament(game_id, FEW_DEALS)
    return {f"matches, {game_id}": (SEATS * (DEALS - FEW_DEALS) / seconds, bare)}


def _tournament(game_id: str, deals: int) -> float:
    flags = f"--game={game_id}", "--bots=greedy,random", f"--deals={deals}", "--seed=bench"
    with tempfile.TemporaryDirectory() as folder:
        return cpu_seconds_of(CARDHALL, "tournament", *flags, f"--db={folder}/bench.db")


def _searching(game_id: str) -> Work:
    """A search repeats from its turn, so its playouts are counted beforehand."""
    turns = cycle([(turn, _playouts_in(turn)) for turn in _open_turns(game_id)])

    def search() -> int:
        turn, made = next(turns)
        Search()(turn)
        return made

    return timed(search)


def _playouts_in(turn: Turn) -> int:
    spies: list[Mock] = []

    def spied(*arguments: Any) -> Mock:
        spies.append(Mock(wraps=Playouts(*arguments)))
        return spies[-1]

    with patch("cardhall.bots.search.Playouts", spied):
        Search()(turn)
    return sum(spy.lead_after.call_count for spy in spies)


def _open_turns(game_id: str) -> list[Turn]:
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


def _peer_rollouts() -> Work:
    game = pyspiel.load_game("crazy_eights", {"players": SEATS})
    state, rng = game.new_initial_state(), Random(1)
    while state.is_chance_node():
        state.apply_action(rng.choice(state.legal_actions()))
    bots, seeds = [pyspiel.make_uniform_random_bot(seat, 1) for seat in range(SEATS)], count()

    def roll_out() -> int:
        pyspiel.evaluate_bots(state.clone(), bots, next(seeds))
        return 1

    return timed(roll_out)


def _every_seat(env: Any) -> Callable[[], int]:
    rng = Random(1)
    env.reset(seed=1)

    def play() -> int:
        env.reset()
        decisions = 0
        while not (last := env.last())[2]:
            (allowed,) = last[0]["action_mask"].nonzero()
            decisions += len(allowed) > 1
            env.step(rng.choice(allowed))
        return decisions

    return play


def _one_agent(env: Any) -> Callable[[], int]:
    rng = Random(1)
    env.reset(seed=1)

    def play() -> int:
        env.reset()
        decisions, terminated = 0, False
        while not terminated:
            (allowed,) = env.action_masks().nonzero()
            decisions += len(allowed) > 1
            terminated = env.step(rng.choice(allowed))[2]
        return decisions

    return play


def _batched(games: Any) -> Callable[[], int]:
    rng, batch = np.random.default_rng(1), games.reset(seed=1)
    rows, width = batch.action_masks.shape

    def step() -> int:
        nonlocal batch
        allowed = np.flatnonzero(batch.action_masks.view(np.bool_))
        counts = np.bincount(allowed // width, minlength=rows)
        batch = games.step(allowed[counts.cumsum() - 1 - rng.integers(counts)] % width)
        return int((counts > 1).sum())

    for _ in range(200):  # Until the games are at every stage.
        step()
    return step
