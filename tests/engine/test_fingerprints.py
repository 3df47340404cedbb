"""Uniform random play against the figures of a separate implementation of the same rules."""

import json
from math import sqrt
from pathlib import Path

import pytest

from cardhall.engine import GAME_IDS, get_game
from cardhall.engine.simulation import Tally, simulate

FINGERPRINTS = json.loads(Path(__file__).with_name("fingerprints.json").read_text())
MOVES_TO_PLAY = 150_000


@pytest.mark.slow
@pytest.mark.parametrize(
    "known", FINGERPRINTS, ids=lambda each: f"{each['game']}-{each['players']}"
)
def test_the_means_agree_within_four_standard_errors(known):
    game, seats = get_game(known["game"]), known["players"]
    games = round(MOVES_TO_PLAY / known["mean_moves"])
    tally = simulate(game, seats, game.resolve_options(known["options"]), b"print", range(games))
    sums = {"moves": tally.moves, "rounds": tally.rounds, "score": tally.points / seats}
    for name, total in sums.items():
        error = known[f"sd_{name}"] * sqrt(1 / games + 1 / known["games"])
        assert abs(total / games - known[f"mean_{name}"]) <= 4 * error, name


def test_every_game_has_a_fingerprint():
    assert {known["game"] for known in FINGERPRINTS} == set(GAME_IDS)


def test_a_simulation_can_be_split_between_workers():
    game = get_game("joker-poker")
    options, parts = game.resolve_options({}), Tally()
    for numbers in (range(3), range(3, 10)):
        parts.add(simulate(game, 3, options, b"split", numbers))
    assert parts == simulate(game, 3, options, b"split", range(10))
