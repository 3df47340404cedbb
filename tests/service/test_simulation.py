"""The match layer under seeded faults. benchmarks/reliability.py runs many more seeds."""

from collections import Counter

import pytest

from cardhall.service.hall.express import Express
from cardhall.service.hall.live import LiveMatch
from tests.support.builds import pure_only
from tests.support.simulation import UnreliableStore, simulate


def test_the_promises_hold_under_faults():
    tally = sum(map(simulate, range(25)), Counter())
    assert {
        "failed commits",
        "commits that landed but reported failure",
        "cancelled calls",
        "crashes",
        "timeouts",
        "duplicates answered",
        "refused as STALE_MOVE",
        "refused as TIMED_OUT",
    } <= set(tally), "the simulation no longer reaches every kind of trouble"


def test_a_seed_repeats_its_run():
    assert simulate(3) == simulate(3) != simulate(4)


def test_a_store_that_drops_a_write_is_caught():
    class Forgetful(UnreliableStore):
        def write(self, change, stored):
            if change.move_number < 5 or self.rng.random() < 0.8:
                super().write(change, stored)

    with pytest.raises(AssertionError, match="simulation seed 1: AssertionError"):
        simulate(1, Forgetful)


@pure_only
def test_publishing_before_the_commit_is_caught(monkeypatch):
    commit = LiveMatch._commit

    async def hasty(self, draft, caught_up):
        committed, self.position, self._latest = self.position, draft.position, draft.positions
        self.changed.fire()
        try:
            await commit(self, draft, caught_up)
        except BaseException:
            self.position = committed
            raise

    monkeypatch.setattr(LiveMatch, "_commit", hasty)
    with pytest.raises(AssertionError, match="published before it was committed"):
        simulate(1)


@pure_only
def test_an_express_that_acknowledges_before_the_commit_is_caught(monkeypatch):
    add = Express.add

    def hasty(self, match, draft, change, rider):
        rider.accepted(draft.start.sequence + 1)
        rider.accepted = rider.failed = lambda _: None
        add(self, match, draft, change, rider)

    monkeypatch.setattr(Express, "add", hasty)
    with pytest.raises(AssertionError, match="acknowledged early"):
        simulate(1)
