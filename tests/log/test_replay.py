"""Whatever replays a stored log checks it."""

import pytest

from cardhall import v1
from cardhall.match.log import read_logs
from cardhall.match.luck import luck_in_journal
from cardhall.match.replay import positions_in_journal
from cardhall.match.wrong_entries import WrongEntry
from cardhall.tournaments.workers.offline import Job, play_for
from tests.write_golden import golden_log

CHANGED = 6


@pytest.fixture
def log():
    return next(read_logs(golden_log("junipoak")))


@pytest.fixture
def journal(log):
    """With a change that leaves every move legal."""
    stored = v1.Log()
    stored.CopyFrom(log)
    for entry in stored.entries:
        entry.ClearField("events")
    stored.entries[CHANGED - 1].sequence += 1
    return stored.SerializeToString()


@pytest.mark.parametrize(
    "use",
    [
        lambda journal: list(positions_in_journal(journal)),
        luck_in_journal,
        lambda journal: play_for(1, [Job(None, journal)], {}),
    ],
    ids=["loading", "luck", "a tournament's worker"],
)
def test_a_changed_entry_is_found(use, journal):
    with pytest.raises(WrongEntry, match=f"^entry {CHANGED} does not replay$") as caught:
        use(journal)
    assert caught.value.why.startswith("sequence is")
