import numpy as np
import pytest

from cardhall import rl
from cardhall.engine import BadOption, IllegalMove
from tests.engine.setups import every_game

SHORTENING = ("max_rounds", "max_laps", "rounds")


def random_actions(batch, random):
    return (batch.action_masks * random.random(batch.action_masks.shape)).argmax(axis=1)


@every_game
@pytest.mark.parametrize("skip_forced", [True, False])
def test_a_batch_of_one_is_the_ordinary_environment_game_after_game(game, skip_forced):
    limits = [option.name for option in game.options if option.name in SHORTENING]
    settings = dict.fromkeys(limits, 1) | {"seats": 3, "skip_forced": skip_forced}
    games, env = rl.batch_env(game.id, games=1, **settings), rl.env(game.id, **settings)
    batch, random, finished = games.reset(seed=4), np.random.default_rng(0), 0
    env.reset(seed=4)
    while finished < 2:
        seen = env.last()[0]
        assert env.possible_agents[batch.seats[0]] == env.agent_selection
        assert np.array_equal(batch.observations[0], seen["observation"])
        assert np.array_equal(batch.action_masks[0], seen["action_mask"])
        assert np.array_equal(games.state()[0], env.state())
        actions = random_actions(batch, random)
        batch = games.step(actions)
        env.step(actions[0])
        assert batch.ended[0] == env.game_state.is_over
        assert batch.rewards[0].tolist() == list(env.rewards.values())
        if batch.ended[0]:
            finished += 1
            env.reset()


def test_each_row_is_a_game_of_its_own_and_earlier_arrays_are_left_alone():
    games = rl.batch_env("joker-poker", np.int64(3), games=np.int16(4))
    envs = [rl.env("joker-poker", 3, skip_forced=True) for _ in range(4)]
    for row, env in enumerate(envs):
        env.reset(seed=7)
        for _ in range(row):
            env.reset()
    first = games.reset(seed=np.int64(7))
    kept, actions = first.observations.copy(), first.action_masks.argmax(axis=1)
    second, states = games.step(actions), games.state()
    assert np.array_equal(first.observations, kept)
    for row, env in enumerate(envs):
        env.step(actions[row])
        assert np.array_equal(second.observations[row], env.last()[0]["observation"])
        assert np.array_equal(second.action_masks[row], env.last()[0]["action_mask"])
        assert np.array_equal(states[row], env.state())


def test_one_masked_action_changes_no_game():
    games = rl.batch_env("joker-poker", games=3)
    batch, before = games.reset(seed=1), games.state()
    actions = batch.action_masks.argmax(axis=1)
    actions[2] = batch.action_masks[2].argmin()
    with pytest.raises(IllegalMove, match=f"in game 2, action {actions[2]} is masked out; choose"):
        games.step(actions)
    assert np.array_equal(games.state(), before)


def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="at least 1 game, not 0"):
        rl.batch_env("junipoak", games=0)
    with pytest.raises(BadOption, match="2 to 6 seats"):
        rl.batch_env("junipoak", 7)
    games = rl.batch_env("junipoak", games=2)
    with pytest.raises(RuntimeError, match=r"call reset\(\) first"):
        games.step([0, 0])
    games.reset()
    for actions in ([0], [0.0, 0.0], [[0, 0]]):
        with pytest.raises(ValueError, match="takes 2 whole numbers, one for each game"):
            games.step(actions)
