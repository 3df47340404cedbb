import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from cardhall import rl
from cardhall.bots import UnknownBot, greedy, play_game
from cardhall.engine import get_game
from tests.engine.setups import every_game


def first_allowed(observation, mask):
    return mask.argmax()


def play(env, seed=None):
    """The reward, and the last info."""
    observation, info = env.reset(seed=seed)
    while True:
        assert observation in env.observation_space
        assert np.array_equal(env.action_masks(), info["action_mask"])
        assert env.game_state.seat_to_act == env.seat
        observation, reward, terminated, _, info = env.step(env.action_masks().argmax())
        if terminated:
            return reward, info
        assert reward == 0


# The checker can try other render modes only for an environment that is in Gymnasium's registry.
@pytest.mark.filterwarnings("ignore:.*Not able to test alternative render modes")
@every_game
def test_gymnasiums_own_checks(game):
    check_env(rl.gym_env(game.id, game.min_seats, render_mode="ansi"))
    check_env(rl.gym_env(game.id, game.max_seats, opponents="random", skip_forced=False))


@pytest.mark.parametrize("game_id", ["junipoak", "joker-poker"])
@pytest.mark.parametrize("skip_forced", [True, False])
def test_it_plays_the_game_that_the_same_policy_plays_as_a_bot(game_id, skip_forced):
    env = rl.gym_env(game_id, np.int64(3), seat=np.int8(1), skip_forced=skip_forced)
    reward, info = play(env, np.int64(5))

    seeds, game = np.random.default_rng(5), get_game(game_id)
    seeds.integers(3)
    bots = [greedy, rl.as_opponent(first_allowed), greedy]
    result = play_game(game, game.resolve_options({}), seeds.bytes(32), bots).result
    assert env.game_state.result == result
    assert (info["score"], info["rank"]) == (result.scores[1], result.ranks[1])
    assert reward == sum(np.sign(rank - result.ranks[1]) for rank in result.ranks) / 2


def test_opponents_sit_in_order_from_the_agents_left_and_its_seat_varies():
    seen = set()

    def left_neighbour(turn):
        seen.add((env.seat, turn.seat))
        return 0

    env = rl.gym_env("joker-poker", 3, opponents=[left_neighbour, "random"])
    for seed in range(20):
        play(env, seed)
    assert seen == {(0, 1), (1, 2), (2, 0)}


def test_a_game_with_no_choice_for_the_agent_still_counts():
    env, forced = rl.gym_env("junipoak", max_rounds=1, auto_call=True), 0
    for seed in range(10):
        env.reset(seed=seed)
        if env.action_masks().sum() == 1:
            forced += 1
            assert env.step(env.action_masks().argmax())[2]
    assert 0 < forced < 10


def test_a_masked_action_loses_and_says_why():
    env = rl.gym_env("joker-poker")
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset(seed=1)
    _, reward, terminated, _, info = env.step(env.action_masks().argmin())
    assert (reward, terminated) == (-1, True)
    assert "is masked out; choose from" in info["illegal_action"]
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_bad_arguments_are_refused_at_once():
    with pytest.raises(ValueError, match="3 seats need 2 opponents, not 1"):
        rl.gym_env("junipoak", 3, opponents=["greedy"])
    with pytest.raises(ValueError, match="the seats are 0 to 1, not 2"):
        rl.gym_env("junipoak", seat=2)
    with pytest.raises(UnknownBot):
        rl.gym_env("junipoak", opponents="gready")
