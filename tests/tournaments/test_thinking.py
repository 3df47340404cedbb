"""The CPU time that an owner reports for the programs that it runs."""

import pytest

from cardhall import v1
from tests.support.play import refused
from tests.tournaments.organizer import organize


async def test_totals_replace_earlier_ones_and_outlast_the_tournament_and_a_restart(site):
    organizer = await (await organize(site, "ada", "bob")).start()
    first, last = v1.Thinking(moves=1), v1.Thinking(moves=40, cpu_seconds=0.5, timeouts=2)
    await organizer.call("ReportThinking", thinking={0: first})
    await organizer.call("CancelTournament")
    for _ in range(2):
        await organizer.call("ReportThinking", thinking={0: last})
    await site.restart()
    ada, bob = sorted(
        (await organizer.call("GetTournament")).tournament.standings, key=lambda it: it.entrant
    )
    assert (ada.thinking, ada.faults.timeouts, bob.HasField("thinking")) == (last, 2, False)


@pytest.mark.parametrize(("entrant", "seconds"), [(2, 1), (0, -1), (0, float("nan"))])
async def test_a_report_that_makes_no_sense_is_refused(site, entrant, seconds):
    organizer = await organize(site, "ada", "bob")
    with refused("INVALID_ARGUMENT", "BAD_REQUEST"):
        await organizer.call("ReportThinking", thinking={entrant: v1.Thinking(cpu_seconds=seconds)})
