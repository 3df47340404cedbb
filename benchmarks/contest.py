"""`cardhall tournament --server` between two copies of an example bot, against boardgame.io.

The server, the command and both bots share two cores, and so do boardgame.io and its clients.
"""

import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Final, NamedTuple

import pytest

from benchmarks.load import GAME
from benchmarks.server import HERE, Figures, boardgame_io, cpu_with_workers, on_cores
from cardhall import v1
from tests.clients.examples import example_bot
from tests.support.servers import ServerProcess

_CORES: Final = (0, 1)
_DEFAULT_BOT: Final = """import random
from cardhall.client import run_bot
run_bot(lambda turn: random.choice(turn.legal_moves))"""
_LINE_BOT: Final = """import json, random, sys
for line in sys.stdin:
    print(random.randrange(len(json.loads(line)["legal_moves"])), flush=True)"""


class Row(NamedTuple):
    capacity: int
    most_cpu: float  # These two are targets for ours over boardgame.io's.
    least_rate: float


ROWS: Final = {
    "python": Row(16, 0.4, 1.5),
    "go": Row(16, 0.4, 2),
    "rust": Row(16, 0.4, 2),
    "java": Row(16, 0.4, 2),
    "typescript": Row(16, 0.4, 1.5),
    "bridge": Row(16, 0.4, 1),
    "python-default": Row(1, 1, 0.75),
}
_MATCHES: Final = {16: 48, 1: 6}  # By capacity. Each has about 550 moves.
_PEER_MATCHES: Final = {16: 160, 1: 30}  # Of 120 moves.


def _row_names(bot: str) -> tuple[str, str]:
    return f"{bot}: server CPU a move", f"{bot}: moves, end to end"


def targets() -> Iterator[tuple[str, tuple[str, str]]]:
    for bot, row in ROWS.items():
        cpu, rate = _row_names(bot)
        yield cpu, ("µs", f"≤ {row.most_cpu}")
        yield rate, ("a second", f"≥ {row.least_rate}")


@cache
def command_of(bot: str) -> list[str] | None:
    """It is built first. None if its tools are missing."""
    if bot == "python-default":
        return [sys.executable, "-c", _DEFAULT_BOT]
    if bot == "bridge":
        bridge = [sys.executable, "-m", "cardhall.cli", "bridge", "--capacity", "16"]
        return [*bridge, "--", sys.executable, "-c", _LINE_BOT]
    try:
        return list(example_bot(bot))
    except pytest.skip.Exception as missing:
        print(f"Skipping {bot}: {missing.msg}", file=sys.stderr)
        return None


async def measure(bots: Sequence[str] = tuple(ROWS)) -> dict[str, tuple[float, float]]:
    rows, peers = {}, {}
    commands = {bot: command for bot in bots if (command := command_of(bot))}
    # Beside the checkout, since the system's temporary folder may not be on a disk.
    with (
        on_cores(_CORES),
        tempfile.TemporaryDirectory(dir=HERE) as folder,
        ServerProcess(Path(folder, "bench.db")) as server,
    ):
        _contest(server, example_bot("python"), 4)  # Warms it up, as the peer is.
        for bot, command in commands.items():
            capacity = ROWS[bot].capacity
            if capacity not in peers:
                peers[capacity] = boardgame_io("moves", capacity, _PEER_MATCHES[capacity], _CORES)
            ours, peer = _contest(server, command, _MATCHES[capacity]), peers[capacity]
            cpu, rate = _row_names(bot)
            rows[cpu] = ours["cpu"], peer["server_cpu_us_per_move"]
            rows[rate] = ours["rate"], peer["moves_per_s"]
    return rows


def _contest(server: ServerProcess, bot: list[str], matches: int) -> Figures:
    """The server's microseconds a move, over the whole command.

    And moves a second from the first deal to the last match's end, so without start-up.
    """
    command = [sys.executable, "-m", "cardhall.cli", "tournament", "--server", server.address]
    command += ["--game", GAME, "--players", "2", "--deals", str(matches), "--fresh"]
    command += [f"--command={name}={shlex.join(bot)}" for name in ("first", "second")]
    before = cpu_with_workers(server.process.pid)
    done = subprocess.run(command, cwd=server.db.parent, capture_output=True, timeout=300)
    cpu = cpu_with_workers(server.process.pid) - before
    assert done.returncode == 0, done.stderr.decode()
    with server.connect() as client:
        played: list[v1.Match] = list(islice(client.list_matches(), matches))  # The newest.
    assert len({it.tournament_id for it in played}) == 1
    assert all(it.outcome.HasField("result") for it in played), "a bot forfeited"
    moves = sum(it.move_number for it in played)
    began = min(it.create_time.ToMilliseconds() for it in played)
    ended = max(it.end_time.ToMilliseconds() for it in played)
    return {"cpu": 1e6 * cpu / moves, "rate": 1000 * moves / (ended - began)}
