"""The HTTP port, as browsers use it, against boardgame.io."""

import asyncio
from typing import Final

from benchmarks import server
from benchmarks.load import new_matches
from benchmarks.node_load import seated
from cardhall.service.transports.open_files import raise_open_file_limit

_MATCHES: Final = 5000
_MOVES: Final = 30  # As many as boardgame.io's matches have made when their memory is measured.
_IDLE_SECONDS: Final = 8  # Two heartbeats.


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
    spectator, over_grpc = [
        _cpu_for_each_update(await server.cost_of_moves(style, 1, spectators=1000))
        for style in ("socket", "seat")
    ]
    return {
        "CPU for each spectator on a socket, against gRPC": (spectator, over_grpc),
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


def _cpu_for_each_update(costs: server.Figures) -> float:
    """Not for each move, since a spectator that falls behind gets several moves in one update."""
    return costs["cpu"] / costs["messages"]
