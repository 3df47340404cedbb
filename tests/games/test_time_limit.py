"""Long work is interrupted when one call into the game hangs, and not because it is long."""

import sys
from dataclasses import replace
from threading import Thread

import pytest

from cardhall.analysis.luck import luck_in
from cardhall.bots import Search, play_game
from cardhall.engine.parts import Heuristic, Luck
from cardhall.match.game_faults import GameFailed
from cardhall.match.log import read_matches
from cardhall.match.rules import catching_faults
from cardhall.workers import watchdog
from example_games import kuhn_poker
from tests.games.test_analysis import played

CPU = [0.0]


@pytest.fixture(autouse=True)
def cpu(monkeypatch):
    """The CPU time that the watchdog sees, which only the test moves."""
    monkeypatch.setattr(watchdog, "cpu_seconds", lambda block: CPU[0])


def let_pass(seconds, share_of_a_core=1):
    for _ in range(round(seconds / watchdog.TICK_SECONDS)):
        CPU[0] += watchdog.TICK_SECONDS * share_of_a_core
        ticker = Thread(target=watchdog.tick)
        ticker.start()
        ticker.join()


def search_with(worth):
    game = replace(kuhn_poker.GAME, heuristic=Heuristic(worth))
    with catching_faults(game):
        return play_game(game, game.resolve_options({}), 1, [Search(iterations=12)] * 2)


def test_a_search_may_take_any_time_while_the_games_calls_return():
    calls = []

    def worth(move, view, options):
        calls.append(let_pass(0.2))
        return 0

    assert search_with(worth).is_over
    assert len(calls) > 10


def test_one_long_call_is_interrupted_although_the_calls_that_it_makes_return():
    def worth(move, view, options):
        for _ in range(5):
            let_pass(0.1)
        return 0

    with pytest.raises(GameFailed, match=r"took over 0\.3 seconds"):
        search_with(worth)


def call_that(spend):
    with catching_faults(kuhn_poker.GAME):
        spend()
    return "returned"


def test_a_busy_machine_costs_a_game_nothing():
    assert call_that(lambda: let_pass(2, share_of_a_core=0.1)) == "returned"


def test_one_long_pause_such_as_a_garbage_collection_costs_a_game_nothing():
    def pause():
        let_pass(0.1)
        let_pass(0.05, share_of_a_core=40)

    assert call_that(pause) == "returned"


def test_a_call_that_only_sleeps_is_interrupted_too():
    with pytest.raises(GameFailed, match="took over"):
        call_that(lambda: let_pass(6, share_of_a_core=0))


def test_an_interruption_leaves_the_interpreter_as_it_was():
    with pytest.raises(GameFailed):
        call_that(lambda: let_pass(1))
    events = []
    sys.setprofile(lambda frame, event, argument: events.append(event))
    (lambda: None)()  # This never returns while an exception is thought to be on its way.
    sys.setprofile(None)
    assert (events[:2], sys.gettrace()) == (["call", "return"], None)


def test_a_match_whose_luck_hangs_has_none(run, installed, caplog):
    def value(state):
        let_pass(0.5)
        return [0.5, 0.5]

    game = installed(replace(kuhn_poker.GAME, id="slow-luck", luck=Luck(value=value)))
    (match,) = read_matches(played(run, game.id, 2))
    assert luck_in(match) == []
    assert "took over 0.3 seconds" in caplog.text
