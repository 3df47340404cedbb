"""Floods of tiny frames hold up nobody. Work is counted in function calls, not in time."""

import asyncio
import itertools
from contextlib import AsyncExitStack

import pytest

from tests.http.wire import until
from tests.support.play_streams import socket_stream
from tests.support.raw_clients import CHUNK_FLOOD, SOCKET_FLOODS, link, raw_socket
from tests.support.turns import counting_calls

FLOODS = {name: (raw_socket, *frames) for name, frames in SOCKET_FLOODS.items()}
FLOODS["one-byte chunks"] = link, *CHUNK_FLOOD


@pytest.mark.parametrize("kind", FLOODS)
async def test_a_bystander_goes_ahead_of_a_flood(site, kind, monkeypatch):
    # By this clock, a slice of time is over after two turns.
    clock = itertools.count(step=0.0004).__next__
    monkeypatch.setattr("cardhall.service.transports.http.turns.perf_counter", clock)
    connect, first, repeated = FLOODS[kind]
    address, connections = site.server.http_address, site.server._http.connections
    async with AsyncExitStack() as held, socket_stream(address) as bystander:
        flooders = [await held.enter_async_context(connect(address)) for _ in range(30)]
        for _, writer in flooders:
            writer.write(first + repeated * 5000)
        await until(lambda: sum(bool(it.unread) for it in connections.all()) == len(flooders))
        with counting_calls() as counts:
            await bystander.send({"tag": 1})
            await bystander.reply("refusal")
            await asyncio.sleep(0)
        # One turn for each flooder would take 300,000 calls, and all of their frames millions.
        assert sum(counts) < 200_000
        assert sum(bool(it.unread) for it in connections.all()) == len(flooders)
        for connection in connections.all():
            connection.unread.clear()
