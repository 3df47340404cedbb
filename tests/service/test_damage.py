"""Damage fails only what it touches, by name, and can be found and removed."""

import asyncio
import json
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from cardhall import v1
from cardhall.client import Player
from cardhall.match.setup import id_from
from cardhall.service.checking import check_database
from cardhall.service.store import is_url
from cardhall.service.store.sqlite.recovery import recover
from cardhall.tournaments.api import TournamentService
from tests.cli.conftest import run  # noqa: F401
from tests.support.play import finished_match, make_moves, new_match, refused, timing
from tests.support.postgres import psql
from tests.support.servers import cardhall, running_site
from tests.tournaments.organizer import organize
from tests.write_golden import GOLDEN


@pytest.fixture(autouse=True)
def seeded_match_ids(monkeypatch):
    """The ids decide which rows share a page, and how full each page is."""
    rng = random.Random(0)
    monkeypatch.setattr("cardhall.match.setup._new_id", lambda: id_from(rng.randbytes(10)))


def run_sql(db, statement):
    if is_url(db):
        psql(db, f"SET search_path = cardhall; {statement}")
    else:
        with closing(sqlite3.connect(db)) as connection, connection:
            connection.execute(statement)


def change_a_byte_of_the_seed(db, match_id):
    if is_url(db):
        at = "position('\\x0a40'::bytea IN body) + 1"
        changed = f"set_byte(body, {at}, CASE get_byte(body, {at}) WHEN 48 THEN 49 ELSE 48 END)"
        run_sql(db, f"UPDATE entries SET body = {changed} WHERE position('{match_id}' IN body) > 0")
        return
    with closing(sqlite3.connect(db)) as connection, connection:
        found = "SELECT id, body FROM entries WHERE instr(body, ?)"
        row, body = connection.execute(found, (match_id.encode(),)).fetchone()
        seed = v1.Log.FromString(body).header.secret.seed.encode()
        body = body.replace(seed, (b"1" if seed[:1] == b"0" else b"0") + seed[1:])
        connection.execute("UPDATE entries SET body = ? WHERE id = ?", (body, row))


def spoil_the_record(db, match_id):
    run_sql(db, f"UPDATE matches SET record = '{{' WHERE match_id = '{match_id}'")


def zero_pages(db, table, *places):
    """Those of its leaves that are at these places. Gives how many rows they held."""
    with closing(sqlite3.connect(db)) as connection:
        leaves = "SELECT pageno, pgsize, ncell FROM dbstat WHERE name = ? AND pagetype = 'leaf'"
        found = connection.execute(leaves, (table,)).fetchall()
    with db.open("r+b") as file:
        for page, size, _ in (found[place] for place in places):
            file.seek((page - 1) * size)
            file.write(bytes(size))
    return sum(found[place][2] for place in places)


async def delete(client, match_id):
    return await client.call(client.admin.DeleteMatch, v1.DeleteMatchRequest(match_id=match_id))


@pytest.mark.slow
@pytest.mark.parametrize("damage", [change_a_byte_of_the_seed, spoil_the_record])
async def test_a_damaged_match_is_named_logged_once_and_deletable(either_site, damage):
    site, seats = either_site, [Player(name="A", player_id="a"), Player()]
    over, sound = [await finished_match(site.client, seats=seats) for _ in range(2)]
    live = await new_match(site.client, timing=timing(move_limit=1))
    damaged = sorted([over.match_id, live.match_id])
    await site.stop()
    for match_id in damaged:
        damage(site.db, match_id)
    await site.start()
    client = site.admin

    for match_id in damaged * 2:
        with refused("DATA_LOSS", "MATCH_DAMAGED") as caught:
            await client.get_match(match_id)
        assert match_id in caught.value.message
        await site.advance(2)
    logged = [line["match_id"] for line in site.log_lines() if line["level"] == "error"]
    assert sorted(logged) == damaged
    assert site.server.context.runtime.healthy
    assert len([match async for match in client.list_matches()]) == 3
    assert sorted((await check_database(str(site.db))).damaged_matches) == damaged

    with refused("DATA_LOSS", "MATCH_DAMAGED"):
        await client.call(client.admin.ErasePlayer, v1.ErasePlayerRequest(player_id="a"))
    assert (await client.get_match(sound)).seats[0].name == ""
    for match_id in damaged:
        await delete(client, match_id)
    report = await check_database(str(site.db))
    assert (report.is_sound, report.matches) == (True, 1)


@pytest.mark.slow
@pytest.mark.parametrize("table", ["entries", "matches"])
async def test_a_zeroed_page_fails_only_its_matches(site, table, tmp_path):
    matches = [await new_match(site.client) for _ in range(40)]
    await site.stop()
    zero_pages(site.db, table, 1)
    await site.start()
    client = site.client

    answers = await asyncio.gather(*map(client.get_match, matches), return_exceptions=True)
    failures = [it for it in answers if isinstance(it, Exception)]
    damaged = {it.parameters["match_id"] for it in failures}
    assert {it.reason for it in failures} == {"MATCH_DAMAGED"}
    assert len(damaged) < 20
    assert site.server.context.runtime.healthy
    assert len([match async for match in client.list_matches()]) == 40
    await make_moves(client, matches[-1], 2)

    check = await asyncio.to_thread(cardhall, "check", "--db", site.db, "--json")
    report = json.loads(check.stdout)
    assert (check.returncode, set(report["damaged_matches"])) == (1, damaged)
    assert report["damaged_pages"]
    backup = await asyncio.to_thread(cardhall, "backup", "--db", site.db, tmp_path / "copy.db")
    assert (backup.returncode, "is damaged" in backup.stderr) == (1, True)

    # One of these fails among the writes that it shares a commit with.
    await asyncio.gather(*(delete(site.admin, it) for it in damaged), new_match(client))
    await site.restart()
    request = v1.ListMatchesRequest(page_size=41 - len(damaged))
    page = await site.client.call(site.client.matches.ListMatches, request)
    assert (len(page.matches), page.next_page_token) == (request.page_size, "")
    for match_id in damaged:
        with refused("NOT_FOUND", "UNKNOWN_MATCH"):
            await site.client.get_match(match_id)
    assert not (await check_database(str(site.db))).damaged_matches


@pytest.mark.slow
async def test_a_zeroed_page_of_unfinished_matches_stops_no_other_clock(site):
    clocks = timing(move_limit=100, max_timeouts=9)
    matches = await asyncio.gather(*(new_match(site.client, timing=clocks) for _ in range(150)))
    await site.stop()
    zero_pages(site.db, "live", 1)
    await site.start()
    await site.advance(101)

    listed = [match async for match in site.client.list_matches()]
    damaged = [match.match_id for match in listed if match.damaged]
    assert (len(listed), 0 < len(damaged) < 100) == (len(matches), True)
    assert {match.move_number for match in listed if not match.damaged} == {1}
    await delete(site.admin, damaged[0])
    assert len([match async for match in site.client.list_matches()]) == len(matches) - 1


async def test_a_zeroed_page_of_an_index_is_logged_and_does_not_stop_the_feed(site):
    key = await site.key("create")
    match = await new_match(site.connect(api_key=key))
    await site.stop()
    zero_pages(site.db, "changes_by_owner", 0)
    await site.start()
    client = site.connect(api_key=key)
    cursor = (await anext(client.read_feed())).cursor
    await make_moves(client, match, 1)
    assert [item.match.move_number async for item in client.read_feed(cursor)] == [1]

    for _ in range(2):
        with refused("UNAVAILABLE", "STORE_UNAVAILABLE", "run `cardhall check`"):
            await new_match(client)
    logged = [line["event"] for line in site.log_lines() if line["level"] == "error"]
    assert logged == ["database is damaged"]


def test_a_damaged_file_of_schema_1_is_upgraded_or_else_recovered(run):  # noqa: F811
    shutil.copy(GOLDEN / "schema-1.db", "entries.db")
    zero_pages(Path("entries.db"), "entries", -1)  # It has part of an unfinished match.
    report = json.loads(run("check", "--db", "entries.db", "--json").out)
    assert 0 < len(report["damaged_matches"]) < report["matches"]

    shutil.copy(GOLDEN / "schema-1.db", "matches.db")
    lost = zero_pages(Path("matches.db"), "matches", 0)
    run("check", "--db", "matches.db").fails(1, "try `cardhall recover`")
    assert "lost rows: matches." in run("recover", "--db", "matches.db", "new.db").err
    assert run("check", "--db", "new.db", "--json").json["matches"] == report["matches"] - lost
    run("recover", "--db", "matches.db", "new.db").fails(1, "never overwrites")


async def test_reading_a_match_does_not_need_its_bots(tmp_path):
    (tmp_path / "mine.py").write_text("def bot(turn): return 0")
    command = "tournament --game joker-poker --bots mine:bot,greedy --deals 1 --db x.db --logs log"
    assert cardhall(*command.split(), cwd=tmp_path).returncode == 0
    (tmp_path / "mine.py").unlink()
    async with running_site(tmp_path / "x.db", [TournamentService]) as site:
        listed = [match async for match in site.client.list_matches()]
        found = [await site.client.get_match(match.match_id) for match in listed]
    assert [match.status for match in found] == [v1.MATCH_STATUS_FINISHED] * 2
    bot = sys.executable, "-c", "from cardhall.client import run_bot; run_bot(lambda update: 0)"
    debugged = cardhall("debug", tmp_path / "log", "--at", 0, "--", *bot)
    assert "The bot's move" in debugged.stdout, debugged.stderr


@pytest.mark.slow
@pytest.mark.parametrize("table", ["entries", "matches", "live", "tags", "tags_by_creation"])
async def test_recovering_loses_only_the_matches_on_the_damaged_pages(site, table, tmp_path):
    key = await site.key("admin")
    client = site.connect(api_key=key)
    await asyncio.gather(*(new_match(client, labels={"k": "v"}) for _ in range(200)))
    await site.stop()
    rows_lost = zero_pages(site.db, table, 0, 2)  # The rows between them must be found too.
    old, site.db = site.db, tmp_path / "new.db"
    assert recover(old, site.db) == ([] if table == "tags_by_creation" else [table])

    await site.start()
    client = site.connect(api_key=key)
    report = await check_database(str(site.db))
    assert not report.damaged_pages
    for match_id in report.damaged_matches:
        await delete(client, match_id)
    listed = [match async for match in client.list_matches(v1.MatchFilter(labels={"k": "v"}))]
    assert len(listed) == 200 - (0 if table.startswith("tags") else rows_lost)
    assert len([item async for item in client.read_feed()]) == len(listed)


async def test_a_damaged_tournament_is_named_and_deletable(tmp_path):
    async with running_site(tmp_path / "site.db", [TournamentService]) as site:
        await organize(site, "greedy", "random")
        await site.stop()
        run_sql(site.db, "UPDATE tournament_commits SET body = x'00'")
        await site.start()
        client = site.admin
        (tournament_id,) = (await check_database(str(site.db))).damaged_tournaments
        with refused("DATA_LOSS", "TOURNAMENT_DAMAGED"):
            request = v1.GetTournamentRequest(tournament_id=tournament_id)
            await client.call(client.tournaments.GetTournament, request)
        request = v1.DeleteTournamentRequest(tournament_id=tournament_id)
        await client.call(client.tournaments.DeleteTournament, request)
        assert (await check_database(str(site.db))).is_sound


async def test_erasing_beside_a_reader_waits_for_nothing_and_finishes_later(site, tmp_path):
    def is_on_disk():
        search = ["grep", "-rq", "Zebediah", tmp_path]  # Opening the file here would drop locks.
        return subprocess.run(search).returncode == 0

    await new_match(site.client, seats=[Player(name="Zebediah", player_id="z"), Player()])
    erase = site.admin.admin.ErasePlayer, v1.ErasePlayerRequest(player_id="z")
    # With this, waiting for the reader would outlast the call's deadline.
    await site.store._db.read(lambda db: db.execute("PRAGMA busy_timeout = 60000").fetchall())
    with closing(sqlite3.connect(site.db, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM matches").fetchall()
        assert (await site.admin.call(*erase)).still_on_disk
        await site.advance(1)
        assert is_on_disk()
        reader.execute("COMMIT")
        await site.advance(1)
        assert not is_on_disk()
    assert not (await site.admin.call(*erase)).still_on_disk
