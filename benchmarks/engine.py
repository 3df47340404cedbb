"""The engine against OpenSpiel and RLCard, in uniform random play, by process CPU time.

Run it with the compiled engine and the `bench` dependency group installed:

    .venv-compiled/bin/python benchmarks/engine.py

The games differ: the peers play crazy eights and UNO. Deals are timed, but are not moves.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from random import Random
from time import process_time
from typing import Any, Final

import pyspiel
import rlcard

from cardhall import rl
from cardhall.engine import COMPILED, Chance, Game, State, all_games
from cardhall.engine.chance import SEED_BYTES
from cardhall.engine.simulation import simulate

SEATS: Final = 4
SECONDS: Final = 0.28  # For each side of each row.
POSITIONS: Final = 200  # To clone, drawn from whole games.

_TERMINAL: Final = int(pyspiel.PlayerId.TERMINAL)


def measure() -> dict[str, tuple[float, float]]:
    """One run of each row, as (ours, the peer's): so many a second, or a clone's microseconds."""
    rows = {
        "simulate": (_simulate, _peer_simulate),
        "loop": (_loop, _peer_loop),
        "clone": (_clone, _peer_clone),
        "step": (_step, _peer_step),
    }
    return {
        f"{name} {game.id}": (ours(game), peers())
        for name, (ours, peers) in rows.items()
        for game in all_games()
    }


def _rate(work: Callable[[], int]) -> float:
    """How many things the work does in a second, once it is warm."""
    work()
    done, start = 0, process_time()
    while (spent := process_time() - start) < SECONDS:
        done += work()
    return done / spent


def _microseconds_to_clone(positions: Sequence[Any]) -> float:
    def clone_all() -> int:
        for state in positions:
            state.clone()
        return len(positions)

    return 1e6 / _rate(clone_all)


# Cardhall.


def _simulate(game: Game) -> float:
    play = partial(simulate, game, SEATS, game.resolve_options({}), b"bench")
    batches = (range(first, first + 20) for first in count(step=20))
    return _rate(lambda: play(next(batches)).moves)


def _dealer(game: Game, rng: Random) -> Callable[[], State]:
    options = game.resolve_options({})
    return lambda: game.start(SEATS, options, Chance(rng.randbytes(SEED_BYTES)))


def _loop(game: Game) -> float:
    rng = Random(1)
    deal = _dealer(game, rng)

    def play() -> int:
        state = deal()
        while not state.is_over:
            state.apply(rng.choice(state.legal_moves()))
        return state.move_number

    return _rate(play)


def _clone(game: Game) -> float:
    rng, positions = Random(1), []
    deal = _dealer(game, rng)
    for _ in range(10):
        state = deal()
        while not state.is_over:
            positions.append(state.clone())
            state.apply(rng.choice(state.legal_moves()))
    return _microseconds_to_clone(rng.sample(positions, POSITIONS))


def _step(game: Game) -> float:
    env, rng = rl.env(game.id, SEATS), Random(1)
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

    return _rate(play)


# The peers, with their default options.


def _peer_simulate() -> float:
    """Whole games inside C++. Counting the moves afterwards is not timed."""
    game = pyspiel.load_game("crazy_eights")
    bots = [pyspiel.make_uniform_random_bot(seat, seat + 1) for seat in range(game.num_players())]
    moves, spent, seeds = 0, 0.0, count()
    while spent < SECONDS / 2:  # Counting takes as long again.
        start = process_time()
        states = [game.new_initial_state() for _ in range(20)]
        for state in states:
            pyspiel.evaluate_bots(state, bots, next(seeds))
        spent += process_time() - start
        moves += sum(step.player >= 0 for state in states for step in state.full_history())
    return moves / spent


def _peer_loop() -> float:
    game, rng = pyspiel.load_game("crazy_eights"), Random(1)

    def play() -> int:
        state, moves = game.new_initial_state(), 0
        while (player := state.current_player()) != _TERMINAL:
            if player >= 0:
                moves += 1
            state.apply_action(rng.choice(state.legal_actions()))  # Its chance is uniform too.
        return moves

    return _rate(play)


def _peer_clone() -> float:
    game, rng, positions = pyspiel.load_game("crazy_eights"), Random(1), []
    for _ in range(10):
        state = game.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                positions.append(state.clone())
            state.apply_action(rng.choice(state.legal_actions()))
    return _microseconds_to_clone(rng.sample(positions, POSITIONS))


def _peer_step() -> float:
    env, rng = rlcard.make("uno", config={"seed": 1}), Random(1)

    def play() -> int:
        (state, _), steps = env.reset(), 0
        while not env.is_over():
            state, _ = env.step(rng.choice(list(state["legal_actions"])))
            steps += 1
        return steps

    return _rate(play)


if __name__ == "__main__":
    print(f"{'compiled' if COMPILED else 'pure-Python'} engine")
    print(f"{'':30}{'Cardhall':>14}{'peer':>14}{'ratio':>8}")
    for row, (ours, peers) in measure().items():
        form = "{:>11.2f} µs" if row.startswith("clone") else "{:>12,.0f}/s"
        print(f"{row:30}{form.format(ours)}{form.format(peers)}{ours / peers:>7.2f}×")
