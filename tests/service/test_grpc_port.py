"""The gRPC port keeps to the protocol, also with clients that do not."""

import asyncio
import gzip
from contextlib import suppress
from random import Random

import grpc
import h2.events
import pytest

from cardhall import v1
from cardhall.service.transports.grpc.http2 import WINDOW_BYTES
from tests.http.wire import seconds_pass, until
from tests.support.play import about, new_match
from tests.support.play_streams import GrpcStream, watch
from tests.support.raw_clients import PLAY, bare_calls, grpc_message, http2_link, link

CREATE = "/cardhall.v1.MatchService/CreateMatch"
LIST_GAMES = "/cardhall.v1.GameService/ListGames"
WATCH_HEALTH = "/grpc.health.v1.Health/Watch"
ZIPPED = gzip.compress(b"", mtime=0)


async def answer_to(site, path, data, headers=None):
    async with http2_link(site.address) as client:
        client.state.send_data(stream := client.open(path, None, headers), data, end_stream=True)
        return await client.ending(stream)


@pytest.mark.parametrize(
    ("path", "data", "status", "words"),
    [
        ("/cardhall.v1.GameService/Nothing", grpc_message(b""), "12", "no such method"),
        (LIST_GAMES, b"", "3", "is missing"),
        (LIST_GAMES, b"\0\0", "3", "middle of a message"),
        (LIST_GAMES, grpc_message(b"abc", size=9), "3", "middle of a message"),
        (PLAY, grpc_message(b"") + grpc_message(b"abc", size=9), "3", "middle of a message"),
        (LIST_GAMES, grpc_message(b"", size=2**32 - 1), "8", "message_bytes"),
        (LIST_GAMES, grpc_message(b"abc", is_compressed=True), "3", "gzip or deflate"),
    ],
)
async def test_a_call_that_breaks_the_protocol_is_told_how(site, path, data, status, words):
    said = await answer_to(site, path, data)
    assert (said[":status"], said["grpc-status"]) == ("200", status)
    assert words in said["grpc-message"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"content-type": "application/grpc+proto"}, "200"),
        ({"content-type": "application/grpc-web"}, "415"),
        ({"content-type": "application/json"}, "415"),
        ({":method": "PUT"}, "415"),
    ],
)
async def test_only_grpc_is_served(site, headers, status):
    assert (await answer_to(site, LIST_GAMES, grpc_message(b""), headers))[":status"] == status


async def test_a_status_message_keeps_any_text(site):
    name = "100%25 ♠ é"
    request = v1.CreateMatchRequest(game_id=name)
    assert name in await site.client.matches.CreateMatch(request).details()


async def test_a_call_ends_at_its_deadline_even_if_its_client_says_nothing(site):
    said = await answer_to(site, WATCH_HEALTH, grpc_message(b""), {"grpc-timeout": "1m"})
    assert said["grpc-status"] == "4"
    await until(lambda: not len(site.server.context.streams))


async def test_a_client_that_is_still_sending_is_stopped_after_its_whole_answer(site):
    async with http2_link(site.address) as client:
        client.state.update_settings({h2.settings.SettingCodes.INITIAL_WINDOW_SIZE: 10})
        client.state.send_data(stream := client.open(LIST_GAMES), grpc_message(b""))
        while not any(isinstance(it, h2.events.DataReceived) for it in client.events):
            await client.round_trip()
        client.state.increment_flow_control_window(2**20)
        client.state.increment_flow_control_window(2**20, stream)
        assert (await client.ending(stream))["grpc-status"] == "0"
        await client.round_trip()
    body = b"".join(it.data for it in client.events if isinstance(it, h2.events.DataReceived))
    assert v1.ListGamesResponse.FromString(body[5:]).games
    assert [it.error_code for it in client.events if isinstance(it, h2.events.StreamReset)] == [0]


@pytest.mark.parametrize("compression", [grpc.Compression.Gzip, grpc.Compression.Deflate])
async def test_a_compressed_request_is_read_up_to_the_limit(site, compression):
    await site.restart(limits={"message_bytes": 2**18})
    async with grpc.aio.insecure_channel(site.address, compression=compression) as zipped:
        for size, words in [(1000, "there is no game"), (2**18, "too large once unzipped")]:
            request = v1.CreateMatchRequest(game_id="x", seed="x" * size)
            assert words in await zipped.unary_unary(CREATE)(request.SerializeToString()).details()
        request = v1.PlayRequest(commands=[watch(7, token="x" * 1000)]).SerializeToString()
        response = await zipped.stream_stream(PLAY)([request]).read()
        assert v1.PlayResponse.FromString(response).replies[0].tag == 7


@pytest.mark.parametrize("body", [ZIPPED[:-1], ZIPPED * 2, b"junk"], ids=len)
async def test_a_request_that_does_not_decompress_is_refused(site, body):
    message = grpc_message(body, is_compressed=True)
    said = await answer_to(site, LIST_GAMES, message, {"grpc-encoding": "gzip"})
    assert "one gzip member" in said["grpc-message"]


async def test_a_stream_carries_many_times_its_window(site):
    stream = GrpcStream(site.client)
    for size in [WINDOW_BYTES // 20] * 50 + [3 * WINDOW_BYTES]:
        await stream.send(watch(1, token="x" * size))
        assert (await stream.reply("refusal")).refusal.reason == "BAD_CREDENTIALS"
    stream.call.cancel()


async def test_a_burst_of_calls_is_answered_whole_after_as_many_cancelled_ones(site):
    match = await new_match(site.client)
    request, token = about(v1.GetMatchRequest, match.seats[0])
    metadata = [("authorization", f"Bearer {token}")]
    async with http2_link(site.address) as client:
        await client.flush()
        client.writer.write(bare_calls(3000, cancel=True))
        await client.round_trip()
    calls = [site.client.matches.GetMatch(request, metadata=metadata) for _ in range(3000)]
    assert {it.match.match_id for it in await asyncio.gather(*calls)} == {match.match_id}


async def test_a_connection_that_never_greets_is_closed_after_five_seconds(site):
    port = site.server._grpc
    await seconds_pass(site, 0, port)
    async with link(site.address):
        await until(lambda: len(port.connections))
        await seconds_pass(site, 4, port)
        assert len(port.connections) == 1
        await seconds_pass(site, 1, port)
        await until(lambda: not len(port.connections))


@pytest.mark.parametrize("answers", [True, False])
async def test_a_silent_client_is_pinged_and_kept_if_it_answers(site, answers):
    port = site.server._grpc
    await seconds_pass(site, 0, port)
    async with http2_link(site.address) as client:
        await client.round_trip()
        await seconds_pass(site, 60, port)
        client.events += client.state.receive_data(await client.reader.read(100))
        assert isinstance(client.events[-1], h2.events.PingReceived)
        if answers:
            await client.round_trip()
        await seconds_pass(site, 20, port)
        if answers:
            await client.round_trip()
        else:
            await until(lambda: not len(port.connections))


async def test_a_full_port_closes_idle_connections_and_keeps_streams(site):
    port = site.server._grpc
    port.connections.most = 2
    await seconds_pass(site, 0, port)
    async with http2_link(site.address) as busy, http2_link(site.address) as idle:
        busy.open(PLAY)
        await busy.round_trip()
        assert await site.client.list_games()
        with pytest.raises(ConnectionError):
            await idle.round_trip()
        await busy.round_trip()
    await seconds_pass(site, 1, port)
    assert "the gRPC port is full" in site.log_lines()[-1]["event"]


async def test_damaged_frames_harm_nothing_and_leave_nothing_behind(site):
    faults, random, port = [], Random(0), site.server._grpc
    asyncio.get_running_loop().set_exception_handler(lambda _, fault: faults.append(fault))
    sound = [
        bare_calls(4, cancel, path, request)
        for cancel in (False, True)
        for path in (LIST_GAMES, PLAY, WATCH_HEALTH)
        for request in (None, b"", b"x" * 20)
    ]
    for _ in range(600):
        frames = bytearray(random.choice(sound) * random.choice([1, 1, 2]))
        for _ in range(random.randrange(4)):
            frames[random.randrange(len(frames))] = random.randrange(random.choice([10, 256]))
        async with http2_link(site.address) as client:
            await client.flush()
            client.writer.write(frames)
            for _ in range(random.randrange(20)):
                await asyncio.sleep(0)
            with suppress(OSError):
                client.writer.write_eof()
                await client.reader.read()
    await until(lambda: not (len(port.connections) or port.answering_tasks()))
    assert (faults, site.server.context.request_memory.total) == ([], 0)
    assert await site.client.list_games()
