import copy
import sys
from itertools import islice
from random import Random

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from cardhall import rl, v1
from cardhall.engine import BadOption, Chance, IllegalMove, Zone
from cardhall.engine.protobuf import codec_for
from cardhall.rl.spaces import Choice, spaces_for
from tests.engine.setups import every_game, every_setup


def started(game, seats=3):
    env = rl.env(game.id, seats, render_mode="ansi")
    env.reset(seed=1)
    return env


def steps(env):
    """Plays at random, yielding each action before it is taken."""
    random = Random(0)
    while not env.game_state.is_over:
        action = random.choice(env.last()[0]["action_mask"].nonzero()[0])
        yield action
        env.step(action)


def seen(env, agent):
    return {name: array.tolist() for name, array in env.observe(agent).items()}


# PettingZoo gives this advice on every masked environment but those that it lists by name.
@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Observation is not a NumPy array")
@pytest.mark.filterwarnings("ignore:Observation space for each agent probably should be")
@every_game
def test_pettingzoos_own_checks(game):
    for seats in (game.min_seats, game.max_seats):
        api_test(rl.env(game.id, seats), num_cycles=2400 // seats)
    seed_test(lambda: rl.env(game.id, 3), num_cycles=100)


def endings(choice):
    """The move at the end of every path through the masks."""
    allowed = choice.mask().nonzero()[0]
    assert len(allowed)
    for action in allowed:
        branch = copy.copy(choice)
        branch.picked = choice.picked.copy()
        index = branch.take(action)
        yield from endings(branch) if index is None else [index]


@every_setup
def test_the_masks_lead_to_every_legal_move_once_and_nowhere_else(setup):
    for state, move in islice(setup.positions(), 200):
        if move:
            legal = state.legal_moves()
            assert sorted(endings(Choice(spaces_for(setup.game), legal))) == list(range(len(legal)))


def test_actions_are_named_and_the_dealer_can_start_at_any_count():
    env = rl.env("junipoak", 2, shamrock=True)
    env.reset(seed=0)
    while not env.game_state.dealer_chooses:
        env.reset()
    allowed = env.last()[0]["action_mask"].nonzero()[0]
    assert [env.action_names[action] for action in allowed] == [f"start {n}" for n in range(1, 11)]
    env.step(env.action_names.index("start 7"))
    assert env.game_state.count == 7


@every_game
def test_observations_do_not_depend_on_hidden_cards(game):
    env, random, changed = started(game), Random(1), 0
    for _ in islice(steps(env), 0, 120, 6):
        for seat, agent in enumerate(env.agents):
            truth, expected = env.game_state, seen(env, agent)
            piles = {pile.place: [card.code for card in pile.cards] for pile in truth.piles()}
            hidden = [
                codes
                for place, codes in piles.items()
                if not place.face_up and (place.zone, place.seat) != (Zone.HAND, seat)
            ]
            pool = [code for codes in hidden for code in codes]
            random.shuffle(pool)
            for codes in hidden:
                codes[:] = [pool.pop() for _ in codes]
            env.game_state = truth.clone()
            env.game_state.lay_out(piles)
            env.game_state.reseed(Chance(bytes(32)))
            assert seen(env, agent) == expected
            changed += env.game_state.hands != truth.hands
            env.game_state = truth
    assert changed


@pytest.mark.parametrize("game_id", ["junipoak", "five-crowns-melds", "joker-poker"])
def test_only_the_seat_to_act_sees_its_mask_and_its_picks(game_id):
    env, picks = rl.env(game_id, 2), 0
    env.reset(seed=1)
    for action in islice(steps(env), 150):
        own = env.agent_selection
        (other,) = set(env.agents) - {own}
        assert not env.observe(other)["action_mask"].any()
        if env.action_names[action].startswith("pick") and (picks := picks + 1) < 4:
            after = copy.deepcopy(env)
            after.step(action)
            assert seen(after, other) == seen(env, other)
            assert seen(after, own)["observation"] != seen(env, own)["observation"]
    assert picks


@every_game
def test_rewards_come_at_the_end_and_follow_the_ranks(game):
    env = started(game)
    for _ in steps(env):
        assert not any(env.rewards.values())
    result, rewards = env.game_state.result, {}
    for agent in env.agent_iter():
        _, rewards[agent], terminated, _, info = env.last()
        seat = env.possible_agents.index(agent)
        assert (terminated, info) == (
            True,
            {"score": result.scores[seat], "rank": result.ranks[seat]},
        )
        env.step(None)
    by_rank = {(1, 2, 3): [1, 0, -1], (1, 1, 3): [0.5, 0.5, -1], (1, 2, 2): [1, -0.5, -0.5]}
    best_first = sorted(zip(result.ranks, env.possible_agents, strict=True))
    assert [rewards[agent] for _, agent in best_first] == by_rank[tuple(sorted(result.ranks))]


@every_game
def test_a_masked_action_is_refused_and_changes_nothing(game):
    env = started(game)
    before = seen(env, env.agent_selection)
    for action in (before["action_mask"].index(0), -1, 10_000):
        with pytest.raises(IllegalMove, match=f"action {action} is masked out; choose from"):
            env.step(action)
    with pytest.raises(ValueError, match="None is the action only of a seat whose game is over"):
        env.step(None)
    assert seen(env, env.agent_selection) == before
    assert "Hand: " in env.render()


def test_bad_arguments_are_refused_at_once():
    with pytest.raises(BadOption, match="2 to 6 seats"):
        rl.env("junipoak", 7)
    with pytest.raises(BadOption, match="max_rounds"):
        rl.env("junipoak", max_rounds=0)
    with pytest.raises(ValueError, match="the only render mode is 'ansi'"):
        rl.env("junipoak", render_mode="human")


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.delitem(sys.modules, "cardhall.rl.environment", raising=False)
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(
        ModuleNotFoundError, match="need pettingzoo; install Cardhall with its `rl`"
    ):
        rl.env("junipoak")


@every_game
def test_a_remote_bot_shows_its_policy_just_what_the_environment_would(game):
    env, codec, random, asked = started(game), codec_for(game), Random(2), []

    def policy(observation, mask):
        expected = env.last()[0]
        assert np.array_equal(observation, expected["observation"])
        assert np.array_equal(mask, expected["action_mask"])
        asked.append(random.choice(mask.nonzero()[0]))
        env.step(asked[-1])
        return asked[-1]

    bot, state = rl.as_bot(policy), env.game_state.clone()
    while not state.is_over and state.move_number < 100:
        legal = [
            v1.LegalMove(index=index, move=codec.encode_move(move))
            for index, move in enumerate(state.legal_moves())
        ]
        view = codec.encode_view(state.view(state.turn))
        chosen = bot(v1.Update(seat=state.turn, view=view, legal_moves=legal))
        state.apply(state.legal_moves()[chosen.index])
        assert state.piles() == env.game_state.piles()
    assert len(asked) >= state.move_number > 0
    with pytest.raises(ValueError, match="it is not this seat's turn"):
        bot(v1.Update())
