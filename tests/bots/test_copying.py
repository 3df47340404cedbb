"""Compiled, a class can be copied and pickled only if it says so."""

import copy
import pickle
from random import Random

import pytest

from cardhall import rl
from cardhall.bots.luck import LuckMeter
from cardhall.engine import Chance, get_game
from cardhall.engine.sampling import Sampler

GAME = get_game("junipoak")
OPTIONS = GAME.resolve_options({})

every_way = pytest.mark.parametrize(
    "copied", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))], ids=["copy", "pickle"]
)


@every_way
def test_a_sampler(copied):
    events = []
    state = GAME.start(2, OPTIONS, Chance(bytes(32)), events)
    sampler = Sampler(GAME, OPTIONS, state.turn, state.view(state.turn), events)
    assert copied(sampler).sample(Random(1)).piles() == sampler.sample(Random(1)).piles()


@every_way
def test_a_one_agent_environment(copied):
    env = rl.gym_env(GAME.id, 3, opponents=["greedy", "random"])
    env.reset(seed=1)
    twin, action = copied(env), env.action_masks().argmax()
    assert list(twin.step(action)[0]) == list(env.step(action)[0])


@every_way
def test_a_luck_meter(copied):
    chance = Chance(bytes(32))
    meter = LuckMeter(GAME, OPTIONS, chance)
    meter.see(GAME.start(2, OPTIONS, chance))
    assert copied(meter).luck == meter.luck != []
