"""Floods of tiny frames hold up nobody. Work is counted in function calls, not in time."""

import asyncio
import itertools
import sys
from contextlib import AsyncExitStack, suppress

import pytest

from cardhall.service.transports.grpc import process_use
from tests.http.wire import until
from tests.support.play_streams import socket_stream
from tests.support.raw_clients import (
    CHUNK_FLOOD,
    HTTP2_FLOODS,
    PLAY,
    SOCKET_FLOODS,
    http2_link,
    link,
    raw_socket,
)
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


@pytest.fixture
def measure(site):
    if sys.platform != "linux":
        pytest.skip("it needs the kernel's counts")
    site.server._grpc.measuring.cancel()
    return site.server._grpc.connections.measure


async def uploaders(site, held, count, credential=None):
    clients = [await held.enter_async_context(http2_link(site.address)) for _ in range(count)]
    for client in clients:
        await client.send_all_but_a_byte(client.open(PLAY, credential), 100_000)
        await client.round_trip()
    return clients


@pytest.mark.parametrize("kind", ["window updates", "priorities"])
async def test_the_caller_whose_http2_frames_occupy_grpcs_threads_is_cut_off(site, measure, kind):
    """gRPC itself closes a connection for many of the other kinds."""
    async with AsyncExitStack() as held:
        bystanders = await uploaders(site, held, 2, await site.key("read"))
        flooders = [await held.enter_async_context(http2_link(site.address)) for _ in range(3)]
        for client in flooders:
            client.open(PLAY)
            await client.flush()
            client.writer.write(HTTP2_FLOODS[kind] * 6000)
            await client.round_trip()
        await measure(cpu=0.1)
        for client in flooders:
            with suppress(ConnectionError):
                await client.reader.read()
        for client in bystanders:
            await client.round_trip()


@pytest.mark.parametrize(
    ("connections", "cpu", "is_cut"), [(16, 0.001, False), (1, 1, False), (17, 0.001, True)]
)
async def test_messages_on_their_way_are_not_taken_for_a_flood(
    site, measure, connections, cpu, is_cut
):
    async with AsyncExitStack() as held:
        await uploaders(site, held, connections)
        await measure(cpu=cpu)
    assert ("closed a flood" in site.log.getvalue()) == is_cut


@pytest.mark.parametrize(("waiting", "expected"), [(0.5, 0), (1.5, 0.5)])
def test_threads_are_saturated_when_several_always_want_a_core(monkeypatch, waiting, expected):
    seconds = 0
    clocks = {
        "monotonic": lambda: seconds,
        "process_time": lambda: seconds,
        "thread_time": lambda: seconds / 2,
        "_nanoseconds_by_thread": lambda: {1: (5e8 * seconds, 1e9 * waiting * seconds)},
    }
    for name, clock in clocks.items():
        monkeypatch.setattr(process_use, name, clock)
    threads, seconds = process_use.NativeThreads(), 1
    assert threads.cpu_if_saturated() == 0
    seconds = 2
    assert threads.cpu_if_saturated() == expected
