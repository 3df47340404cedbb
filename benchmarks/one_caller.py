"""What one caller can cost everybody else: python -m benchmarks.one_caller [WORD...]

It sends every RPC's costliest requests, over gRPC and as JSON, and then the scenarios of
heavy_use.py and unfinished.py, to a server under a memory cap, while a bystander plays.
Words pick cases by name.
"""

import asyncio
import http.client
import math
import re
import resource
import statistics
import sys
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Final

import grpc
import uvloop
from google.protobuf import json_format
from websockets.exceptions import ConnectionClosed

from benchmarks.bystander import Bystander, bystander
from benchmarks.heavy_use import HeavyUse
from benchmarks.server import HERE, cpu_seconds
from benchmarks.unfinished import Unfinished
from cardhall.client import AsyncClient
from cardhall.service import Limits
from cardhall.service.transports.open_files import raise_open_file_limit
from cardhall.service.transports.parsing import JSON_ELEMENT_WEIGHT
from tests.support.costly_requests import Case, Subjects, cases_of, every_method, send
from tests.support.play_streams import socket_stream
from tests.support.servers import ServerProcess, cardhall

MEMORY_CAP_BYTES: Final = 2**30
P99_MS: Final = 50
WORST_MS: Final = 250
REFUSAL_CPU_MS: Final = 50
IDLE_SHARE: Final = 0.01

_LIMITS: Final = Limits()
_JSON_ELEMENTS: Final = _LIMITS.message_elements // JSON_ELEMENT_WEIGHT
_IDLE_SECONDS: Final = 5
_QUIET_SECONDS: Final = 0.5
_LONGEST_JSON_TEXT: Final = 2**20 - 1000
_SUCCESSES: Final = ("OK", "done")
Outcome = tuple[str, str]  # A status, and the limit that it names.


@dataclass
class Row:
    name: str
    status: str
    limit: str
    cpu_ms: float
    waits: list[float]


@dataclass
class Run:
    process: int
    other: Bystander
    words: list[str]
    rows: list[Row] = field(default_factory=list)

    def wants(self, name: str) -> bool:
        return not self.words or any(word in name for word in self.words)

    async def measure(self, name: str, work: Callable[[], Awaitable[Outcome]]) -> None:
        print(name, file=sys.stderr)
        self.other.waits()
        (status, limit), cpu_ms = await self._timed(work)
        waits = self.other.waits()
        if status not in _SUCCESSES:
            # The bystander's calls would be counted in the refusal's CPU time.
            with self.other.paused():
                again, alone_ms = await self._timed(work)
            cpu_ms = alone_ms if again == (status, limit) else cpu_ms
        self.rows.append(Row(name, status, limit, cpu_ms, waits))

    async def _timed(self, work: Callable[[], Awaitable[Outcome]]) -> tuple[Outcome, float]:
        before = cpu_seconds(self.process)
        outcome = await work()
        return outcome, 1000 * (cpu_seconds(self.process) - before)


def json_body(case: Case) -> bytes:
    if case.past_limit:
        items = b"0," * _LIMITS.message_elements
        spaces = b" " * _LIMITS.message_bytes * (case.past_limit == "message_bytes")
        return b'{"x": [%b0]}%b' % (items, spaces)
    for each, value in case.request.ListFields():
        if isinstance(value, bytes):  # Base64 would take it past the limit.
            setattr(case.request, each.name, value[: _LIMITS.message_bytes * 3 // 4 - 200])
    body = json_format.MessageToJson(case.request, indent=None).encode()
    return re.sub(rb"x{%d,}" % _LONGEST_JSON_TEXT, b"x" * _LONGEST_JSON_TEXT, body)


def post(address: str, case: Case, body: bytes) -> Outcome:
    kind = "connect+json" if case.method.server_streaming else "json"
    headers = {"content-type": f"application/{kind}", "authorization": f"Bearer {case.credential}"}
    if case.method.server_streaming:
        body = len(body).to_bytes(5) + body
    with closing(http.client.HTTPConnection(address)) as connection:
        connection.request("POST", case.path, body, headers)
        with connection.getresponse() as answer:
            text = answer.read1() if case.never_ends else answer.read()
    refused = answer.status != 200 or (case.method.server_streaming and text[0])
    return "refused" if refused else "OK", ""


async def send_on_a_socket(address: str, case: Case, body: bytes) -> Outcome:
    async with socket_stream(address, case.credential, json=True, max_size=None) as stream:
        try:
            await stream.socket.send(body, text=True)
            return "refused" if (await stream.read()).HasField("error") else "OK", ""
        except ConnectionClosed:
            return "refused", ""


async def walk_every_rpc(run: Run, server: ServerProcess, subjects: Subjects) -> None:
    options = [("grpc.max_receive_message_length", -1)]
    async with grpc.aio.insecure_channel(server.address, options) as channel:
        for method in every_method():
            if not run.wants(method.name):
                continue
            async for case in cases_of(method, subjects, channel, _LIMITS):
                work = partial(send, channel, case, case.body(_LIMITS))
                await run.measure(f"{method.name}, {case.name}", work)
            async for case in cases_of(method, subjects, channel, _LIMITS, _JSON_ELEMENTS):
                with suppress(json_format.SerializeToJsonError):  # No JSON spells such a time.
                    body, address = json_body(case), server.http_address
                    if method.client_streaming:
                        work = partial(send_on_a_socket, address, case, body)
                    else:
                        work = partial(asyncio.to_thread, post, address, case, body)
                    await run.measure(f"{method.name} as JSON, {case.name}", work)


async def idle_share(process: int, heavy: HeavyUse) -> float:
    """Of one core, for the whole server, with the largest round robin waiting for its entrants."""
    settings = {"seat_count": 3, "show_up_limit": {"seconds": 86_400}}
    async with heavy.tournament(114, settings):
        await asyncio.sleep(2)
        before = cpu_seconds(process)
        await asyncio.sleep(_IDLE_SECONDS)
        return (cpu_seconds(process) - before) / _IDLE_SECONDS


@asynccontextmanager
async def capped_server() -> AsyncIterator[tuple[ServerProcess, str, str]]:
    """With a key for the caller, and one for the bystander."""
    with tempfile.TemporaryDirectory(dir=HERE) as folder:
        db = Path(folder, "bench.db")
        caller, other = (
            cardhall("keys", "create", name, "--scope", "admin", "--db", db).stdout.strip()
            for name in ("caller", "bystander")
        )
        with ServerProcess(db) as server:
            resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (MEMORY_CAP_BYTES,) * 2)
            try:
                yield server, caller, other
            finally:
                lines = server.log_path.read_text().splitlines()
                assert server.process.poll() is None, f"the server died, saying {lines[-3:]}"
            faults = [line for line in lines if '"exception"' in line]
            assert not faults, faults[0]


def report(rows: list[Row], idle: float | None, peak_megabytes: float) -> bool:
    waits = [wait for row in rows for wait in row.waits]
    refusals = [row for row in rows if row.status not in _SUCCESSES]
    worst = sorted(rows, key=lambda row: -max(row.waits, default=0))[:8]
    costliest = sorted(refusals, key=lambda row: -row.cpu_ms)[:8]
    print("| Case | Status | Server's CPU | Bystander's worst wait |\n|---|---|---|---|")
    for row in rows:
        if row.status == "done" or row in worst or row in costliest:
            cells = row.name, row.limit or row.status, f"{row.cpu_ms:.0f} ms"
            print(f"| {' | '.join(cells)} | {max(row.waits, default=0):.0f} ms |")
    past_limits = [row.cpu_ms for row in refusals if ", past " in row.name]
    figures = [
        ("bystander's p99, ms", statistics.quantiles(waits, n=100)[98], P99_MS),
        ("bystander's worst wait, ms", max(waits), WORST_MS),
        ("costliest refusal past a limit, ms of CPU", max(past_limits, default=0), REFUSAL_CPU_MS),
        ("costliest refusal, ms of CPU", costliest[0].cpu_ms if costliest else 0, REFUSAL_CPU_MS),
        ("peak memory, MB", peak_megabytes, MEMORY_CAP_BYTES / 2**20),
    ]
    if idle is not None:
        figures.append(("idle round robin, % of a core", 100 * idle, 100 * IDLE_SHARE))
    print(f"\n{len(rows)} cases, {len(refusals)} refused, {len(waits)} calls by the bystander")
    print("Limits met:", ", ".join(sorted({row.limit for row in rows if row.limit})))
    for name, figure, bound in figures:
        print(f"{name}: {figure:.1f}, against {bound:g}{'' if figure < bound else ', MISSED'}")
    return all(figure < bound for _, figure, bound in figures)


async def main(words: list[str]) -> bool:
    raise_open_file_limit()
    async with (
        capped_server() as (server, key, other_key),
        AsyncClient(server.address, api_key=key) as client,
    ):
        process, subjects = server.process.pid, Subjects(client, key)
        heavy = HeavyUse(client, subjects, server.http_address)
        idle = await idle_share(process, heavy) if not words or "idle" in words else None
        await subjects.prepare(rounds=100)
        with bystander(server.address, other_key) as other:
            run = Run(process, other, words)
            await walk_every_rpc(run, server, subjects)
            unfinished = Unfinished(server.address, server.http_address)
            for name, scenario in (unfinished.scenarios() | heavy.scenarios()).items():
                if run.wants(name):
                    await run.measure(name, partial(_done, scenario, process))
        status = Path(f"/proc/{process}/status").read_text()  # noqa: ASYNC240
        return report(run.rows, idle, int(status.partition("VmHWM:")[2].split()[0]) / 1024)


async def _done(scenario: Callable[[], Awaitable[str]], process: int) -> Outcome:
    """It lasts until the server has worked off what the kernel still held for it."""
    limit, before = await scenario(), -math.inf
    while (used := cpu_seconds(process)) - before > _QUIET_SECONDS / 2:
        before = used
        await asyncio.sleep(_QUIET_SECONDS)
    return "done", limit


if __name__ == "__main__":
    sys.exit(not uvloop.run(main(sys.argv[1:])))
