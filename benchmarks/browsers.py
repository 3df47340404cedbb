"""The HTTP port, as browsers use it, against boardgame.io and the last release."""

import asyncio
import json
import subprocess
from typing import Final

from benchmarks import release, server
from benchmarks.load import new_matches
from benchmarks.node_load import seated
from cardhall.service.transports.open_files import raise_open_file_limit

_MATCHES: Final = 5000
_MOVES: Final = 30  # As many as boardgame.io's matches have made when their memory is measured.
_IDLE_SECONDS: Final = 8  # Two heartbeats.
_RELEASED_SPECTATORS: Final = """
import json, uvloop
from benchmarks import server
print(json.dumps(uvloop.run(server.cost_of_moves("seat", 1, spectators=1000))))
"""


async def move_rows() -> dict[str, tuple[float, float]]:
    peer = server.boardgame_io("moves", 100, 100)["server_cpu_us_per_move"]
    rows = {
        f"CPU a move, {style}": ((await server.cost_of_moves(style))["cpu"], peer)
        for style in server.HTTP_STYLES
    }
    p50, fsync = (await server.lone_match("socket"))["p50"], server.fsync_milliseconds()
    rows["latency on a socket, p50"] = p50, server.boardgame_io("moves", 1, 10)["p50_ms"] + fsync
    return rows


async def crowd_rows() -> dict[str, tuple[float, float]]:
    raise_open_file_limit()
    kilobytes, idle = await many_sockets()
    peer = server.boardgame_io("rss", 100, 1000)["rss_kb_per_match"]
    spectator = _cpu_for_each_update(await server.cost_of_moves("socket", 1, spectators=1000))
    return {
        "CPU for each spectator on a socket": (spectator, released_spectator()),
        "memory a live match with two sockets": (kilobytes, peer),
        "a second of an idle socket, against a spectator's update": (idle, spectator),
    }


async def many_sockets() -> tuple[float, float]:
    """Kilobytes for each match, and then microseconds of CPU a second for each idle socket."""
    async with server.serving() as (process, addresses, client):
        empty, matches = server.resident_kilobytes(process), await new_matches(client, _MATCHES)
        async with seated(addresses["socket"], "socket", matches, _MOVES) as play:
            await play()
            kilobytes = (server.resident_kilobytes(process) - empty) / _MATCHES
            before = server.cpu_seconds(process)
            await asyncio.sleep(_IDLE_SECONDS)
            idle = (server.cpu_seconds(process) - before) / _IDLE_SECONDS
    return kilobytes, 1e6 * idle / (2 * _MATCHES)


def released_spectator() -> float:
    command = [str(release.python()), "-c", _RELEASED_SPECTATORS]
    return _cpu_for_each_update(
        json.loads(subprocess.check_output(command, cwd=release.checkout()))
    )


def _cpu_for_each_update(costs: server.Figures) -> float:
    """Not for each move, since a spectator that falls behind gets several moves in one update."""
    return costs["cpu"] / costs["messages"]
