"""The example games have only some of the optional parts, and moves of every form."""

from itertools import islice

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from cardhall import rl
from cardhall.bots import bots_for, evaluate_moves, update_text
from cardhall.engine import Chance, TableState, get_game
from cardhall.engine.places import DECK, HAND_OF, face_up
from cardhall.rl.spaces import Choice, spaces_for
from tests.bots.test_bots import turn_in
from tests.bots.test_copying import every_way
from tests.bots.test_text import update_for
from tests.engine.positions import snapshot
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
    assert values == {"call": 2, "fold": -1}  # In chips.


def test_the_text_names_partners_and_piles_that_are_not_seen():
    setup = Setup(get_game("euchre"), 4)
    text = update_text(update_for(setup, setup.start(), 2), setup.game, setup.options)
    assert "Seats 0 and 2 are partners." in text
    assert "Kitty: 3 cards, unseen" in text


class Bare(TableState):
    """Rules that keep no attribute of their own, and count with NumPy."""

    def _set_up(self):
        self._start_round(dealer=np.int64(1), hand_size=np.int8(2))
        self._deal(np.int64(1), DECK, face_up("table"))


@every_way
@pytest.mark.parametrize("attributes", [{}, {"bids": [[1], {"a": [2]}]}])
def test_a_table_state_is_copied_whole_whether_compiled_or_not(copied, attributes):
    state = Bare(get_game("hearts").notation, 2, Chance(1))
    state.begin()
    for name, value in attributes.items():
        setattr(state, name, copied(value))
    twins, before = [state.clone(), copied(state)], snapshot(state)
    state._transfer(state.hand(np.int64(0)), HAND_OF[0], DECK)
    if attributes:
        state.bids[1]["a"].append(3)
    assert [snapshot(twin) for twin in twins] == [before] * 2
    assert len(twins[0].view(np.int64(0)).hand) == 2
