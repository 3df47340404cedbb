"""Seats that are asked at once, with no server: in the engine, for bots and in training."""

import pickle
from itertools import permutations
from random import Random

import pytest
from pettingzoo.test import api_test

from cardhall import rl
from cardhall.engine import BadGame, Chance, IllegalMove, Move
from cardhall.engine.places import HAND_OF
from cardhall.testing import stacked_game
from cardhall.testing.rules import snapshot
from example_games import cheat, hearts
from tests.support import jump_in
from tests.support.deductions import Table


def test_the_order_of_the_answers_makes_no_difference():
    start, outcomes = Table(hearts.GAME, 1).state, set()
    for order in permutations(range(4)):
        state, events = start, []
        for seat in order:
            assert (state.view(seat), events) == (start.view(seat), [])
            state = pickle.loads(pickle.dumps(state.for_seat(seat)))
            state.apply(state.legal_moves()[40 * seat], events)
        outcomes.add((snapshot(state), repr(events)))
    assert len(outcomes) == 1
    assert start.seats_to_act == (0, 1, 2, 3)
    with pytest.raises(IllegalMove, match="is not to act"):
        state.for_seat((state.turn + 1) % 4)


def test_both_versions_of_hearts_play_the_same_games():
    for seed in range(5):
        tables = [Table(game, seed, target=30) for game in hearts.VERSIONS]
        first, second = (it.play_at_random(1000, Random(seed)).state for it in tables)
        assert (first.result, first.piles()) == (second.result, second.piles())


@pytest.mark.parametrize("seats", [[], [1, 1], [0, 3], [-1]])
def test_only_real_seats_can_be_asked(seats):
    state = jump_in.GAME.start(3, jump_in.JumpInOptions(), Chance(1))
    with pytest.raises(BadGame, match="one or more different seats"):
        state._ask_at_once(seats)


def test_a_sample_knows_nothing_of_earlier_answers_and_has_them_still_to_come():
    tables = [Table(jump_in.GAME, 5, seats=3) for _ in range(2)]
    for index, table in enumerate(tables):
        table.play(table.state.legal_moves()[index])
    one, other = (table.sampler().sample(Random(0)) for table in tables)
    assert snapshot(one) == snapshot(other)
    assert (one.turn, one.seats_to_act) == (1, (0, 1, 2))
    assert one.legal_moves() == tables[0].state.legal_moves()


def test_training_takes_the_seats_in_order_and_shows_no_earlier_answer(installed):
    installed(jump_in.GAME)
    api_test(rl.env("jump-in", 3), num_cycles=60)
    seen = []
    for choice in (0, -1):
        env = rl.env("jump-in", 3)
        env.reset(seed=1)
        env.step(env.last()[0]["action_mask"].nonzero()[0][choice])
        seen.append((env.agent_selection, env.last()[0]["observation"].tolist()))
    assert seen[0] == seen[1]
    assert seen[0][0] == env.possible_agents[1]


def cheat_after(moves, **options):
    """Seat 0 holds the clubs, seat 1 the diamonds, and so on."""
    state = stacked_game(cheat.GAME, 4, deck=" ".join(it.name for it in cheat.CARDS), **options)
    for move in moves:
        state.apply(move)
    return state


@pytest.mark.parametrize(
    ("moves", "options", "sizes"),
    [
        ("lay A♣, announce, believe, believe, believe", {}, [12, 13, 13, 13]),
        ("lay A♣, announce, believe, challenge, challenge", {}, [12, 13, 14, 13]),
        ("lay A♣, lay 2♣, announce, challenge", {"challenger": "first"}, [13, 13, 13, 13]),
    ],
)
def test_in_cheat_the_pile_goes_to_the_liar_or_else_the_nearest_challenger(moves, options, sizes):
    state = cheat_after(moves.split(", "), **options)
    assert [len(hand) for hand in state.hands] == sizes
    assert (state.seats_to_act, state.view(None).rank_due) == ((1,), "2")


@pytest.mark.parametrize(
    ("last", "answer", "wins"),
    [("A♣", "challenge", True), ("2♣", "challenge", False), ("2♣", "believe", True)],
)
def test_in_cheat_a_last_card_wins_only_if_it_stands(last, answer, wins):
    state = cheat_after([])
    state._transfer([it for it in state.hand(0) if it.name != last], HAND_OF[0], cheat.PILE)
    state.apply(f"lay {last}")
    assert state.legal_moves() == (Move("believe"), Move("challenge"))
    for _ in range(3):
        state.apply(answer)
    assert state.is_over == wins
    assert state.result.ranks[0] == 1 if wins else len(state.hand(0)) == 13
