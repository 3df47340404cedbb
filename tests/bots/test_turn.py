import pickle
from itertools import islice

from tests.bots.test_bots import choices
from tests.engine.setups import Setup, every_game


def a_turn(game):
    return next(islice(choices(Setup(game, 3)), 2, None))


@every_game
def test_sampled_states_differ_and_each_agrees_with_the_turn(game):
    turn = a_turn(game)
    states = [turn.sample_state() for _ in range(5)]
    for state in states:
        assert (state.seat_to_act, state.view(turn.seat)) == (turn.seat, turn.view)
        assert state.legal_moves() == turn.legal_moves
    assert len({repr(state.piles()) for state in states}) == 5


@every_game
def test_a_copy_of_a_turn_samples_the_same_states_from_the_first(game):
    turn = a_turn(game)
    first = turn.sample_state()
    assert pickle.loads(pickle.dumps(turn)).sample_state().piles() == first.piles()
