"""What a client may hold without speaking, and heartbeats on Connect streams."""

import asyncio
import gc
import gzip
import resource
import socket
import subprocess
import sys
import tracemalloc
from contextlib import ExitStack
from urllib.request import urlopen

import grpc
import pytest
import trustme

from cardhall import v1
from cardhall.client import Client, Retry
from cardhall.service.api.resources.request_memory import FREE_BYTES
from tests.http.wire import PROTOCOLS, Call, fetch, post_json, seconds_pass, until
from tests.support.play import about, make_moves, new_match, refused
from tests.support.play_streams import socket_stream, watch
from tests.support.raw_clients import http_response, post_head
from tests.support.servers import free_port


async def connect(site):
    connections = site.server._http.connections
    before = len(connections)
    ends = await asyncio.open_connection(*site.server.http_address.split(":"))
    await until(lambda: len(connections) > before)
    return ends


@pytest.mark.parametrize("secure", [False, True])
@pytest.mark.parametrize("said", [b"", b"\x16"])
async def test_a_connection_with_no_request_is_closed_after_ten_seconds(
    start, tmp_path, said, secure
):
    pem = tmp_path / "server.pem"
    trustme.CA().issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    site = await start(**{"tls_cert": pem, "tls_key": pem} if secure else {})
    await seconds_pass(site, 0)
    _, writer = await connect(site)
    writer.write(said if secure else said and b"GET / HTTP/1.1\r\nhost: ")
    await seconds_pass(site, 9)
    assert len(site.server._http.connections) == 1
    await seconds_pass(site, 1)
    await until(lambda: not len(site.server._http.connections))
    writer.close()


async def test_a_full_port_closes_idle_connections_and_keeps_streams(site):
    match, connections = await new_match(site.client), site.server._http.connections
    connections.most = 3
    await seconds_pass(site, 0)
    request = about(v1.WatchMatchRequest, match.seats[0])
    with Call(site, "proto", "MatchService/WatchMatch", *request) as watch:
        await watch.next()
        silent = [await connect(site) for _ in range(2)]
        assert (await fetch(site, "/healthz")).status == 200
        assert await silent[0][0].read() == b""
        await make_moves(site.client, match, 1)
        assert (await watch.next()).update.move_number == 1
    await seconds_pass(site, 1)
    assert "the HTTP port is full" in site.log_lines()[-1]["event"]
    for _, writer in silent:
        writer.close()


def test_silent_sockets_past_the_open_file_limit_shut_neither_port_for_long(tmp_path):
    grpc_port, http_port = free_port(), free_port()
    command = [sys.executable, "-m", "cardhall.cli", "serve", "--db", tmp_path / "served.db"]
    command += ["--port", str(grpc_port), "--http-port", str(http_port)]

    def lower_limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))

    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=lower_limit) as server,
        ExitStack() as held,
    ):
        held.callback(server.kill)
        server.stdout.readline()
        for port in (grpc_port, http_port) * 220:
            held.enter_context(socket.create_connection(("127.0.0.1", port)))
        with urlopen(f"http://127.0.0.1:{http_port}/") as page:
            assert page.status == 200
        with Client(f"127.0.0.1:{grpc_port}", retry=Retry(first_contact=60)) as client:
            assert client.create_match("junipoak", 2).match_id


async def test_a_caller_with_no_credentials_is_refused_before_its_body_is_read(site):
    await site.key("read")
    reader, writer = await connect(site)
    writer.write(
        b"POST /cardhall.v1.MatchService/CreateMatch HTTP/1.1\r\nhost: localhost\r\n"
        b"content-type: application/json\r\ncontent-length: 8000000\r\n\r\n"
    )
    assert await reader.readline() == b"HTTP/1.1 401 Unauthorized\r\n"
    writer.close()
    zipped = {"content-encoding": "gzip"}
    for body in (gzip.compress(b"{"), gzip.compress(b" " * 10**7)):
        assert (await post_json(site, "MatchService/CreateMatch", body, zipped)).status == 401


async def test_an_unfinished_upload_leaves_its_address_room_only_for_small_requests(start):
    site = await start(limits={"bytes_at_once": 100_000})
    held, large = site.server.context.request_memory.allowance._counts, " " * 150_000
    _, writer = await connect(site)
    writer.write(
        b"POST /cardhall.v1.GameService/ListGames HTTP/1.1\r\nhost: localhost\r\n"
        b"content-type: application/json\r\ncontent-length: 8000000\r\n\r\n" + large.encode()
    )
    await until(lambda: held.total() == len(large) - FREE_BYTES)

    for body, headers in [
        (large, {}),
        (gzip.compress(large.encode()), {"content-encoding": "gzip"}),
    ]:
        answer = await post_json(site, "GameService/ListGames", body, headers)
        assert (answer.status, "bytes_at_once" in answer.json["message"]) == (429, True)
    with refused("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED"):
        await site.client.call(
            site.client.logs.ImportLogs, v1.ImportLogsRequest(file=bytes(150_000))
        )
    with pytest.raises(grpc.aio.AioRpcError, match="bytes_at_once"):
        await site.client.matches.Play([v1.PlayRequest(commands=[watch(1, token=large)])]).read()
    async with socket_stream(site.server.http_address) as stream:
        await stream.send(watch(1, token=large))
        assert (await stream.ending()).parameters["limit"] == "bytes_at_once"
    assert (await post_json(site, "GameService/ListGames", " " * 60_000)).status == 200
    reader, late = await asyncio.open_connection(*site.server.http_address.split(":"))
    served = site.server._http.connections.all
    late.write(post_head("GameService/ListGames", "content-length: 60000"))
    await until(lambda: any(getattr(it, "_body_left", 0) == 60_000 for it in served()))
    late.write(b" " * 60_000)  # Apart from its head, as a slower client's comes.
    assert (await http_response(reader))[0] == 200
    late.close()

    writer.close()
    await until(lambda: not held)
    assert (await post_json(site, "GameService/ListGames", large)).status == 200
    await until(lambda: not held)


@pytest.mark.slow
@pytest.mark.parametrize("way", [*PROTOCOLS, "grpc", "socket"])
async def test_a_refused_request_is_freed_without_a_collection(site, way):
    """A server collects rarely, and counts objects for that, not their size."""
    request = v1.CreateMatchRequest(game_id="x", seed="x" * 2**20)
    body = request.SerializeToString()

    async def send():
        if way == "socket":
            async with socket_stream(site.server.http_address) as stream:
                await stream.socket.send(body[:-1])
                assert (await stream.ending()).reason == "BAD_REQUEST"
        elif way == "grpc":
            async with grpc.aio.insecure_channel(site.address) as channel:
                call = channel.unary_unary("/cardhall.v1.MatchService/CreateMatch")(body)
                assert "there is no game" in await call.details()
        else:
            with Call(site, way, "MatchService/CreateMatch", request) as call:
                await asyncio.to_thread(lambda: call.connection.getresponse().read())

    await send()
    gc.disable()
    tracemalloc.start()
    try:
        for _ in range(5):
            await send()
        await until(lambda: not site.server._http.connections.all())
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        gc.enable()
    assert kept < 2 * len(body)


async def test_many_gzip_members_are_refused(site):
    body, zipped = gzip.compress(b" ") * 3, {"content-encoding": "gzip"}
    answer = await post_json(site, "GameService/ListGames", body, zipped)
    assert (answer.status, "one gzip member" in answer.json["message"]) == (400, True)


async def test_an_idle_watch_repeats_its_update_with_no_events(site, protocol):
    match = await new_match(site.client, timing={"move_limit": {"seconds": 600}})
    request = about(v1.WatchMatchRequest, match.seats[1])
    with Call(site, protocol, "MatchService/WatchMatch", *request) as watch:
        first = (await watch.next()).update
        await site.advance(2)
        await seconds_pass(site, 25)
        heartbeat = (await watch.next()).update
    assert first.events
    del first.events[:], first.seats[:]
    first.clock.server_time.seconds += 2
    assert heartbeat == first


async def test_an_idle_lobby_is_sent_again(site):
    await site.client.create_match("junipoak", 2)
    with Call(site, "json", "MatchService/WatchLobby", v1.WatchLobbyRequest()) as lobby:
        first = await lobby.next()
        await seconds_pass(site, 25)
        assert (len(first.matches), await lobby.next()) == (1, first)
