"""The feed under faults, and what it costs. docs/performance.md has the figures. Linux only.

Run from the checkout: python -m benchmarks.feed [kills moves items idle]
"""

import asyncio
import random
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.cluster import LONG, MATCHES, cost_of
from benchmarks.load import Load, new_matches
from cardhall import v1
from cardhall.client import AsyncClient, Player
from cardhall.match.setup import new_header
from cardhall.service.access.keys import make_key
from cardhall.service.api.matches.creating import first_draft
from cardhall.service.store import open_store
from cardhall.service.store.appends import append_for, listing_of
from tests.support.example_backend import Backend, User
from tests.support.postgres import Postgres
from tests.support.servers import ServerProcess

KILLS_OF_EACH = 8
ROUNDS = 4


class Side(NamedTuple):
    client: AsyncClient
    server: ServerProcess
    postgres: Postgres


async def kills(postgres: Postgres, folder: Path) -> object:
    """examples/backend must count every finished match once, whatever is killed meanwhile."""
    url, rng, done = postgres.new_database(), random.Random(1), Counter[str]()
    key = await _new_key(url)
    with ExitStack() as stack:
        servers = [stack.enter_context(ServerProcess(url, log_path=folder / it)) for it in "ab"]
        addresses = [server.address for server in servers]
        backend = stack.enter_context(Backend(folder / "users.db", ",".join(addresses), key))
        for name in "AB":
            User(backend, name)
        players = [Player(player_id=user["id"]) for user in backend.users()]
        victims = [("server", servers[n % 2].kill, servers[n % 2].start) for n in range(2)]
        victims += [("backend", backend.kill, backend.start)]
        victims += [("database", postgres.stop, postgres.start)]
        victims *= KILLS_OF_EACH
        rng.shuffle(victims)

        async def play(order: Sequence[str]) -> None:
            async with AsyncClient(order, api_key=key) as client:
                while victims:
                    match = await client.create_match(
                        "joker-poker", players, options={"max_rolls": 10}
                    )
                    await client.play_many(lambda update: 0, match.seats)
                    done["matches"] += 1

        async def kill_in_turn() -> None:
            while victims:
                name, kill, start = victims[-1]
                goal = done["matches"] + rng.randint(5, 20)
                while done["matches"] < goal:  # noqa: ASYNC110
                    await asyncio.sleep(0.01)
                await asyncio.to_thread(kill)
                await asyncio.to_thread(start)
                done[f"kills of a {name}"] += 1
                victims.pop()

        await asyncio.gather(kill_in_turn(), *map(play, [addresses, addresses[::-1]] * 4))
        async with AsyncClient(addresses, api_key=key) as client:
            stored = [match.status async for match in client.list_matches()]
        await asyncio.sleep(15)  # Longer than the backend waits before it tries the feed again.
        counted = backend.users()[0]["matches"]
    assert stored == [v1.MATCH_STATUS_FINISHED] * done["matches"]
    return {**done, "endings counted": counted}


async def moves(postgres: Postgres, folder: Path) -> object:
    """CPU a move with a follower over that without, in each of several rounds.

    Two servers work side by side and take turns to be followed, so both meet the same noise.
    """
    ratios = {}
    with Postgres() as other:
        databases = {
            "SQLite": [(folder / "a.db", postgres), (folder / "b.db", other)],
            "PostgreSQL": [(it.new_database(), it) for it in (postgres, other)],
        }
        for name, pair in databases.items():
            async with AsyncExitStack() as stack:
                sides = []
                for db, instance in pair:
                    key = await _new_key(db)
                    server = stack.enter_context(ServerProcess(db, log_path=folder / "log"))
                    client = AsyncClient(server.address, api_key=key)
                    sides.append(Side(await stack.enter_async_context(client), server, instance))
                await _cpu_of_moves(sides, 20)  # To warm them up.
                rounds = []
                for _ in range(ROUNDS):
                    sides.reverse()
                    async with _following(sides[0].client):
                        followed, alone = await _cpu_of_moves(sides, 300)
                    rounds.append(round(followed / alone, 3))
            ratios[name] = round(statistics.geometric_mean(rounds), 3), rounds
    return ratios


async def _cpu_of_moves(sides: Sequence[Side], each: int) -> list[float]:
    loads = [Load(side.client, each) for side in sides]
    for load in loads:
        await load.attach("shared", await new_matches(load.client, MATCHES, options=LONG))
    costs = await asyncio.gather(
        *(
            cost_of(load.play(), [side.server], side.postgres)
            for load, side in zip(loads, sides, strict=True)
        )
    )
    for load in loads:
        load.close()
    return [sum(cpu) for _, *cpu in costs]


async def items(postgres: Postgres, folder: Path) -> object:
    """Microseconds of CPU for a lone move, and for a feed item."""
    costs, count = {}, 1000
    for name, db in [("SQLite", folder / "items.db"), ("PostgreSQL", postgres.new_database())]:
        key = await _new_key(db)
        with ServerProcess(db, log_path=folder / "log") as server:
            async with AsyncClient(server.address, api_key=key) as client:
                matches = await new_matches(client, count, seed="the same deal")
                last = [item async for item in client.read_feed()][-1]
                seats = [match.seats[last.match.seat_to_act] for match in matches]
                _, *moving = await cost_of(_move_once(client, seats), [server], postgres)
                _, *reading = await cost_of(_read(client, last.cursor, count), [server], postgres)
        costs[name] = [round(1e6 * sum(cpu) / count) for cpu in (moving, reading)]
    return costs


async def _move_once(client: AsyncClient, seats: Sequence[v1.SeatAccess]) -> None:
    for seat in seats:
        await client.submit(seat, v1.Update(move_number=0), 0)


async def _read(client: AsyncClient, after: str, count: int) -> None:
    assert [item.match.move_number async for item in client.read_feed(after)] == [1] * count


async def idle(postgres: Postgres, folder: Path) -> object:
    """Percent of a core, database included, without and with a follower of 100,000 matches."""
    percents = {}
    for name, db in [("SQLite", folder / "idle.db"), ("PostgreSQL", postgres.new_database())]:
        key = await _new_key(db)
        last = await _store_matches(db, 100_000)
        with ServerProcess(db, log_path=folder / "log") as server:
            async with AsyncClient(server.address, api_key=key) as client:
                feed_id = (await anext(client.read_feed())).cursor.partition("-")[2]
                without = await cost_of(asyncio.sleep(10), [server], postgres)
                async with _following(client, f"{last:018}-{feed_id}"):
                    with_one = await cost_of(asyncio.sleep(10), [server], postgres)
        percents[name] = [round(100 * sum(cpu) / wall, 2) for wall, *cpu in (without, with_one)]
    return percents


async def _store_matches(db: str | Path, count: int) -> int:
    """They are copies of one unfinished match, all numbered. Gives the last number."""
    store = await open_store(db)
    (key,) = await store.keys()
    header = new_header("joker-poker", 2, v1.GameOptions(), v1.Timing(), 0)
    draft = first_draft(header, key.id, key.id, {})
    match = append_for(draft.position, None, b"", 2**60, listing_of(draft.position, draft.record))
    for start in range(0, count, 500):
        await store.add_all([replace(match, match_id=str(n)) for n in range(start, start + 500)])
        last = await store.feeds.number(key.id, 0)
    await store.close()
    return last


@asynccontextmanager
async def _following(client: AsyncClient, after: str | None = None) -> AsyncIterator[None]:
    async def follow(cursor: str) -> None:
        async for _ in client.watch_feed(cursor):
            pass

    task = asyncio.create_task(follow(after or [it async for it in client.read_feed()][-1].cursor))
    try:
        yield
    finally:
        task.cancel()


async def _new_key(db: str | Path) -> str:
    store, (record, secret) = await open_store(db), make_key("feed", ["read", "create"], 0)
    await store.save_key(record)
    await store.close()
    return secret


async def main(names: Sequence[str]) -> None:
    runs = {run.__name__: run for run in (kills, moves, items, idle)}
    for name in names or runs:
        with Postgres() as postgres, tempfile.TemporaryDirectory() as scratch:
            print(name, await runs[name](postgres, Path(scratch)), flush=True)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
