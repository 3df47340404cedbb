"""The server against boardgame.io, and how the cost of a move grows. Linux only.

The server under test has core 0 to itself, and its clients have the others.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.load import EXAMPLE_GAMES, GAME, new_matches
from benchmarks.node_load import Work, prepared, seated
from cardhall.client import AsyncClient
from cardhall.v1 import MATCH_STATUS_RUNNING as RUNNING
from tests.support.servers import ServerProcess

HERE = Path(__file__).parent
MOVES = 120  # A whole round, so that discard piles of every size are in the views.
GRPC_STYLES = ("shared", "seat", "unary")
HTTP_STYLES = ("socket", "connect")
LONG: dict[str, Any] = {"options": {"max_laps": 501}}
Figures = dict[str, float]


class Serving(NamedTuple):
    process: int
    addresses: dict[str, str]  # By style.
    client: AsyncClient


def resident_kilobytes(process: int) -> float:
    pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1024


def cpu_seconds(process: int) -> float:
    """Of all its threads, to the nanosecond."""
    tasks = Path(f"/proc/{process}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def cpu_with_workers(process: int) -> float:
    lists = Path(f"/proc/{process}/task").glob("*/children")
    children = [int(child) for each in lists for child in each.read_text().split()]
    return cpu_seconds(process) + sum(map(cpu_with_workers, children))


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
async def serving(*flags: str, pinned: bool = True) -> AsyncIterator[Serving]:
    # Beside the checkout, since the system's temporary folder may not be on a disk.
    with tempfile.TemporaryDirectory(dir=HERE) as folder:
        server = ServerProcess(Path(folder, "bench.db"), *flags)
        with on_cores({0} if pinned else range(os.cpu_count() or 1)):
            server.start()
        try:
            async with AsyncClient(server.address) as client:
                addresses = dict.fromkeys(GRPC_STYLES, server.address)
                addresses |= dict.fromkeys(HTTP_STYLES, server.http_address)
                for style, address in addresses.items():  # Warms it up.
                    matches = await new_matches(client, 5)
                    async with seated(address, style, matches, MOVES) as play:
                        await play()
                yield Serving(server.process.pid, addresses, client)
        finally:
            server.kill()


async def cpu_during(process: int, work: Work) -> dict[str, Any]:
    """The work's counts, and the process's microseconds as "cpu"."""
    before = cpu_seconds(process)
    counts = await work()
    return {**counts, "cpu": 1e6 * (cpu_seconds(process) - before)}


async def cost_of_moves(
    style: str, matches: int = 100, moves: int = MOVES, spectators: int = 0
) -> Figures:
    """CPU, calls and messages for each move, and kilobytes for each match."""
    async with serving() as (process, addresses, client):
        idle, made = resident_kilobytes(process), await new_matches(client, matches)
        async with seated(addresses[style], style, made, moves, spectators) as play:
            counts = await cpu_during(process, play)
            kilobytes = (resident_kilobytes(process) - idle) / matches
    assert counts["moves"] == matches * moves
    each = {name: counts[name] / counts["moves"] for name in ("cpu", "calls", "messages")}
    return {**each, "kilobytes": kilobytes}


async def hearts_and_joker_poker(style: str) -> tuple[float, float]:
    """CPU a move in whole matches of four seats, of about 50 moves each, in one server."""
    games: dict[str, dict[str, int]] = {"hearts": {"target": 1}, "joker-poker": {}}
    cpu = {}
    async with serving("--load-game", str(EXAMPLE_GAMES / "hearts.py")) as running:
        process, addresses, client = running
        for count in (20, 100):  # The first warms it up.
            for game, options in games.items():
                made = await new_matches(client, count, game, seats=4, options=options)
                async with seated(addresses[style], style, made, last_move=-1) as play:
                    counts = await cpu_during(process, play)
                cpu[game] = counts["cpu"] / counts["moves"]
    return cpu["hearts"], cpu["joker-poker"]


async def lone_match(style: str = "seat", thinkers: int = 0) -> Figures:
    """Milliseconds from sending a move to getting the mover's update, over 1,200 moves."""
    # Workers would inherit the server's one core, which is not how it is run.
    async with serving(pinned=not thinkers) as (_, addresses, client):
        tables = [await client.create_match(GAME, ["search:200ms"] * 2) for _ in range(thinkers)]
        if thinkers:  # Until the workers have started.
            async for update in client.watch(tables[-1]):
                if update.move_number:
                    break
        match = await new_matches(client, 1, **LONG)
        async with seated(addresses[style], style, match, 1200) as play:
            centiles = statistics.quantiles((await play())["latencies"], n=100)
        for table in tables:
            assert (await client.get_match(table)).status == RUNNING, "the bots were not all busy"
    return {"p50": centiles[49], "p99": centiles[98]}


async def early_and_late() -> Figures:
    """CPU a move over the first and the last 500 moves of 20 matches of 10,000."""
    async with serving() as (process, addresses, client):
        matches, cpu = await new_matches(client, 20, **LONG), {}
        for name, end in (("first", 500), ("middle", 9500), ("last", 10_000)):
            async with seated(addresses["shared"], "shared", matches, end) as play:
                counts = await cpu_during(process, play)
            cpu[name] = counts["cpu"] / counts["moves"]
    return cpu


async def echo_costs() -> Figures:
    """CPU for one unary call, and for one streamed message in or out, 100 callers at once.

    And the median milliseconds that a lone streamed message takes to come back.
    """

    async def echo(streamed: bool, callers: int, each: int) -> dict[str, Any]:
        plan = {"streamed": streamed, "callers": callers, "each": each}
        async with prepared("echo.js", address=f"127.0.0.1:{port}", **plan) as work:
            return await cpu_during(process, work)

    with echoing() as (process, port):
        await echo(False, 10, 50)  # Warms it up.
        return {
            "call": (await echo(False, 100, 100))["cpu"] / 10_000,
            "message": (await echo(True, 100, 200))["cpu"] / 40_000,
            "p50": statistics.median((await echo(True, 1, 2000))["latencies"]),
        }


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


def boardgame_io(mode: str, concurrency: int, matches: int, cores: Iterable[int] = (0,)) -> Figures:
    """`cores` are its server's."""
    command = ["node", "boardgameio.js", mode, str(concurrency), str(matches)]
    command.append(",".join(map(str, cores)))
    figures: Figures = json.loads(subprocess.check_output(command, cwd=HERE / "peers"))
    return figures
