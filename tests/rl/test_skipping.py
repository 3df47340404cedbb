"""Skipping forced moves, the central state, and moves that only other people's games have."""

from dataclasses import replace
from itertools import islice
from random import Random

import numpy as np
import pytest

from cardhall import rl
from cardhall.engine import Move, get_game
from cardhall.engine.errors import BadGame, MissingPart
from cardhall.engine.features import Features
from cardhall.engine.model import EndReason, TableResult
from cardhall.engine.moves.notation import MoveForm, Notation, Takes
from cardhall.rl.environment import CardGameEnv
from cardhall.rl.episode import rewards_of
from cardhall.rl.spaces import Choice, Spaces, array_of, spaces_for
from tests.engine.setups import every_game, every_setup
from tests.rl.test_environments import endings


def steps_with_a_choice(env):
    """Plays at random. Gives what each real decision saw, the forced steps and the rewards."""
    random, decisions, forced = Random(0), [], 0
    while not env.game_state.is_over:
        seen = env.last()[0]
        allowed = seen["action_mask"].nonzero()[0]
        if len(allowed) > 1:
            decisions.append((env.agent_selection, *[it.tobytes() for it in seen.values()]))
        forced += len(allowed) == 1
        env.step(random.choice(allowed) if len(allowed) > 1 else allowed[0])
    return decisions, forced, env.rewards


@every_game
def test_skipping_leaves_out_the_forced_steps_and_changes_nothing_else(game):
    whole, skipping = rl.env(game.id, 3), rl.env(game.id, 3, skip_forced=True)
    for seed in range(2):
        whole.reset(seed)
        skipping.reset(seed)
        decisions, _, rewards = steps_with_a_choice(whole)
        assert steps_with_a_choice(skipping) == (decisions, 0, rewards)


def test_a_game_with_no_choice_in_it_has_one_step_which_brings_the_reward():
    env, outcomes = rl.env("joker-poker", skip_forced=True, max_rolls=1), []
    for seed in range(12):
        env.reset(seed)
        assert not any(env.terminations.values())
        decisions, forced, _ = steps_with_a_choice(env)
        outcomes.append((bool(decisions), forced))
        assert all(env.terminations.values())
    assert {(True, 0), (False, 1)} == set(outcomes)


@every_setup
def test_an_observation_is_the_same_from_a_state_as_from_its_view(setup):
    spaces = spaces_for(setup.game)
    for state, _ in islice(setup.positions(), 0, 150, 3):
        seat, out = state.move_number % setup.seats, Features(spaces.observation_size)
        spaces.write_state(state, seat, [], out)
        assert np.array_equal(array_of(out), spaces.observe(state.view(seat), seat, []))


@every_game
def test_the_central_state_is_the_seat_to_act_and_every_seats_observation(game):
    env = rl.env(game.id, 3)
    env.reset(seed=1)
    for _ in range(5):
        to_act = [agent == env.agent_selection for agent in env.agents]
        seen = [env.observe(agent)["observation"] for agent in env.agents]
        assert env.state() in env.state_space
        assert np.array_equal(env.state(), np.concatenate([to_act, *seen]))
        env.step(env.last()[0]["action_mask"].argmax())


def test_numpy_scalars_are_taken():
    plain = rl.env("junipoak", 3, max_rounds=1, shamrock=True, skip_forced=True)
    scalars = rl.env(
        "junipoak", np.int64(3), max_rounds=np.int8(1), shamrock=np.True_, skip_forced=np.True_
    )
    plain.reset(5)
    scalars.reset(np.uint32(5))
    assert steps_with_a_choice(scalars) == steps_with_a_choice(plain)


class TestOtherGames:
    game = get_game("joker-poker")

    def with_encoding(self, **functions):
        views_only = replace(self.game.encoding, table_in=None, seat_in=None, **functions)
        return CardGameEnv(replace(self.game, encoding=views_only), self.game.max_seats, {})

    def test_an_encoding_of_views_alone_gives_the_same_observations(self):
        envs = self.with_encoding(), rl.env(self.game.id, self.game.max_seats)
        for env in envs:
            env.reset(seed=1)
        assert steps_with_a_choice(envs[0]) == steps_with_a_choice(envs[1])

    def test_an_encoding_that_grows_is_refused(self):
        env = self.with_encoding(seat=lambda view, seat, out: out.one_hot(None, 9 + view.round))
        env.reset(seed=1)
        with pytest.raises(BadGame, match="must always write as many numbers"):
            steps_with_a_choice(env)

    def test_a_game_with_no_encoding_is_refused(self):
        with pytest.raises(MissingPart, match="joker-poker has no encoding, which training needs"):
            CardGameEnv(replace(self.game, encoding=None), 2, {})

    @pytest.mark.parametrize("skip_forced", [False, True])
    def test_every_form_of_move_has_one_path_of_actions(self, skip_forced):
        cards = list(self.game.notation.cards.values())
        forms = {
            "bid": MoveForm(numbers=range(3)),
            "wild": MoveForm(Takes.CARD, choices=["red", "black"]),
            "give": MoveForm(Takes.CARDS, numbers=[0, 5], choices=["left", "right"]),
        }
        spaces = Spaces(replace(self.game, notation=Notation(cards, forms)))
        moves = [Move("bid", number=number) for number in range(3)]
        moves += [Move("wild", [card], choice=it) for card in cards[:2] for it in ("red", "black")]
        for given in (cards[:2], cards[:3]):
            moves += [Move("give", given, n, side) for n in (0, 5) for side in ("left", "right")]
        for legal in (moves, moves[7:]):
            reached = endings(Choice(spaces, tuple(legal), skip_forced))
            assert sorted(reached) == list(range(len(legal)))
        names = [spaces.actions[spaces.next_action(move, 3)] for move in moves[:8]]
        assert names == [*map(str, moves[:7]), "give 0 left"]

    def test_partners_are_not_opponents(self):
        game = replace(self.game, min_seats=4, max_seats=4, team_count=2)
        result = TableResult((9, 2, 9, 2), (1, 3, 1, 3), (), EndReason.PLAYED_OUT)
        assert rewards_of(game, result) == [1, -1, 1, -1]
