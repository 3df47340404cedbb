"""Several servers on PostgreSQL. docs/clustering.md has the figures. Linux only.

Run from the checkout: python -m benchmarks.cluster [faults failover rates idle]
"""

import asyncio
import statistics
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from benchmarks.load import Load, new_matches
from benchmarks.server import Figures, cpu_seconds
from cardhall import v1
from cardhall.client import AsyncClient
from tests.support.cluster_faults import ClusterFaults
from tests.support.postgres import Postgres, psql
from tests.support.servers import ServerProcess

LONG = {"max_laps": 501}
MATCHES = 100


class Layout(NamedTuple):
    servers: int
    on_postgres: bool = True
    apart: bool = False  # Each match has a seat on each server.
    style: str = "shared"


LAYOUTS = {
    "SQLite": Layout(1, on_postgres=False),
    "one server": Layout(1),
    "two servers, seats together": Layout(2),
    "two servers, seats apart": Layout(2, apart=True),
    "two servers, seats apart, unary": Layout(2, apart=True, style="unary"),
}


async def faults(postgres: Postgres, folder: Path) -> object:
    return dict(await ClusterFaults(postgres, folder, seed=2).run(rounds=10, live_matches=MATCHES))


async def failover(postgres: Postgres, folder: Path) -> object:
    """Seconds from a kill until every one of a client's matches has made new moves."""
    url, pauses = postgres.new_database(), []
    for _ in range(10):
        async with running(url, 2, folder) as (servers, _):
            pauses.append(await _pause_after_kill(servers))
    return {"median": statistics.median(pauses), "longest": max(pauses)}


async def _pause_after_kill(servers: Sequence[ServerProcess]) -> float:
    latest: dict[str, int] = {}
    news = asyncio.Event()

    def see(update: v1.Update) -> None:
        latest[update.match_id] = update.move_number
        news.set()

    async def passed(marks: dict[str, int]) -> None:
        while any(latest.get(match_id, 0) <= mark for match_id, mark in marks.items()):
            news.clear()
            await news.wait()

    async with AsyncClient([server.address for server in servers]) as client:
        matches = await new_matches(client, MATCHES, options=LONG)
        seats = [seat for match in matches for seat in match.seats]
        playing = asyncio.create_task(client.play_many(lambda update: 0, seats, see))
        await passed({match.match_id: 50 for match in matches})
        killed = time.perf_counter()
        servers[0].process.kill()
        await passed(
            {match_id: at + 2 for match_id, at in latest.items()}
        )  # Two may be on the way.
        playing.cancel()
        return time.perf_counter() - killed


async def rates(postgres: Postgres, folder: Path) -> object:
    """Medians of three interleaved runs."""
    runs: dict[str, list[Figures]] = {name: [] for name in LAYOUTS}
    for _ in range(3):
        for name, layout in LAYOUTS.items():
            runs[name].append(await _rate(postgres, folder, layout))
    return "".join(
        f"\n  {name}: "
        + ", ".join(f"{key} {statistics.median(it[key] for it in each):.0f}" for key in each[0])
        for name, each in runs.items()
    )


async def _rate(postgres: Postgres, folder: Path, layout: Layout) -> Figures:
    url, moves = postgres.new_database(), 60 if layout.style == "unary" else 400
    db = url if layout.on_postgres else Path(tempfile.mkdtemp(dir=folder), "bench.db")
    async with running(db, layout.servers, folder) as (servers, clients):
        for length in (10, moves):  # The first warms it up.
            matches = await new_matches(clients[0], MATCHES, options=LONG)
            loads = [Load(client, length) for client in clients]
            for number, load in enumerate(loads):
                sides = [v1.NewMatch(seats=[it.seats[number]]) for it in matches]
                await load.attach(
                    layout.style, sides if layout.apart else matches[number :: len(loads)]
                )
            before = _written(url)
            work = asyncio.gather(*(load.play() for load in loads))
            seconds, server_cpu, database_cpu = await cost_of(work, servers, postgres)
            for load in loads:
                load.close()
    made = sum(load.moves for load in loads)
    assert made == MATCHES * moves
    stored, logged = (now - then for now, then in zip(_written(url), before, strict=True))
    figures = {"moves a second": made / seconds, "server µs": 1e6 * server_cpu / made}
    if layout.on_postgres:
        figures |= {"database µs": 1e6 * database_cpu / made}
        figures |= {"bytes stored": stored / made, "bytes of WAL": logged / made}
    return figures


async def idle(postgres: Postgres, folder: Path) -> object:
    """Microseconds of CPU a second for each watched match in which nobody moves."""
    count = 10_000
    async with running(postgres.new_database(), 1, folder) as (servers, (client,)):
        load = Load(client, 1)
        await load.attach("shared", await new_matches(client, count))
        seconds, *cpu = await cost_of(asyncio.sleep(20), servers, postgres)
        load.close()
    return dict(
        zip(("server", "database"), (1e6 * it / seconds / count for it in cpu), strict=True)
    )


@asynccontextmanager
async def running(
    db: str | Path, count: int, folder: Path
) -> AsyncIterator[tuple[list[ServerProcess], list[AsyncClient]]]:
    async with AsyncExitStack() as stack:
        servers = [ServerProcess(db, log_path=folder / f"{n}.log") for n in range(count)]
        addresses = [stack.enter_context(server).address for server in servers]
        yield servers, [await stack.enter_async_context(AsyncClient(it)) for it in addresses]


async def cost_of(
    work: Awaitable[object], servers: Sequence[ServerProcess], postgres: Postgres
) -> tuple[float, float, float]:
    """Seconds on the clock, of the servers' CPU, and of the database's."""

    def database_cpu() -> dict[int, float]:
        parent, used = postgres.process.pid, {}
        for child in Path(f"/proc/{parent}/task/{parent}/children").read_text().split():
            with suppress(OSError):  # It has just exited.
                used[int(child)] = cpu_seconds(int(child))
        return used

    def server_cpu() -> float:
        return sum(cpu_seconds(server.process.pid) for server in servers)

    began, own, database = time.perf_counter(), server_cpu(), database_cpu()
    await work
    seconds = time.perf_counter() - began
    return (
        seconds,
        server_cpu() - own,
        sum(used - database.get(process, 0) for process, used in database_cpu().items()),
    )


def _written(url: str) -> list[int]:
    statement = """SELECT coalesce(pg_total_relation_size(to_regclass('cardhall.entries')), 0),
        pg_current_wal_lsn() - '0/0'"""
    return [int(figure) for figure in psql(url, statement).split("|")]


RUNS = {run.__name__: run for run in (faults, failover, rates, idle)}


async def main(names: Sequence[str]) -> None:
    for name in names:
        # Both kinds of database go in /var/tmp, since /tmp may not be on a disk.
        with tempfile.TemporaryDirectory(dir="/var/tmp") as scratch, Postgres("/var/tmp") as db:
            print(name, await RUNS[name](db, Path(scratch)), flush=True)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:] or list(RUNS)))
