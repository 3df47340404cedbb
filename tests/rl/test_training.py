import doctest
import re
import sys
from importlib import import_module

import numpy as np
import pytest

from cardhall import rl
from examples import train_policy
from tests.engine.test_docs import run_examples


@pytest.mark.slow
def test_the_example_learns_to_beat_random_and_saves_its_policy(tmp_path, monkeypatch, capsys):
    file = tmp_path / "policy"
    monkeypatch.setattr(sys, "argv", ["train_policy.py", str(file), "--games", "150"])
    train_policy.main()
    share, error = map(float, re.findall(r"([\d.]+)%", capsys.readouterr().out))
    assert share - error > 50

    policy, env = rl.LinearPolicy.load(file), rl.env("junipoak", 5)
    assert (policy.game_id, policy.weights.any()) == ("junipoak", True)
    env.reset(seed=0)
    seen = env.last()[0]
    assert seen["action_mask"][policy(seen["observation"], seen["action_mask"])]


def test_a_linear_policy_keeps_to_the_mask_and_to_its_game():
    policy = rl.LinearPolicy("junipoak", np.array([[9.0], [1.0], [2.0]]))
    assert policy(np.ones(1), np.array([0, 1, 1])) == 2
    with pytest.raises(ValueError, match="this policy is for junipoak"):
        policy(np.ones(2), np.array([0, 1, 1]))


def test_the_examples_in_the_manual():
    run_examples("training.md")


@pytest.mark.parametrize("module", ["", ".batch", ".environment", ".linear", ".single_agent"])
def test_the_examples_in_the_docstrings(module):
    outcome = doctest.testmod(import_module(f"cardhall.rl{module}"))
    assert outcome.attempted
    assert not outcome.failed
