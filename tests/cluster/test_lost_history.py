"""A failover or a restore takes the store back while servers run. History must never fork."""

import asyncio
from contextlib import AsyncExitStack
from functools import cache

import pytest

from cardhall import v1
from cardhall.client import Retry
from cardhall.match.log import verify
from cardhall.service.api.matches import feed
from cardhall.service.store import open_store
from cardhall.tournaments.api import TournamentService
from tests.service.test_my_games import abort
from tests.store.test_contract import creation, found
from tests.support.backups import PostgresBackup, SqliteBackup
from tests.support.clock import FakeClock
from tests.support.play import history, look, make_moves, new_match, refused
from tests.support.postgres import Postgres, psql
from tests.support.servers import running_site
from tests.tournaments.organizer import organize


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(feed, "POLL_SECONDS", 0.01)


async def read_all(client, after=""):
    return [item async for item in client.read_feed(after)]


def losses_logged_by(site):
    return [line for line in site.log_lines() if line["event"].startswith("the store has lost")]


async def play_last_moves(client, match, count):
    """make_moves() plays the first legal ones, so these make another history."""
    for _ in range(count):
        seat = match.seats[(await look(client, match.seats[0])).seat_to_act]
        update = await look(client, seat)
        await client.submit(seat, update, len(update.legal_moves) - 1)


async def test_a_promoted_standby_that_lacks_two_moves():
    async with AsyncExitStack() as stack:
        primary = stack.enter_context(Postgres(fsync="off"))
        standby = stack.enter_context(primary.standby())
        url = primary.url("postgres?target_session_attrs=read-write")
        url, clock = url.replace("/postgres?", f",127.0.0.1:{standby.port}/postgres?"), FakeClock()
        a, b = [
            await stack.enter_async_context(running_site(url, clock=clock, open_to_all=True))
            for _ in range(2)
        ]
        match = await new_match(a.client, "joker-poker", seed="fork")
        await make_moves(a.client, match, 2)
        key = await a.key("create")
        backend = a.connect(api_key=key)
        table = await new_match(backend, seats=[None, None])
        (kept,) = await read_all(backend)
        written = psql(primary.url("postgres"), "SELECT pg_current_wal_lsn()")
        while (
            psql(standby.url("postgres"), f"SELECT pg_last_wal_replay_lsn() < '{written}'") == "t"
        ):
            pass
        await asyncio.to_thread(standby.stop)
        await abort(backend, table)
        (lost,) = await read_all(backend, kept.cursor)
        await make_moves(a.client, match, 2)
        seat = match.seats[(await look(a.client, match.seats[0])).seat_to_act]
        lost_turn, lost_events = await look(a.client, seat), await history(a.client, seat)
        a.store.peers._listeners.clear()  # So that it learns of nothing before its next write.
        for step in (primary.stop, standby.start, standby.promote):
            await asyncio.to_thread(step)

        clock.jump(0.5)
        await play_last_moves(b.connect(Retry()), match, 2)
        with refused("ABORTED", "STALE_MOVE"):
            await a.connect(Retry()).submit(seat, lost_turn, 0)
        (logged,) = losses_logged_by(a)
        assert (logged["match_id"], logged["moves_in_memory"]) == (match.match_id, 4)

        # The other server numbers a newer change first, and has never seen the lost number.
        backend = b.connect(Retry(), api_key=key)
        newer = await new_match(backend)
        await read_all(backend)
        set_back, *rest = await read_all(backend, lost.cursor)
        assert (set_back.cursor, set_back.set_back.lost_cursor) == (kept.cursor, lost.cursor)
        assert [it.match.match_id for it in rest] == [newer.match_id, table.match_id]

        # This watch resumes within the new history's length, on a server that never saw the old.
        last = lost_events[-1]
        options = v1.WatchOptions(after_sequence=last.sequence, after_time=last.time)
        await make_moves(b.client, match, 2)
        request = v1.WatchMatchRequest(match_id=match.match_id, options=options)
        with refused("OUT_OF_RANGE", "BEYOND_END"):
            await anext(b.client.stream(b.client.matches.WatchMatch, request))

        await make_moves(a.client, match, 2)
        await b.client.play_many(lambda _: 0, match.seats)
        log = await a.client.get_log(match)
        assert log == await b.client.get_log(match)
        assert verify(log).status == v1.MATCH_STATUS_FINISHED


async def test_no_statement_fails_for_having_been_prepared_before_a_restore(postgres_url):
    store = await open_store(postgres_url)
    backup = PostgresBackup(postgres_url)
    await store.append(creation("a"))
    backup.restore()
    await store.append(creation("b"))
    assert await found(store, everything=True) == "b"
    await store.close()


@pytest.fixture(params=[SqliteBackup, PostgresBackup])
async def site(request, tmp_path):
    """With back_up(), which gives a function that restores the backup, by default while serving."""
    in_file = request.param is SqliteBackup
    db = tmp_path / "site.db" if in_file else request.getfixturevalue("postgres_url")
    async with running_site(db, [TournamentService]) as site:

        async def back_up():
            await site.settle()
            backup = request.param(db)

            async def restore(stopped=False):
                await (site.stop() if stopped else site.settle())
                backup.restore()
                if stopped:
                    await site.start()
                await site.advance(2)

            return restore

        site.back_up, site.client = back_up, site.connect(Retry())
        yield site


async def test_a_restore_ends_open_watches_and_play_goes_on(site):
    client = site.client
    match = await new_match(client)
    await make_moves(client, match, 2)
    restore = await site.back_up()
    await make_moves(client, match, 2)
    newer = await new_match(client)
    updates = client.watch(match)
    assert (await anext(updates)).move_number == 4
    await restore()

    with refused("OUT_OF_RANGE", "BEYOND_END"):
        await anext(updates)
    assert (await look(client, match)).move_number == 2
    with refused("NOT_FOUND", "UNKNOWN_MATCH"):
        await client.get_match(newer)
    await client.play_many(lambda _: 0, match.seats)
    assert verify(await client.get_log(match)).status == v1.MATCH_STATUS_FINISHED
    assert [line["moves_stored"] for line in losses_logged_by(site)] == [2]


async def test_a_bot_plays_on_through_a_restore(site):
    match = await new_match(site.client)
    restore, asked = await site.back_up(), []

    async def bot(update):
        asked.append(update.move_number)
        if asked == [0, 1, 2, 3]:
            await restore()
        return 0

    outcomes = await site.client.play_many(bot, match.seats)
    assert asked[:8] == [0, 1, 2, 3] * 2
    assert outcomes[match.match_id] == verify(await site.client.get_log(match)).outcome


@pytest.mark.parametrize("stopped", [False, True])
async def test_a_feed_withdraws_what_a_restore_lost_and_repeats_what_remains(site, stopped):
    key = await site.key("create")
    client = site.connect(Retry(), api_key=key)
    over, ended, moved = [await new_match(client) for _ in range(3)]
    await abort(client, over)
    kept = (await read_all(client))[-1].cursor
    restore = await site.back_up()
    await site.advance(1)
    await abort(client, ended)
    await make_moves(client, moved, 2)
    await abort(client, await new_match(client))
    lost = (await read_all(client, kept))[-1].cursor
    await restore(stopped)

    client = site.connect(Retry(), api_key=key)
    # Once before the restored feed has given any number, and once after it has passed the cursor.
    for _ in range(2):
        set_back, *rest = await read_all(client, lost)
        assert set_back == v1.FeedItem(cursor=kept, set_back={"lost_cursor": lost})
        assert sorted(
            (it.match.match_id, it.match.status, it.match.move_number) for it in rest
        ) == [
            (match_id, v1.MATCH_STATUS_RUNNING, 0)
            for match_id in sorted([ended.match_id, moved.match_id])
        ]
    assert await read_all(client, kept) == rest
    await site.restart(after=1)
    client = site.connect(api_key=key)
    await abort(client, ended)
    assert [it.match.match_id for it in await read_all(client, rest[-1].cursor)] == [ended.match_id]


async def test_an_open_feed_is_told_of_a_restore_that_only_removes_a_match(site):
    client = site.connect(Retry(), api_key=await site.key("create"))
    restore, items = await site.back_up(), client.watch_feed()
    await new_match(client)
    lost = (await anext(items)).cursor
    await restore()
    set_back = await anext(items)
    assert (set_back.set_back.lost_cursor, set_back.cursor < lost) == (lost, True)
    newer = await new_match(client)
    assert (await anext(items)).match.match_id == newer.match_id


async def joined(site):
    match = await new_match(site.client, seats=[None, None])
    return lambda: site.client.join_match(match.invitation_code)


async def reissued(site):
    match = await new_match(site.client)
    request = v1.ReissueSeatTokenRequest(seat=0)

    async def grant():
        reissue = site.client.matches.ReissueSeatToken
        return (await site.client.call(reissue, request, match.owner_token)).seat

    return grant


async def quick_matched(site):
    async def grant():
        request = v1.QuickMatchRequest(game_id="junipoak", seat_count=3, no_bots=True)
        return (await site.client.call(site.client.matches.QuickMatch, request)).seat

    await grant()
    return grant


async def rematched(site):
    old = await new_match(site.client, seats=[None, None])

    async def grant():
        seat = await site.client.join_match(old.invitation_code)
        await abort(site.client, old)
        rematch = site.client.matches.Rematch
        return (await site.client.call(rematch, v1.RematchRequest(), seat.token)).seat

    return grant


@pytest.mark.parametrize("prepare", [joined, reissued, quick_matched, rematched])
async def test_a_lost_seat_token_is_not_the_next_takers(site, prepare):
    grant = await prepare(site)
    restore = await site.back_up()
    lost = await grant()
    await restore()
    taken = await grant()
    assert (taken.match_id, taken.seat) == (lost.match_id, lost.seat)
    await look(site.client, taken)
    with refused("UNAUTHENTICATED", "BAD_CREDENTIALS"):
        await look(site.client, lost)
    with refused("UNAUTHENTICATED", "BAD_CREDENTIALS"):
        await site.client.call(site.client.matches.LeaveMatch, v1.LeaveMatchRequest(), lost.token)


async def test_a_lost_entrant_token_is_not_the_next_entrants(site):
    organizer, client = await organize(site, "first"), site.client

    async def grants():
        register = v1.RegisterEntrantsRequest(entrants=[{"name": "second"}])
        reissue = v1.ReissueEntrantTokenRequest(entrant=0)
        new = await client.call(client.tournaments.RegisterEntrants, register, organizer.token)
        again = await client.call(client.tournaments.ReissueEntrantToken, reissue, organizer.token)
        return new.entrants[0].token, again.entrant.token

    restore = await site.back_up()
    lost_tokens = await grants()
    await restore()
    for lost, given in zip(lost_tokens, await grants(), strict=True):
        await client.call(client.tournaments.GetTournament, v1.GetTournamentRequest(), given)
        with refused("UNAUTHENTICATED", "BAD_CREDENTIALS"):
            await client.call(client.tournaments.GetTournament, v1.GetTournamentRequest(), lost)


async def test_a_tournament_goes_on_from_a_restore(site):
    organizer = await organize(site, "outside", "greedy")
    await organizer.start()
    restore = await site.back_up()
    restored = cache(lambda: asyncio.create_task(restore()))

    async def bot(update):
        await restored()  # Every match waits, so that no move races with the restore.
        return 0

    await site.client.play_tournament(bot, organizer.tokens["outside"])
    *_, tournament = [it async for it in site.client.watch_tournament(organizer.token)]
    counts = {standing.matches for standing in tournament.standings}
    stored = [it async for it in site.client.list_matches()]
    assert (tournament.status, counts) == (v1.TOURNAMENT_STATUS_FINISHED, {len(stored)})
    assert tournament.tournament_id in [it.get("tournament_id") for it in losses_logged_by(site)]
