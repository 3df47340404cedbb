"""Whole commands against what they are built on."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.server import HERE, on_cores
from cardhall.client import AsyncClient
from cardhall.match.log import log_lines
from tests.support.servers import ServerProcess

CARDHALL = str(Path(sys.executable).with_name("cardhall"))

_CORES = os.cpu_count() or 1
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


async def export_1000(path: Path) -> None:
    """Three-seat Joker Poker with its default options, played by random bots."""
    with ServerProcess(path.with_suffix(".db")) as server, path.open("w") as file:
        async with AsyncClient(server.address) as client:
            for _ in range(1000):
                match = await client.create_match("joker-poker", ["random"] * 3)
                async for _ in client.watch(match, after=None):
                    pass
                file.writelines(log_lines(await client.get_log(match.match_id)))


def verifying(export: Path) -> tuple[float, float]:
    ours = cpu_seconds_of(CARDHALL, "verify", export)
    return ours, cpu_seconds_of(sys.executable, "-c", _PARSE_ONLY, export)


def starting() -> tuple[float, float]:
    commands = [(CARDHALL, "--help"), (sys.executable, "-c", "import typer")]
    runs = [[1000 * cpu_seconds_of(*command) for command in commands] for _ in range(5)]
    return min(ours for ours, _ in runs), min(peer for _, peer in runs)


def simulating_on_every_core() -> tuple[float, float]:
    """Games a second by the wall clock, with a job for each core and with one."""
    command = CARDHALL, "simulate", "junipoak", "--players=4", "--games=30000"
    every, one = (_seconds_on(cores, *command, f"--jobs={cores}") for cores in (_CORES, 1))
    return 30_000 / every, 30_000 / one


def tournament_on_every_core(folder: Path) -> tuple[float, float]:
    """Matches a second by the wall clock, when it may use every core and when only one."""
    command = CARDHALL, "tournament", "--game=junipoak", "--bots=greedy,random", "--deals=500"
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        every, one = (
            _seconds_on(cores, *command, "--seed=bench", f"--db={cores}.db", folder=scratch)
            for cores in (_CORES, 1)
        )
    return 1000 / every, 1000 / one


def _seconds_on(cores: int, *command: str, folder: str | Path = HERE) -> float:
    began = time.perf_counter()
    with on_cores(range(cores)):
        subprocess.run(command, check=True, capture_output=True, cwd=folder)
    return time.perf_counter() - began
