"""The keys that join a tournament's matches in an exported table."""

import asyncio
import csv
import io
import re

import pytest

from cardhall import v1
from cardhall.client import Client
from cardhall.exports import Exporter, Format
from cardhall.match.log.matches import map_file
from cardhall.tournaments.reports.data import as_dict
from cardhall.tournaments.reports.from_logs import standings_of
from cardhall.tournaments.reports.rated_matches import RatedMatch, Records, rated_match
from cardhall.workers.jobs import Jobs
from tests.tournaments.organizer import organize


async def export(site, format, wanted=None, **options):
    def run():
        file = io.BytesIO()
        with Client(site.address) as client, Exporter(file, format) as exporter:
            exporter.add_from_server(client, wanted, **options)
        return file.getvalue(), exporter

    return await asyncio.to_thread(run)


async def assert_rate_gives_the_standings(organizer):
    wanted = v1.MatchFilter(tournament_id=organizer.id)
    played = await organizer.get()
    logs, _ = await export(organizer.site, Format.JSONL, wanted, token=organizer.token)
    records, matches = Records(), []
    for found in map_file(rated_match, io.BytesIO(logs), Jobs(1)):
        records.add(found) if isinstance(found, v1.TournamentRecord) else matches.append(found)
    counted = [it for it in [*matches, *records.walkovers()] if isinstance(it, RatedMatch)]
    assert as_dict(standings_of(counted, records.tournaments)) == as_dict(played)


def rows_of(table):
    return list(csv.DictReader(io.StringIO(table.decode())))


def matches_table_of(logs):
    file = io.BytesIO()
    with Exporter(file, Format.MATCHES_CSV) as exporter:
        exporter.add_file(io.BytesIO(logs))
    return rows_of(file.getvalue())


def pairs_in(rows):
    deals = {row["deal"] for row in rows}
    return sorted(sorted({it["match_id"] for it in rows if it["deal"] == deal}) for deal in deals)


@pytest.mark.slow
async def test_duplicate_deals_can_be_paired_from_a_server_and_from_files(site, monkeypatch):
    organizer = await (await organize(site, "greedy", "random")).start()
    listed = await organizer.matches()
    keyed, _ = await export(site, Format.JSONL)
    logs, _ = keyed.split(b'{"tournamentRecord"')
    plain, count = re.subn(rb',"tournament":\{.*?\}', b"", logs)  # As earlier releases wrote it.
    assert count == len(listed)
    monkeypatch.setattr(site.store, "load", None)  # Results need no log.
    rows = rows_of((await export(site, Format.MATCHES_CSV))[0])
    assert {(it["match_id"], it["tournament_id"], it["deal"], it["counts"]) for it in rows} == {
        (it.match_id, organizer.id, str(it.deal), "1") for it in listed
    }
    assert [len(pair) for pair in pairs_in(rows)] == [2, 2]
    assert matches_table_of(keyed) == rows
    assert pairs_in(matches_table_of(plain)) == pairs_in(rows)


@pytest.mark.slow
async def test_the_matches_of_a_deal_that_was_played_again_do_not_count(site):
    organizer = await organize(site, "ada", "greedy", duplicate=True, max_errors=1)
    await organizer.start()
    slips = [999]
    await organizer.play("ada", lambda turn: slips.pop() if slips else 0)
    await organizer.call("ReplayForfeits", outage_start_time={})
    await organizer.play("ada")
    listed = await organizer.matches()
    finished = {it.match_id for it in listed if it.status == v1.MATCH_STATUS_FINISHED}
    rows = rows_of((await export(site, Format.MATCHES_CSV))[0])
    assert {it["match_id"] for it in rows if it["counts"] == "1"} == finished
    assert len({it["match_id"] for it in rows if it["counts"] == "0"}) == 4
    assert matches_table_of((await export(site, Format.JSONL))[0]) == rows
    await assert_rate_gives_the_standings(organizer)


@pytest.mark.slow
async def test_walkovers_are_listed_or_else_mentioned(site):
    organizer = await organize(site, "greedy", "random", "absent", deals=1)
    await organizer.call("ReportFault", entrant=2, reason="broke a rule", disqualify=True)
    await organizer.start()
    walkovers = [it for it in await organizer.matches() if not it.match_id]
    wanted = v1.MatchFilter(tournament_id=organizer.id)
    table, exporter = await export(site, Format.MATCHES_CSV, wanted)
    rows = [row for row in rows_of(table) if row["status"] == "walkover"]
    assert (len(rows), exporter.missing_walkovers) == (2 * len(walkovers), {}) != (0, {})
    assert {(it["name"], it["rank"], it["forfeited"]) for it in rows} == {
        ("greedy", "1", "0"),
        ("random", "1", "0"),
        ("absent", "2", "1"),
    }
    await assert_rate_gives_the_standings(organizer)
    logs, exporter = await export(site, Format.JSONL)
    assert (matches_table_of(logs), exporter.missing_walkovers) == (rows_of(table), {})
    some = v1.MatchFilter(tournament_id=organizer.id, start_time={"seconds": 1})
    for format, filter in ((Format.JSONL, some), (Format.MOVES_CSV, wanted)):
        _, exporter = await export(site, format, filter)
        assert exporter.missing_walkovers == {organizer.id: len(walkovers)}
