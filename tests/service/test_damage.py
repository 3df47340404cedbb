"""Damage fails only what it touches, by name, and can be found and removed."""

import asyncio
import json
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, nullcontext
from pathlib import Path

import pytest

from cardhall import v1
from cardhall.client import Player
from cardhall.match.refusals import Reason, Refusal
from cardhall.match.setup import Setup, id_from
from cardhall.service.checking import check_database
from cardhall.service.errors import StartupError
from cardhall.service.store import is_url
from cardhall.tournaments.api import TournamentService
from tests.cli.conftest import run  # noqa: F401
from tests.support.pages import run_sql, zero_pages
from tests.support.play import finished_match, make_moves, new_match, refused, timing
from tests.support.servers import cardhall, running_site
from tests.tournaments.organizer import organize
from tests.write_golden import GOLDEN


@pytest.fixture(autouse=True)
def seeded_match_ids(monkeypatch):
    """The ids decide which rows share a page, and how full each page is."""
    rng = random.Random(0)
    monkeypatch.setattr("cardhall.match.setup._new_id", lambda: id_from(rng.randbytes(10)))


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

    with refused("DATA_LOSS", "MATCH_DAMAGED") if damage is spoil_the_record else nullcontext():
        await client.call(client.admin.ErasePlayer, v1.ErasePlayerRequest(player_id="a"))
    assert "A" not in [seat.name async for it in client.list_matches() for seat in it.seats]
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


async def test_damage_that_stops_a_sound_match_makes_the_server_unhealthy(site):
    matches = [await new_match(site.client, labels={"k": f"{n}"}) for n in range(120)]
    await site.stop()
    zero_pages(site.db, "tags", 0)  # Not the last, which a server looks at as it starts.
    await site.start()
    runtime = site.server.context.runtime
    assert runtime.healthy
    with refused("UNAVAILABLE", "STORE_UNAVAILABLE", "run `cardhall check`"):
        await site.client.resign(matches[0].seats[0])
    await make_moves(site.client, matches[-1], 1)
    await site.advance(2)
    assert not runtime.healthy
    assert (await site.client.get_match(matches[0])).status == v1.MATCH_STATUS_RUNNING


@pytest.mark.parametrize("by_seat", [False, True])
async def test_erasing_and_deleting_need_no_rules(either_site, monkeypatch, by_seat):
    def uninstalled(header):
        raise Refusal(Reason.UNKNOWN_GAME, "there is no such game")

    site, seats = either_site, [Player(name="A", player_id="a"), Player(name="B")]
    key = await site.key("create")
    client = site.connect(api_key=key)
    ids = [(await make(client, seats=seats)).match_id for make in (finished_match, new_match)]
    monkeypatch.setattr(Setup, "read", uninstalled)
    await site.restart()
    client = site.connect(api_key=key)
    with refused("NOT_FOUND", "UNKNOWN_GAME"):
        await client.get_match(ids[0])
    by_seats = [{"match_seat": {"match_id": it, "seat": 0}} for it in ids]
    for fields in by_seats if by_seat else [{"player_id": "a"}]:
        await client.call(client.admin.ErasePlayer, v1.ErasePlayerRequest(**fields))
    names = [seat.name async for match in client.list_matches() for seat in match.seats]
    assert names == ["", "B"] * 2
    for match_id in ids:
        await delete(site.admin, match_id)
    assert [match async for match in client.list_matches()] == []


async def test_a_server_whose_keys_have_vanished_does_not_start_open(postgres_url):
    async with running_site(postgres_url) as site:
        await new_match(site.connect(api_key=await site.key("create")))
        await site.stop()
        run_sql(site.db, "TRUNCATE api_keys")  # It takes a zeroed page for an empty one.
        with pytest.raises(StartupError, match="table of keys is empty"):
            await site.start()


def test_a_damaged_file_of_schema_1_is_upgraded_or_else_recovered(run):  # noqa: F811
    shutil.copy(GOLDEN / "schema-1.db", "entries.db")
    zero_pages(Path("entries.db"), "entries", -1)  # It has part of an unfinished match.
    report = json.loads(run("check", "--db", "entries.db", "--json").out)
    assert 0 < len(report["damaged_matches"]) < report["matches"]

    shutil.copy(GOLDEN / "schema-1.db", "matches.db")
    on_the_page = zero_pages(Path("matches.db"), "matches", 0)
    run("check", "--db", "matches.db").fails(1, "try `cardhall recover`")
    lost = run("recover", "--db", "matches.db", "new.db", "--json").json["lost"]
    assert [it["kind"] for it in lost] == ["notes"] * on_the_page
    assert run("check", "--db", "new.db", "--json").json["matches"] == report["matches"]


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
