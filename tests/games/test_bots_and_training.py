"""The example games have only some of the optional parts, and moves of every form."""

from itertools import islice

import pytest
from gymnasium.utils.env_checker import check_env

from cardhall import rl
from cardhall.bots import bots_for, evaluate_moves, update_text
from cardhall.engine import get_game
from cardhall.rl.spaces import Choice, spaces_for
from tests.bots.test_bots import turn_in
from tests.bots.test_text import update_for
from tests.engine.setups import Setup
from tests.rl.test_environments import endings

pytestmark = pytest.mark.usefixtures("examples")
every_example = pytest.mark.parametrize("game_id", ["kuhn-poker", "hearts", "euchre"])


@pytest.mark.filterwarnings("ignore:.*Not able to test alternative render modes")
@every_example
def test_the_environments_reach_every_legal_move(game_id):
    game = get_game(game_id)
    check_env(rl.gym_env(game_id, game.min_seats))
    for state, move in islice(Setup(game, game.min_seats).positions(), 0, 30, 3):
        if move:
            legal = state.legal_moves()
            assert sorted(endings(Choice(spaces_for(game), legal))) == list(range(len(legal)))


def test_search_needs_no_heuristic_to_call_a_bet_with_the_king():
    game = get_game("kuhn-poker")
    assert bots_for(game) == ["random", "search", "expert"]
    for setup in (Setup(game, 2, seed=str(seed)) for seed in range(100)):
        events = []
        state = setup.start(events)
        state.apply("bet", events)
        if state.view(state.turn).hand[0].name.startswith("K"):
            break
    turn = turn_in(setup, state, events)
    evaluation = evaluate_moves(turn, samples=5)
    values = {str(move): evaluation.value(at).mean for at, move in enumerate(turn.legal_moves)}
    assert values == {"call": 1, "fold": -1}


def test_the_text_names_partners_and_piles_that_are_not_seen():
    setup = Setup(get_game("euchre"), 4)
    text = update_text(update_for(setup, setup.start(), 2), setup.game, setup.options)
    assert "Seats 0 and 2 are partners." in text
    assert "Kitty: 3 cards, unseen" in text
