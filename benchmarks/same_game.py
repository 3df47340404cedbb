"""The example games, which are plain Python, against OpenSpiel's C++ for the same games."""

from random import Random
from statistics import mean
from typing import Final

import pyspiel

from benchmarks import engine, server
from benchmarks.rates import Work, rates, timed
from benchmarks.updates import SEATS, example_game, registered, updates_of_a_match
from cardhall.engine import Chance, Game

MOST_BYTES: Final = 1000


async def measure() -> dict[str, tuple[float, float]]:
    rows = {}
    for name in ("hearts", "euchre"):
        ours, theirs = rates(_deals(example_game(name)), _peer_deals(name))
        rows[f"random deals, {name}"] = ours, theirs
    hearts = example_game("hearts")
    ours, theirs = rates(engine.clones(hearts), engine.peer_clones("hearts"))
    rows["a clone of hearts"] = 1e6 / ours, 1e6 / theirs
    for style in ("shared", "seat"):
        name = f"server CPU, hearts against joker-poker, {style}"
        rows[name] = await server.hearts_and_joker_poker(style)
    with registered(hearts):
        sizes = [len(it) for seed in range(5) for it in updates_of_a_match("hearts", seed)]
    rows["bytes in a hearts update, against 1,000"] = mean(sizes), MOST_BYTES
    return rows


def _deals(game: Game) -> Work:
    """Whole games, with a match's secret chance."""
    rng, options = Random(1), game.resolve_options({})

    def play() -> int:
        state = game.start(SEATS, options, Chance(rng.randbytes(32)))
        while not state.is_over:
            state.apply(rng.choice(state.legal_moves()))
        return state.round

    return timed(play, times=1)


def _peer_deals(name: str) -> Work:
    """Its game is one deal. Its chance is uniform, so one quick call serves for that too."""
    game, rng = pyspiel.load_game(name), Random(1)

    def play() -> int:
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
        return 1

    return timed(play)
