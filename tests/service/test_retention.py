"""Old matches go, by --keep-matches or by `cardhall delete`, and nothing that is in use does."""

import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from cardhall import v1
from cardhall.client import Player
from cardhall.match.log import log_lines
from cardhall.service.store import is_url
from cardhall.tournaments.api import TournamentService
from tests.support.pages import rows_of
from tests.support.play import finished_match, make_moves, new_match, refused
from tests.support.postgres import psql
from tests.support.servers import running_site
from tests.tournaments.organizer import organize, play_some

KEEP = 100
SETTINGS = {"keep_matches": timedelta(seconds=KEEP), "open_to_all": True}


@pytest.fixture(params=["sqlite", "postgres"])
async def site(request, tmp_path):
    sqlite = request.param == "sqlite"
    db = tmp_path / "site.db" if sqlite else request.getfixturevalue("postgres_url")
    async with running_site(db, [TournamentService], **SETTINGS) as site:
        yield site


async def pass_time(site, seconds):
    """And then long enough for a round of retention."""
    site.clock.jump(seconds)
    await site.advance(1)


async def stored(site):
    return {match.match_id async for match in site.admin.list_matches()}


async def delete(site, match_ids, **fields):
    request = v1.DeleteMatchesRequest(match_ids=match_ids, **fields)
    return set((await site.admin.call(site.admin.admin.DeleteMatches, request)).match_ids)


def tables_with_rows(db):
    if is_url(db):
        tables = psql(db, "SELECT tablename FROM pg_tables WHERE schemaname = 'cardhall'").split()
        some = [f"SELECT '{it}' WHERE EXISTS (SELECT FROM cardhall.{it})" for it in tables]
        return set(psql(db, " UNION ".join(some)).split())
    return {
        it for _, it, *_ in rows_of(db, "sqlite_master WHERE type = 'table'") if rows_of(db, it)
    }


async def test_a_match_is_kept_from_its_end_and_an_unfinished_one_stays(site):
    early, running = await finished_match(site.client), await new_match(site.client)
    late, waiting = await new_match(site.client), await site.client.create_match("junipoak", 2)
    await pass_time(site, KEEP - 20)
    await site.client.resign(late.seats[0])
    assert len(await stored(site)) == 4
    assert await site.client.get_match(early)
    await pass_time(site, 20)
    assert await stored(site) == {running.match_id, late.match_id, waiting.match_id}
    with refused("NOT_FOUND", "UNKNOWN_MATCH"):
        await site.client.get_match(early)
    await pass_time(site, KEEP)
    assert await stored(site) == {running.match_id, waiting.match_id}
    await make_moves(site.client, running, 1)


async def test_nothing_is_deleted_by_default(site):
    await site.restart()
    match = await finished_match(site.client)
    await pass_time(site, 10**9)
    assert await stored(site) == {match.match_id}


async def test_play_leaves_nothing_behind(site):
    client = site.connect(api_key=await site.key("create", "read"))
    seats = [Player(name="A", player_id="a"), Player()]
    match = await finished_match(client, seats=seats, labels={"k": "v"})
    await site.store.add_incident(match.match_id, v1.Incident(seat=0, disconnection={}), keep=1)
    cursor = [item.cursor async for item in client.read_feed()][-1]
    await (await organize(site, "greedy", "random")).start()
    await pass_time(site, KEEP + 1)
    # These grow with keys, games, servers and restarts.
    bounded = {"settings", "api_keys", "games", "feeds", "feed_gaps", "outages", "claims"}
    assert tables_with_rows(site.db) <= bounded
    later = await new_match(client)
    assert [item.match.match_id async for item in client.read_feed(cursor)] == [later.match_id]


async def test_a_tournament_keeps_its_matches_until_it_goes_itself(site):
    tournament = await (await organize(site, "greedy", "random", "late")).start()
    await tournament.call("PauseTournament")
    played = await stored(site)
    assert played
    await pass_time(site, 2 * KEEP)
    assert (await delete(site, played), await stored(site)) == (set(), played)
    await tournament.call("CancelTournament")
    await site.restart(after=KEEP - 20, **SETTINGS)  # It then returns to what it had spared.
    await site.settle()
    assert await stored(site) == played
    assert await delete(site, played, dry_run=True) == played
    await pass_time(site, 21)
    assert await stored(site) == set()
    with refused("NOT_FOUND", "UNKNOWN_TOURNAMENT"):
        await tournament.get()


async def test_a_ladder_loses_its_matches_and_request_ids_but_not_its_ratings(site):
    ladder = await (await organize(site, "mine", deals=None, ladder={"anchor": "random"})).start()
    await play_some(ladder, "mine", 3)
    await ladder.call("ReportFault", entrant=1, reason="slow", request_id="r" * 16)
    await ladder.call("CancelTournament")
    before = await ladder.get()
    assert (before.ended_count, "receipts" in tables_with_rows(site.db)) == (3, True)
    await pass_time(site, KEEP + 1)
    await site.restart(**SETTINGS)
    assert (await stored(site), await ladder.get()) == (set(), before)
    assert "receipts" not in tables_with_rows(site.db)
    assert len(await ladder.matches()) == 3


async def test_a_ladders_match_stays_until_its_result_is_recorded(site, monkeypatch):
    async def nothing(self, state):
        return []

    ladder = await (await organize(site, "mine", deals=None, ladder={"anchor": "random"})).start()
    with monkeypatch.context() as patch:
        patch.setattr("cardhall.tournaments.runtime.results.ResultCollector.collect", nothing)
        await play_some(ladder, "mine", 1)
        assert await delete(site, await stored(site)) == set()
    await site.advance(3)
    assert len(await delete(site, await stored(site))) == 1
    assert (await ladder.get()).ended_count == 1


async def test_an_imported_match_is_kept_from_its_import(site):
    match = await finished_match(site.client)
    file = "".join(log_lines(await site.client.get_log(match))).encode()
    await pass_time(site, 2 * KEEP)
    await site.client.call(site.client.logs.ImportLogs, v1.ImportLogsRequest(file=file))
    for wait, left in [(KEEP - 20, {match.match_id}), (20, set())]:
        await site.restart(after=wait, **SETTINGS)
        await pass_time(site, 10)
        assert await stored(site) == left


async def test_deleting_many_spares_the_unfinished_and_is_bounded(site):
    over, running = await finished_match(site.client), await new_match(site.client)
    named = [over.match_id, over.match_id, running.match_id, "a" * 16, "\0"]
    assert await delete(site, named, dry_run=True) == {over.match_id}
    assert len(await stored(site)) == 2
    assert [await delete(site, named) for _ in range(2)] == [{over.match_id}, set()]
    assert await stored(site) == {running.match_id}
    with refused("INVALID_ARGUMENT", "BAD_REQUEST", "up to 500"):
        await delete(site, ["a"] * 501)


async def test_another_server_takes_the_work_over_and_forgets_the_match(postgres_url):
    async with (
        running_site(postgres_url, **SETTINGS) as first,
        running_site(postgres_url, clock=first.clock) as reader,
    ):
        await first.settle()
        async with running_site(postgres_url, clock=first.clock, **SETTINGS) as second:
            match = await finished_match(reader.client)
            await first.stop()
            await pass_time(second, KEEP + 1)
        with refused("NOT_FOUND", "UNKNOWN_MATCH"):
            await reader.client.get_match(match)


async def test_a_sqlite_file_uses_its_free_pages_again(tmp_path):
    async with running_site(tmp_path / "site.db", **SETTINGS) as site:
        sizes = []
        for _ in range(3):
            for _ in range(20):
                await site.client.resign((await new_match(site.client)).seats[0])
            await pass_time(site, KEEP + 1)
            await site.advance(1)
            with closing(sqlite3.connect(site.db)) as db:
                sizes.append(db.execute("PRAGMA page_count").fetchone()[0])
            assert site.db.with_name("site.db-wal").stat().st_size < 50_000
    assert sizes[2] <= sizes[0] + 2
