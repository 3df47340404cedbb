"""Floods of tiny frames hold up nobody. Work is counted in function calls, not in time."""

import asyncio
import itertools
from contextlib import AsyncExitStack

import pytest

from tests.http.wire import seconds_pass, until
from tests.support.play_streams import socket_stream
from tests.support.raw_clients import (
    CHUNK_FLOOD,
    EMPTY_MESSAGES,
    HTTP2_FLOODS,
    PLAY,
    SOCKET_FLOODS,
    bare_calls,
    grpc_message,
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
    monkeypatch.setattr("cardhall.service.transports.turns.perf_counter", clock)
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


GRPC_FLOODS = {name: frames * 20_000 for name, frames in HTTP2_FLOODS.items()}
del GRPC_FLOODS["settings"]  # nghttp2 closes the connection.
GRPC_FLOODS["empty messages"] = EMPTY_MESSAGES * 20


@pytest.mark.parametrize("kind", [*GRPC_FLOODS, "bare calls", "cancelled calls", "whole calls"])
async def test_a_grpc_bystander_goes_ahead_of_a_flood(site, kind, monkeypatch):
    clock = itertools.count(step=0.0004).__next__
    monkeypatch.setattr("cardhall.service.transports.turns.perf_counter", clock)
    port = site.server._grpc
    async with AsyncExitStack() as held, http2_link(site.address) as bystander:
        flooders = [await held.enter_async_context(http2_link(site.address)) for _ in range(20)]
        for client in flooders:
            if kind in GRPC_FLOODS:
                client.open(PLAY)
            await client.flush()
        for client in flooders:
            request = b"" if kind == "whole calls" else None
            calls = bare_calls(5000, cancel=kind == "cancelled calls", request=request)
            client.writer.write(GRPC_FLOODS.get(kind, calls))
        await until(lambda: sum(bool(it.unread) for it in port.connections.all()) == len(flooders))
        with counting_calls() as counts:
            stream = bystander.open("/grpc.health.v1.Health/Check")
            bystander.state.send_data(stream, grpc_message(b""), end_stream=True)
            assert (await bystander.ending(stream))["grpc-status"] == "0"
        # All of any of these floods would take millions of calls.
        assert sum(counts) < 400_000
        assert sum(bool(it.unread or it.stream_bytes) for it in port.connections.all()) >= 10
        for connection in port.connections.all():
            connection.abort()


@pytest.mark.parametrize("is_grpc", [False, True])
async def test_what_a_client_sent_before_its_reset_is_not_worked_through(
    site, is_grpc, monkeypatch
):
    port = site.server._grpc if is_grpc else site.server._http
    await seconds_pass(site, 0, port)
    async with link(site.address if is_grpc else site.server.http_address) as (_, writer):
        monkeypatch.setattr(port.connections.turns, "request", lambda *_: None)  # A long line.
        writer.write(bytes(10_000))
        await until(lambda: any(it.unread for it in port.connections.all()))
        await seconds_pass(site, 1, port)
        assert len(port.connections) == 1
    await asyncio.sleep(0)  # In which the link is closed.
    await seconds_pass(site, 1, port)
    await until(lambda: not len(port.connections))
