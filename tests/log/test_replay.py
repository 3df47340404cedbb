"""Whatever replays a stored log checks it."""

import pytest

from cardhall import v1
from cardhall.analysis.luck import luck_in_journal
from cardhall.match.log import read_logs, verify
from cardhall.match.record import Occupant, Record
from cardhall.match.replay.loop import positions_in_journal
from cardhall.match.replay.wrong_entries import WrongEntry
from cardhall.match.updates.encoding import summary_of
from cardhall.service.store.reindexing import reindexed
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


def test_an_upgrade_logs_a_changed_entry_and_goes_on(log, journal, caplog):
    summary, record = summary_of(verify(log)), Record((Occupant(),) * log.header.seat_count)
    found = reindexed(summary.match_id, summary.SerializeToString(), record.to_json(), journal, 0)
    assert found.digest == 0
    assert f"match {summary.match_id} is damaged" in caplog.text
