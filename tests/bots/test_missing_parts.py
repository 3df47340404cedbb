"""A game that has only some of the optional parts."""

from dataclasses import replace

import pytest

from cardhall.bots import Search, bots_for, evaluate_moves, get_bot, greedy, play_game, random
from cardhall.engine import get_game
from cardhall.engine.errors import MissingPart
from cardhall.engine.parts import Heuristic
from tests.bots.test_bots import open_choice
from tests.engine.positions import snapshot

WHOLE = get_game("joker-poker")
WORTH, STANDINGS = WHOLE.heuristic.worth, WHOLE.heuristic.standings


def test_only_greedy_needs_a_part_and_it_is_refused_by_that_parts_name():
    game, able = replace(WHOLE, heuristic=None, sampler=None), ["random", "search", "expert"]
    assert bots_for(game) == able
    assert [get_bot(name, game) for name in able] == [get_bot(name) for name in able]
    with pytest.raises(MissingPart, match="joker-poker has no heuristic, which greedy needs"):
        get_bot("greedy", game)


def test_a_heuristic_of_views_alone_plays_just_the_same():
    game, options = replace(WHOLE, heuristic=Heuristic(WORTH, STANDINGS)), WHOLE.resolve_options({})
    bots = [Search(30), greedy, random]
    assert snapshot(play_game(game, options, 1, bots)) == snapshot(
        play_game(WHOLE, options, 1, bots)
    )


@pytest.mark.parametrize("heuristic", [None, Heuristic(WORTH)], ids=["none", "no standings"])
def test_without_standings_search_plays_to_the_end_and_judges_by_rank(heuristic):
    turn = replace(open_choice(), game=replace(WHOLE, heuristic=heuristic))
    assert set(evaluate_moves(turn, 20).leads[0]) == {-1, 1}
    assert 0 <= Search(30)(turn) < len(turn.legal_moves)
