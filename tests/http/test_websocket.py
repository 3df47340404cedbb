"""Play over a WebSocket. tests/service/test_following.py runs its commands on sockets too."""

import asyncio
import socket
import ssl
from contextlib import suppress

import pytest
import trustme
from google.protobuf import json_format
from websockets.exceptions import ConnectionClosed, InvalidStatus

from cardhall import v1
from tests.http.wire import seconds_pass, until
from tests.support.forwarders import Forwarder
from tests.support.fuzzing import RpcFuzzer, mutated
from tests.support.play import make_moves, new_match
from tests.support.play_streams import (
    GrpcStream,
    attach,
    move,
    play_to_the_end,
    socket_stream,
    watch,
)
from tests.support.raw_clients import frame, raw_socket, request_frame, socket_ending
from tests.support.servers import ServerProcess


@pytest.fixture
async def site(start):
    site = await start()
    await seconds_pass(site, 0)
    return site


def open_socket(site, *arguments, **options):
    return socket_stream(site.server.http_address, *arguments, **options)


async def disconnections(site, match):
    await site.settle()
    incidents = await site.store.incidents(match.match_id)
    return [it.seat for it in incidents if it.HasField("disconnection")]


@pytest.mark.parametrize("json", [False, True])
async def test_a_whole_match_is_played(site, json):
    match = await new_match(site.client, "joker-poker", options={"max_rolls": 3})
    async with open_socket(site, json=json) as stream:
        outcome = await play_to_the_end(stream, match.seats)
    assert outcome == (await site.client.get_match(match)).outcome


@pytest.mark.parametrize("json", [False, True])
async def test_each_viewer_is_sent_just_what_it_is_over_grpc(site, json):
    """So what tests/service/test_secrecy.py shows of gRPC holds for sockets too."""
    match, over_grpc = await new_match(site.client), GrpcStream(site.client)
    viewers = [
        *map(attach, match.seats),
        watch(1, match_id=match.match_id),
        watch(2, token=match.owner_token),
    ]

    async def updates(stream):
        replies = [await stream.reply("update") for _ in viewers]
        return sorted(replies, key=lambda reply: (reply.tag, reply.update.seat))

    async with open_socket(site, json=json) as over_socket:
        for stream in (over_grpc, over_socket):
            await stream.send(*viewers)
        for _ in range(10):
            assert await updates(over_socket) == await updates(over_grpc)
            await make_moves(site.client, match, 1)
    over_grpc.call.cancel()


@pytest.mark.slow
@pytest.mark.parametrize("json", [False, True])
async def test_odd_messages_are_carried_out_or_refused(site, json):
    fuzzer, endings = RpcFuzzer(seed=2), set()
    await fuzzer.lay_tables(site.client)
    for match in fuzzer.matches * 40:
        fuzzer.match, fuzzer.tokens = match, [match.owner_token, *(it.token for it in match.seats)]
        request = fuzzer.message(v1.PlayRequest.DESCRIPTOR, 0)
        try:
            body = json_format.MessageToJson(request) if json else request.SerializeToString()
        except (json_format.SerializeToJsonError, TypeError):
            continue  # JSON cannot spell every time, or an Any of no known type.
        body = body.encode() if json else body
        async with open_socket(site, json=json) as stream:
            await stream.socket.send(body, text=json)
            await stream.socket.send(mutated(fuzzer.rng, body), text=json)
            with suppress(ConnectionClosed):
                await stream.socket.send(b"\xff", text=json)
            endings.add((await stream.ending()).reason)
    assert endings == {"BAD_REQUEST"}


@pytest.mark.parametrize("secure", [False, True])
async def test_the_serve_command_plays_with_and_without_tls(tmp_path, secure):
    """It runs on uvloop, whose transports are not those of the other tests."""
    authority, pem = trustme.CA(), tmp_path / "server.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    trusting = ssl.create_default_context()
    authority.configure_trust(trusting)
    flags = ("--tls-cert", pem, "--tls-key", pem) if secure else ()
    with (
        ServerProcess(tmp_path / "served.db", *flags) as server,
        server.connect(tls=secure and authority.cert_pem.bytes()) as client,
    ):
        match = client.create_match("joker-poker", 2, seed="socket")
        seats = [client.join_match(match) for _ in range(2)]
        options = {"ssl": trusting} if secure else {}
        async with socket_stream(server.http_address, **options) as stream:
            assert (await play_to_the_end(stream, seats)).status == v1.MATCH_STATUS_FINISHED
            server.process.terminate()
            assert (await stream.ending()).reason == "SHUTTING_DOWN"
        assert server.process.wait() == 0


async def test_commands_sent_back_to_back_or_in_fragments_keep_their_order(site):
    seat = (await new_match(site.client)).seats[1]
    async with open_socket(site) as stream:
        first = v1.PlayRequest(commands=[attach(seat)]).SerializeToString()
        await stream.socket.send([first[:10], first[10:20], first[20:]])
        await stream.send(move(seat, 0, tag=1))
        for tag in range(2, 1000):
            await stream.send({"tag": tag})
        await stream.send(move(seat, 1, tag=1000))
        assert [(await stream.reply("refusal")).tag for _ in range(998)] == list(range(2, 1000))
        assert [(await stream.reply("move_accepted")).tag for _ in range(2)] == [1, 1000]
        await (await stream.socket.ping())


@pytest.mark.parametrize(
    ("json", "message", "reason", "words"),
    [
        (False, b"\xff", "BAD_REQUEST", "not a valid PlayRequest"),
        (False, "{}", "BAD_REQUEST", "cardhall.v1.json"),
        (True, b"", "BAD_REQUEST", "must be text"),
        (True, '{"comands": []}', "BAD_REQUEST", "which has commands"),
        (False, b"\x0a\x00" * 401, "LIMIT_EXCEEDED", "message_elements"),
        (False, [b"\0" * 600] * 2, "LIMIT_EXCEEDED", "message_bytes"),
    ],
    ids=lambda value: str(value)[:16],
)
async def test_a_bad_message_ends_the_socket_with_its_cause(start, json, message, reason, words):
    site = await start(limits={"message_bytes": 1000, "message_elements": 100})
    async with open_socket(site, json=json) as stream:
        await stream.socket.send(message)
        error = await stream.ending()
    assert error.reason == reason
    assert words in error.message


@pytest.mark.parametrize(
    ("sent", "code", "words"),
    [
        (frame(0xC2), 1002, "reserved bits"),
        (frame(0xA2), 1002, "reserved bits"),
        (frame(0x92), 1002, "reserved bits"),
        (frame(0x83), 1002, "opcode"),
        (b"\x82\x00", 1002, "masking"),
        (frame(0x09), 1002, "fragmented control frame"),
        (frame(0x89, bytes(126)), 1002, "too long"),
        (frame(0x80), 1002, "unexpected continuation"),
        (frame(0x02) + frame(0x82), 1002, "expected a continuation"),
        (frame(0x88, b"\x03"), 1002, "too short"),
        (frame(0x88, (1005).to_bytes(2)), 1002, "status code"),
        (frame(0x88, b"\x03\xe8\xff"), 1007, "utf-8"),
        (frame(0x82, size=2**40), 1009, "message_bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_frame_that_breaks_the_protocol_ends_the_socket(site, sent, code, words):
    async with raw_socket(site.server.http_address) as (reader, writer):
        writer.write(sent)
        error, close_code = await socket_ending(reader)
    assert (close_code, words in error.message) == (code, True)


@pytest.mark.parametrize(("first", "code"), [(frame(0x82, b"\xff"), 4003), (frame(0xC2), 1002)])
async def test_the_last_error_reaches_a_client_that_is_still_sending(site, first, code):
    async with raw_socket(site.server.http_address) as (reader, writer):
        writer.write(first + frame(0x82, bytes(2**16)) * 200 + frame(0x88))
        await writer.drain()
        error, close_code = await socket_ending(reader)
    assert (error.reason, close_code) == ("BAD_REQUEST", code)


@pytest.mark.parametrize("ending", ["close frame", "end of the link"])
@pytest.mark.parametrize("commands_before", [0, 1000])
async def test_a_move_sent_just_before_closing_is_made(site, ending, commands_before):
    match = await new_match(site.client)
    seat, calls = match.seats[1], site.server.context.runtime.metrics.calls_of("Play", "OK")
    async with raw_socket(site.server.http_address) as (reader, writer):
        sent = request_frame({"tag": 1}) * commands_before + request_frame(attach(seat))
        writer.write(sent + request_frame(move(seat, 0)))
        if ending == "close frame":
            writer.write(frame(0x88, (4321).to_bytes(2)))
            assert await socket_ending(reader) == (None, 4321)
        else:
            writer.write_eof()
        await until(calls._value.get)
    await site.settle()
    assert (await anext(site.client.watch(seat))).move_number == 1


@pytest.mark.parametrize(
    "begun", [frame(0x82, size=10), frame(0x02) + frame(0x80, size=10)], ids=len
)
async def test_part_of_a_payload_is_not_taken_for_a_frame(site, begun):
    """It is read alone, and looks like a whole one."""
    async with raw_socket(site.server.http_address) as (reader, writer):
        (served,) = site.server._http.connections.all()
        writer.write(frame(0x8A) + begun)
        await until(served.held_bytes)
        writer.write(request_frame({"tag": 1}))
        await until(lambda: served.is_closing)
        writer.write(frame(0x88))
        error, _ = await socket_ending(reader)
    assert "not a valid PlayRequest" in error.message


async def test_a_bad_credential_in_the_header_ends_the_socket(site):
    async with open_socket(site, "seat.forged") as stream:
        assert (await stream.ending()).reason == "BAD_CREDENTIALS"


async def test_the_origin_rules_hold(start):
    site = await start(allowed_origins=("http://localhost:5173",))
    for origin in ("http://localhost:5173", f"http://{site.server.http_address}"):
        async with open_socket(site, origin=origin) as stream:
            await stream.send({"tag": 1})
            assert (await stream.reply("refusal")).tag == 1
    with pytest.raises(InvalidStatus) as caught:
        async with open_socket(site, origin="https://other.example"):
            pass
    assert caught.value.response.status_code == 403
    assert b"--allow-origin" in caught.value.response.body


async def test_a_socket_counts_as_a_stream_of_its_address_and_then_of_its_seat(start):
    site = await start(limits={"streams": 1})
    match = await new_match(site.client)
    async with open_socket(site) as first:
        async with open_socket(site) as refused:
            assert (await refused.ending()).parameters["limit"] == "streams"
        await first.send(attach(match.seats[0]))
        await first.reply("update")
        async with open_socket(site) as second:
            await second.send(attach(match.seats[1]))
            assert (await second.reply("update")).update.seat == 1


async def test_an_idle_socket_gets_heartbeats_and_stays_open(site):
    async with open_socket(site) as stream:
        for _ in range(5):
            await seconds_pass(site, 4)
            assert await stream.socket.recv() == b""
            await (await stream.socket.ping())  # By now the server has the client's pong.


async def test_a_dead_link_is_dropped_within_ten_seconds_and_recorded(site):
    match, streams = await new_match(site.client), site.server.context.streams
    async with (
        Forwarder(site.server.http_address) as forwarder,
        socket_stream(forwarder.address) as stream,
    ):
        await stream.send(attach(match.seats[0]), watch(1, token=match.seats[0].token))
        await stream.reply("update")
        forwarder.freeze()
        await seconds_pass(site, 8)
        assert not await disconnections(site, match)
        await seconds_pass(site, 1)
        await until(lambda: not len(streams))
        assert await disconnections(site, match) == [0]
        forwarder.kill()


async def test_a_socket_that_is_not_read_holds_up_nobody_and_is_cut_off(site):
    match, streams = await new_match(site.client), site.server.context.streams
    async with open_socket(site) as stream:
        stream.socket.transport.pause_reading()
        await until(lambda: len(streams))
        (counted,), (served,) = streams._open, site.server._http.connections.all()
        raw = served.transport.get_extra_info("socket")
        raw.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)  # Or filling it takes long.
        while counted.sending_since is None:
            await stream.send(*(watch(1, token="x") for _ in range(100)))
            await asyncio.sleep(0)
        await make_moves(site.client, match, 2)
        await site.advance(31)
        await until(lambda: not len(streams))
        stream.socket.transport.abort()
        with pytest.raises(ConnectionClosed):
            await stream.ending()
