"""The match layer under seeded faults. benchmarks/reliability.py runs many more seeds."""

import gc
from collections import Counter
from functools import partial

import pytest

from cardhall import v1
from cardhall.service.runtime import moves
from cardhall.service.runtime.changes import ChangeRunner
from cardhall.service.runtime.live import LiveMatch
from tests.support.builds import pure_only
from tests.support.simulation import UnreliableStore, entry_count, simulate, spawn


@pytest.mark.slow
def test_the_promises_hold_under_faults():
    tally = sum(map(simulate, range(25)), Counter())
    assert {
        "failed commits",
        "commits that landed but reported failure",
        "cancelled calls",
        "crashes",
        "timeouts",
        "answers out of order",
        "reactions that ran out",
        "numbers above the lowest",
        "a game's own timeout moves",
        "watches started again",
        "duplicates answered",
        "refused as STALE_MOVE",
        "refused as TIMED_OUT",
    } <= set(tally), "the simulation no longer reaches every kind of trouble"


@pytest.mark.slow
def test_a_seed_repeats_its_run():
    assert simulate(3) == simulate(3) != simulate(4)


@pytest.mark.slow
def test_a_run_does_not_depend_on_how_often_python_collects_garbage():
    usual, tallies = gc.get_threshold(), []
    try:
        for allocations in (0, 100):
            gc.set_threshold(allocations, 2, 2)
            tallies.append(list(map(simulate, range(4, 8))))
    finally:
        gc.set_threshold(*usual)
    assert tallies[0] == tallies[1]


def test_a_store_that_drops_a_write_is_caught():
    class Forgetful(UnreliableStore):
        def write(self, change, stored):
            if change.move_number < 5 or self.rng.random() < 0.8:
                super().write(change, stored)

    with pytest.raises(AssertionError, match="simulation seed 1: AssertionError"):
        simulate(1, Forgetful)


def test_a_store_that_lets_a_write_land_on_another_history_is_caught():
    class Careless(UnreliableStore):
        def follows(self, change, stored):
            added = v1.Log.FromString(change.body).entries
            return entry_count(stored) + len(added) == change.entry_count

    with pytest.raises(AssertionError, match="simulation seed"):
        list(map(partial(simulate, store_type=Careless), range(25)))


@pure_only
def test_publishing_before_the_commit_is_caught(monkeypatch):
    draft_for, publish = ChangeRunner._draft_for, LiveMatch.publish

    def publish_at_once(self, change, now):
        draft = draft_for(self, change, now)
        draft.to_append()
        publish(change.match, draft)
        return draft

    monkeypatch.setattr(ChangeRunner, "_draft_for", publish_at_once)
    monkeypatch.setattr(LiveMatch, "publish", lambda self, draft: None)
    with pytest.raises(AssertionError, match="published before it was committed"):
        simulate(1)


@pytest.mark.slow
def test_acknowledging_before_the_commit_is_caught(monkeypatch):
    submit = moves.submit

    async def acknowledge_first(match, request, seat_in):
        if request.move_number != match.position.move_number:
            return await submit(match, request, seat_in)
        spawn(submit(match, request, seat_in))
        return match.position.sequence + 1

    monkeypatch.setattr(moves, "submit", acknowledge_first)
    with pytest.raises(AssertionError, match="acknowledged early"):
        simulate(1)
