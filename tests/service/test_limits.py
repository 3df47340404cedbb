"""Each limit, watchers that stop reading, and memory."""

import asyncio
import gc
import gzip
import re
import weakref
from dataclasses import asdict

import grpc
import pytest

from cardhall import v1
from cardhall.client import AsyncClient, Player
from cardhall.match.position import Position
from cardhall.service import Limits
from tests.support.play import about, finished_match, look, make_moves, new_match, refused
from tests.support.servers import NO_RETRY


def exceeds(limit):
    return refused("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", f"limit {limit} is")


def test_every_limit_is_documented_with_its_default(pytestconfig):
    text = (pytestconfig.rootpath / "docs/hosting.md").read_text()
    documented = {name: int(value) for name, value in re.findall(r"\| `(\w+)` \| (\d+) \|", text)}
    assert documented == asdict(Limits())


async def test_names_and_labels(site):
    await site.restart(limits={"name_length": 5, "labels": 1})
    create = site.client.create_match
    assert await create("junipoak", [Player(name="♥" * 5), None], labels={"k": "v"})
    for player, labels in [
        (Player(name="x" * 6), {}),
        (Player(player_id="x" * 6), {}),
        (None, {"k": "x" * 6}),
    ]:
        with exceeds("name_length"):
            await create("junipoak", [player, None], labels=labels)
    with exceeds("labels") as caught:
        await create("junipoak", 2, labels={"a": "", "b": ""})
    assert caught.value.parameters == {"limit": "labels", "max": "1"}


async def test_message_size(site):
    await site.restart(limits={"message_bytes": 1000})
    with exceeds("message_bytes"):
        await site.client.create_match("junipoak", 2, seed="x" * 1000)


@pytest.mark.slow
async def test_uploads_are_limited_after_gunzip_and_by_rate(site):
    await site.restart(limits={"import_bytes": 100_000, "uploads_per_minute": 2})
    client, bomb = site.client, gzip.compress(b"\n" * 10_000_000)
    with exceeds("import_bytes"):
        await client.call(client.logs.ImportLogs, v1.ImportLogsRequest(file=bomb))
    with exceeds("import_bytes"):
        await client.call(client.logs.ReplayLog, v1.ReplayLogRequest(file=bomb))
    with exceeds("uploads_per_minute"):
        await client.call(client.logs.ImportLogs, v1.ImportLogsRequest(file=b""))


async def test_live_matches_are_counted_for_each_caller_across_restarts_and_races(site):
    limits = {"live_matches": 3}
    await site.restart(limits=limits)
    key, other_key = await site.key("create"), await site.key("create")
    racing = (site.connect(api_key=key).create_match("junipoak", 2) for _ in range(10))
    made = [
        it
        for it in await asyncio.gather(*racing, return_exceptions=True)
        if isinstance(it, v1.NewMatch)
    ]
    assert len(made) == 3
    await site.restart(limits=limits)
    client = site.connect(api_key=key)
    with exceeds("live_matches"):
        await client.create_match("junipoak", 2)
    assert await site.connect(api_key=other_key).create_match("junipoak", 2)
    await client.call(client.matches.AbortMatch, *about(v1.AbortMatchRequest, made[0]))
    assert await client.create_match("junipoak", 2)


async def test_creation_rate(site):
    await site.restart(limits={"creations_per_minute": 20})
    for _ in range(20):
        await site.client.create_match("junipoak", 2)
    await site.advance(2.999)
    with exceeds("creations_per_minute"):
        await site.client.quick_match("junipoak")
    await site.advance(0.001)
    assert await site.client.create_match("junipoak", 2)
    with exceeds("creations_per_minute"):
        await site.client.create_match("junipoak", 2)


async def test_streams_for_each_caller_and_seats_on_a_stream(site):
    await site.restart(limits={"streams": 2, "seats_per_stream": 1})
    client = site.client
    match = await new_match(client)
    with exceeds("seats_per_stream"):
        await client.play_many(lambda update: 0, match.seats)
    await site.restart(limits={"streams": 2})
    client = site.client
    watchers = [client.watch(match.match_id) for _ in range(2)]
    for watcher in watchers:
        await anext(watcher)
    with exceeds("streams"):
        await look(client, match.match_id)
    assert await look(client, match.seats[0]), "spectators must not use up a seat's allowance"
    await client.call(client.matches.AbortMatch, *about(v1.AbortMatchRequest, match))
    assert [update async for update in watchers[0]]
    assert await look(client, match.match_id)


def count_of(kind):
    gc.collect()
    return sum(type(each) is kind for each in gc.get_objects())


@pytest.mark.slow
async def test_a_watcher_that_stops_reading_holds_nothing_up_and_can_resume(site):
    match = await new_match(site.client, options={"max_laps": 30})
    tiny_window = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]
    channel = grpc.aio.insecure_channel(site.address, tiny_window)
    async with AsyncClient(channel=channel, retry=NO_RETRY) as slow:
        stalled = slow.watch(match.match_id, each_move=True)
        events = list((await anext(stalled)).events)
        before = count_of(Position)
        await site.client.play_many(lambda update: 0, match.seats)
        assert count_of(Position) <= before + 10, "updates are piling up for the watcher"

        streams = site.server.context.streams
        await site.advance(29)
        assert len(streams) == 1
        await site.advance(2)
        assert len(streams) == 0
        with refused("UNAVAILABLE", "WATCHER_TOO_SLOW"):
            async for update in stalled:
                events += update.events
    async for update in site.client.watch(match.match_id, after=events[-1].sequence):
        events += update.events
    assert [event.sequence for event in events] == list(range(1, update.sequence + 1))


async def test_idle_and_finished_matches_leave_memory_and_watched_ones_stay(site):
    registry, client = site.server.context.registry, site.client
    idle, watched = await new_match(client), await new_match(client)
    await make_moves(client, idle, 1)
    watcher = client.watch(watched)
    await anext(watcher)
    await finished_match(client)
    assert len(registry) == 3
    await site.advance(3)
    assert len(registry) == 2
    await site.advance(60)
    assert len(registry) == 1
    for match in (idle, watched):
        await make_moves(client, match, 1)
    assert (await anext(watcher)).move_number == 1
    assert (await client.get_match(idle)).move_number == 2


@pytest.mark.slow
async def test_a_short_soak_leaves_nothing_behind(site):
    async def objects_after_a_hundred_matches():
        matches = [
            await new_match(site.client, "joker-poker", options={"max_rolls": 2})
            for _ in range(100)
        ]
        await site.client.play_many(lambda update: 0, [seat for it in matches for seat in it.seats])
        await site.advance(3)
        assert len(site.server.context.registry) == 0
        gc.collect()
        # sqlite3 keeps weak references to its cursors, and clears the dead ones 200 at a time.
        return sum(type(it) is not weakref.ref or it() is not None for it in gc.get_objects())

    await objects_after_a_hundred_matches()
    first = await objects_after_a_hundred_matches()
    for _ in range(3):
        last = await objects_after_a_hundred_matches()
    assert last - first < 150, "less than one object for every two matches"


@pytest.mark.slow
async def test_tables_of_bots_do_not_crowd_out_a_player(site):
    client = site.client
    person = await new_match(client)
    endless = {"seats": ["random"] * 2, "options": {"max_laps": 1000}}
    tables = await asyncio.gather(*(new_match(client, **endless) for _ in range(100)))
    commits, append_each = [], site.store.append_each

    async def counted(changes):
        commits.extend(change.match_id for change in changes)
        return await append_each(changes)

    site.store.append_each = counted
    await make_moves(client, person, 1)
    assert commits.index(person.match_id) < len(tables), "the move waited for every table's turn"
