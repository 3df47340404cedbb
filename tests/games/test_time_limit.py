"""Long work is interrupted when one call into the game hangs, and not because it is long."""

from dataclasses import replace
from threading import Thread

import pytest

from cardhall.analysis.luck import luck_in
from cardhall.bots import Search, play_game
from cardhall.engine.parts import Heuristic, Luck
from cardhall.match.game_faults import GameFailed
from cardhall.match.log import read_matches
from cardhall.match.rules import catching_faults
from cardhall.workers import time_limit
from example_games import kuhn_poker
from tests.games.test_analysis import played


def let_pass(seconds):
    for _ in range(2 * seconds):
        watchdog = Thread(target=time_limit.tick)
        watchdog.start()
        watchdog.join()


def search_with(worth):
    game = replace(kuhn_poker.GAME, heuristic=Heuristic(worth))
    with catching_faults(game):
        return play_game(game, game.resolve_options({}), 1, [Search(iterations=12)] * 2)


def test_a_search_may_take_any_time_while_the_games_calls_return():
    calls = []

    def worth(move, view, options):
        calls.append(let_pass(1))
        return 0

    assert search_with(worth).is_over
    assert len(calls) > 2 * time_limit.MOST_SECONDS


def test_one_long_call_is_interrupted_although_the_calls_that_it_makes_return():
    def worth(move, view, options):
        for _ in range(time_limit.MOST_SECONDS + 1):
            let_pass(1)
        return 0

    with pytest.raises(GameFailed, match="did not return within 5 seconds"):
        search_with(worth)


def test_a_match_whose_luck_hangs_has_none(run, installed, caplog):
    def value(state):
        let_pass(time_limit.MOST_SECONDS + 1)
        return [0.5, 0.5]

    game = installed(replace(kuhn_poker.GAME, id="slow-luck", luck=Luck(value=value)))
    (match,) = read_matches(played(run, game.id, 2))
    assert luck_in(match) == []
    assert "did not return within 5 seconds" in caplog.text
