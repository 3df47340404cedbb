"""The engine against OpenSpiel and RLCard, in uniform random play, by CPU time.

The games differ: the peers play crazy eights and UNO. Deals are timed, but are not moves.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from random import Random
from time import thread_time
from typing import Any, Final

import pyspiel
import rlcard

from benchmarks.rates import Work, rates, timed
from cardhall import rl
from cardhall.engine import Chance, Game, QuickChance, State, all_games
from cardhall.engine.chance.secret import SEED_BYTES
from cardhall.engine.simulation import simulate

SEATS: Final = 4
POSITIONS: Final = 200  # To clone, drawn from whole games.

_TERMINAL: Final = int(pyspiel.PlayerId.TERMINAL)


def measure() -> dict[str, tuple[float, float]]:
    """One run of each row, as (ours, the peer's): so many a second, or a clone's microseconds."""
    kinds: dict[str, tuple[Callable[[Game], Work], Work]] = {
        "simulate": (_simulate, _peer_simulate()),
        "loop, quick chance,": (partial(_loop, QuickChance), _peer_loop()),
        "loop, secret chance,": (partial(_loop, Chance), _peer_loop()),
        "clone": (clones, peer_clones("crazy_eights")),
        "step": (_step, peer_step()),
    }
    rows = {}
    for kind, (make, peer) in kinds.items():
        for game in all_games():
            ours, theirs = rates(make(game), peer)
            rows[f"{kind} {game.id}"] = (
                (1e6 / ours, 1e6 / theirs) if kind == "clone" else (ours, theirs)
            )
    return rows


def _cloning(positions: Sequence[Any]) -> Work:
    def clone_all() -> int:
        for state in positions:
            state.clone()
        return len(positions)

    return timed(clone_all)


# Cardhall.


def _simulate(game: Game) -> Work:
    play = partial(simulate, game, SEATS, game.resolve_options({}), b"bench")
    batches = (range(first, first + 20) for first in count(step=20))
    return timed(lambda: play(next(batches)).moves, times=1)


def _dealer(chance: type[Chance], game: Game, rng: Random) -> Callable[[], State]:
    options = game.resolve_options({})
    return lambda: game.start(SEATS, options, chance(rng.randbytes(SEED_BYTES)))


def _loop(chance: type[Chance], game: Game) -> Work:
    rng = Random(1)
    deal = _dealer(chance, game, rng)

    def play() -> int:
        state = deal()
        while not state.is_over:
            state.apply(rng.choice(state.legal_moves()))
        return state.move_number

    return timed(play)


def clones(game: Game) -> Work:
    rng, positions = Random(1), []
    deal = _dealer(Chance, game, rng)
    for _ in range(10):
        state = deal()
        while not state.is_over:
            positions.append(state.clone())
            state.apply(rng.choice(state.legal_moves()))
    return _cloning(rng.sample(positions, POSITIONS))


def _step(game: Game) -> Work:
    env: Any = rl.env(game.id, SEATS)
    rng = Random(1)
    env.reset(seed=1)

    def play() -> int:
        env.reset()
        steps = 0
        while True:
            seen, _, terminated, _, _ = env.last()
            if terminated:
                return steps
            env.step(rng.choice(seen["action_mask"].nonzero()[0]))
            steps += 1

    return timed(play)


# The peers, with their default options.


def _peer_simulate() -> Work:
    """Whole games inside C++. Counting the moves afterwards is not timed."""
    game = pyspiel.load_game("crazy_eights")
    bots = [pyspiel.make_uniform_random_bot(seat, seat + 1) for seat in range(game.num_players())]
    seeds = count()

    def work() -> tuple[int, float]:
        start = thread_time()
        states = [game.new_initial_state() for _ in range(20)]
        for state in states:
            pyspiel.evaluate_bots(state, bots, next(seeds))
        spent = thread_time() - start
        return sum(step.player >= 0 for state in states for step in state.full_history()), spent

    return work


def _peer_loop() -> Work:
    game, rng = pyspiel.load_game("crazy_eights"), Random(1)

    def play() -> int:
        state, moves = game.new_initial_state(), 0
        while (player := state.current_player()) != _TERMINAL:
            if player >= 0:
                moves += 1
            state.apply_action(rng.choice(state.legal_actions()))  # Its chance is uniform too.
        return moves

    return timed(play)


def peer_clones(name: str) -> Work:
    game, rng, positions = pyspiel.load_game(name), Random(1), []
    for _ in range(10):
        state = game.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                positions.append(state.clone())
            state.apply_action(rng.choice(state.legal_actions()))
    return _cloning(rng.sample(positions, POSITIONS))


def peer_step() -> Work:
    env, rng = rlcard.make("uno", config={"seed": 1}), Random(1)

    def play() -> int:
        (state, _), steps = env.reset(), 0
        while not env.is_over():
            state, _ = env.step(rng.choice(list(state["legal_actions"])))
            steps += 1
        return steps

    return timed(play)
