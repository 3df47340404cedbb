"""Whole commands against what they are built on."""

import asyncio
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.server import HERE, on_cores
from cardhall.client import AsyncClient
from cardhall.service.log import log_lines
from tests.support.servers import ServerProcess

CARDHALL = str(Path(sys.executable).with_name("cardhall"))

_PARSE_ONLY = """
import sys
from google.protobuf import json_format
from cardhall.v1 import LogLine
for line in open(sys.argv[1]):
    json_format.Parse(line, LogLine())
"""


def cpu_seconds_of(*command: str | Path) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=HERE)
    return used() - before


def export_of_1000(folder: Path) -> Path:
    """Three-seat Joker Poker with its default options, played by random bots."""

    async def export(address: str) -> list[str]:
        async with AsyncClient(address) as client:
            for _ in range(1000):
                match = await client.create_match("joker-poker", ["random"] * 3)
                async for _ in client.watch(match, after=None):
                    pass
            return [line async for log in client.export_logs() for line in log_lines(log)]

    path = folder / "export.jsonl"
    with ServerProcess(folder / "export.db") as server:
        path.write_text("".join(asyncio.run(export(server.address))))
    return path


def verifying(export: Path) -> tuple[float, float]:
    ours = cpu_seconds_of(CARDHALL, "verify", export)
    return ours, cpu_seconds_of(sys.executable, "-c", _PARSE_ONLY, export)


def starting() -> tuple[float, float]:
    commands = [(CARDHALL, "--help"), (sys.executable, "-c", "import typer")]
    runs = [[1000 * cpu_seconds_of(*command) for command in commands] for _ in range(5)]
    return min(ours for ours, _ in runs), min(peer for _, peer in runs)


def simulating_on_every_core() -> tuple[float, float]:
    """Games a second by the wall clock, with a job for each core and with one."""
    cores, rates = os.cpu_count() or 1, []
    for jobs in (cores, 1):
        began = time.perf_counter()
        with on_cores(range(cores)):
            cpu_seconds_of(CARDHALL, "simulate", "junipoak", "--games=30000", f"--jobs={jobs}")
        rates.append(30_000 / (time.perf_counter() - began))
    return rates[0], rates[1]
