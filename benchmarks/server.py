"""The server against boardgame.io, and how the cost of a move grows. Linux only.

The server under test has core 0 to itself, and its clients have the others.
"""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import grpc

from benchmarks.load import GAME, Load, new_matches
from benchmarks.reliability import resident_megabytes
from cardhall.client import AsyncClient
from cardhall.v1 import MATCH_STATUS_RUNNING as RUNNING
from tests.support.servers import ServerProcess

HERE = Path(__file__).parent
MOVES = 120  # A whole round, so that discard piles of every size are in the views.
Figures = dict[str, float]


def cpu_seconds(process: int) -> float:
    """Of all its threads, to the nanosecond."""
    tasks = Path(f"/proc/{process}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


@contextmanager
def on_cores(cores: Iterable[int]) -> Iterator[None]:
    """For a process started in the block."""
    own = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, own)


@asynccontextmanager
async def serving(pinned: bool = True) -> AsyncIterator[tuple[int, AsyncClient]]:
    # Beside the checkout, since the system's temporary folder may not be on a disk.
    with tempfile.TemporaryDirectory(dir=HERE) as folder:
        server = ServerProcess(Path(folder, "bench.db"))
        with on_cores({0} if pinned else range(os.cpu_count() or 1)):
            server.start()
        try:
            async with AsyncClient(server.address) as client:
                await played(client, "shared", 20, MOVES)  # Warms it up.
                yield server.process.pid, client
        finally:
            server.kill()


async def played(client: AsyncClient, style: str, matches: int, moves: int) -> Load:
    load = Load(client, moves)
    await load.attach(style, await new_matches(client, matches))
    await load.play()
    load.close()
    return load


async def cpu_during(process: int, work: Awaitable[object]) -> float:
    before = cpu_seconds(process)
    await work
    return 1e6 * (cpu_seconds(process) - before)


async def cost_of_moves(style: str, matches: int = 100, moves: int = MOVES) -> Figures:
    async with serving() as (process, client):
        idle = resident_megabytes(process)
        load = Load(client, moves)
        await load.attach(style, await new_matches(client, matches))
        cpu = await cpu_during(process, load.play())
        kilobytes = 1024 * (resident_megabytes(process) - idle) / matches
        load.close()
    assert load.moves == matches * moves
    return {
        "cpu": cpu / load.moves,
        "kilobytes": kilobytes,
        "calls": load.unary_calls / load.moves,
        "messages": load.messages / load.moves,
    }


async def lone_match(thinkers: int = 0) -> Figures:
    """Milliseconds from sending a move to getting the mover's update."""
    # Workers would inherit the server's one core, which is not how it is run.
    async with serving(pinned=not thinkers) as (_, client):
        tables = [await client.create_match(GAME, ["search:200ms"] * 2) for _ in range(thinkers)]
        if thinkers:  # Until the workers have started.
            async for update in client.watch(tables[-1]):
                if update.move_number:
                    break
        loads = [await played(client, "seat", 1, MOVES) for _ in range(10)]
        for table in tables:
            assert (await client.get_match(table)).status == RUNNING, "the bots were not all busy"
    centiles = statistics.quantiles([it for load in loads for it in load.latencies], n=100)
    return {"p50": 1000 * centiles[49], "p99": 1000 * centiles[98]}


async def early_and_late() -> Figures:
    """CPU a move over the first and the last 500 moves of matches of 10,000."""
    async with serving() as (process, client):
        matches, cpu = await new_matches(client, 20, options={"max_laps": 501}), {}
        for name, start, end in (("first", 0, 500), ("", 500, 9500), ("last", 9500, 10_000)):
            load = Load(client, end)
            await load.attach("shared", matches)
            cpu[name] = await cpu_during(process, load.play()) / (20 * (end - start))
            load.close()
    return cpu


async def with_spectators(count: int) -> Figures:
    async def spectate(match_id: str) -> None:
        nonlocal updates
        async for update in client.watch(match_id, after=None):
            if update.move_number == 0:
                ready.release()
            updates += update.move_number > 0
            if update.move_number == MOVES:
                return

    async with serving() as (process, client):
        (match,), ready, updates = await new_matches(client, 1), asyncio.Semaphore(0), 0
        crowd = [asyncio.create_task(spectate(match.match_id)) for _ in range(count)]
        for _ in crowd:
            await ready.acquire()
        load = Load(client, MOVES)
        await load.attach("seat", [match])
        cpu = await cpu_during(process, asyncio.gather(load.play(), *crowd))
        load.close()
    return {"cpu": cpu / MOVES, "updates": updates / MOVES}


async def echo_costs() -> Figures:
    """CPU for one unary call, and for one streamed message in or out, 100 callers at once."""

    async def calls() -> None:
        for _ in range(50):
            await channel.unary_unary("/Echo/Unary")(bytes(200))

    async def messages() -> None:
        stream = channel.stream_stream("/Echo/Stream")()
        for _ in range(100):
            await stream.write(bytes(200))
            await stream.read()

    with echoing() as (process, port):
        async with grpc.aio.insecure_channel(f"127.0.0.1:{port}") as channel:
            await calls()
            call = await cpu_during(process, asyncio.gather(*(calls() for _ in range(100))))
            message = await cpu_during(process, asyncio.gather(*(messages() for _ in range(100))))
    return {"call": call / 5000, "message": message / 20_000}


@contextmanager
def echoing() -> Iterator[tuple[int, int]]:
    with on_cores({0}):
        server = subprocess.Popen([sys.executable, HERE / "echo.py"], stdout=subprocess.PIPE)
    with server:
        try:
            assert server.stdout is not None
            yield server.pid, int(server.stdout.readline())
        finally:
            server.kill()


def fsync_milliseconds() -> float:
    times = []
    with tempfile.TemporaryFile(dir=HERE, buffering=0) as file:
        for _ in range(300):
            file.write(bytes(200))
            began = time.perf_counter()
            os.fsync(file.fileno())
            times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


def boardgame_io(mode: str, concurrency: int, matches: int) -> Figures:
    command = ["node", "boardgameio.js", mode, str(concurrency), str(matches)]
    figures: Figures = json.loads(subprocess.check_output(command, cwd=HERE / "peers"))
    return figures
