"""What unfinished requests hold has one bound, and whoever fills it shuts nobody else out."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from cardhall.match.refusals import Refusal
from cardhall.service import Limits
from cardhall.service.api.resources.request_memory import Hold, RequestMemory
from tests.http.wire import post_json, until
from tests.support.play import new_match
from tests.support.play_streams import GrpcStream, socket_stream, watch
from tests.support.raw_clients import (
    PLAY,
    bare_calls,
    frame,
    http2_link,
    http_response,
    link,
    post_head,
    raw_socket,
    socket_ending,
)

MESSAGE, BOUND = 2**18, 2**20
LIST_GAMES = "/cardhall.v1.GameService/ListGames"


@pytest.fixture
async def site(start):
    site = await start(limits={"message_bytes": MESSAGE, "request_memory_bytes": BOUND})
    site.memory = site.server.context.request_memory
    return site


async def stall_on_grpc(site, held, path=PLAY):
    client = await held.enter_async_context(http2_link(site.address))
    await client.send_all_but_a_byte(stream := client.open(path), MESSAGE)
    await client.round_trip()

    async def ended():
        assert "request_memory_bytes" in (await client.ending(stream))["grpc-message"]

    return ended


async def stall_on_a_socket(site, held):
    reader, writer = await held.enter_async_context(raw_socket(site.server.http_address))
    writer.write(frame(0x82, bytes(MESSAGE - 1), MESSAGE))

    async def ended():
        error, code = await socket_ending(reader)
        assert (error.parameters["limit"], code) == ("request_memory_bytes", 4008)

    return ended


async def stall_in_a_body(site, held):
    reader, writer = await held.enter_async_context(link(site.server.http_address))
    writer.write(post_head("GameService/ListGames", f"content-length: {MESSAGE}"))
    writer.write(bytes(MESSAGE - 1))

    async def ended():
        status, body = await http_response(reader)
        assert (status, b"request_memory_bytes" in body) == (429, True)

    return ended


async def stall_in_a_unary_call(site, held):
    return await stall_on_grpc(site, held, LIST_GAMES)


async def stall_in_a_health_check(site, held):
    return await stall_on_grpc(site, held, "/grpc.health.v1.Health/Check")


STALLS = [stall_on_grpc, stall_in_a_unary_call, stall_in_a_health_check]
STALLS += [stall_on_a_socket, stall_in_a_body]


@pytest.mark.parametrize(
    "stalls", [*([it] * 7 for it in STALLS), STALLS * 2], ids=lambda it: it[1].__name__
)
async def test_a_caller_who_fills_the_memory_loses_its_own_requests(site, stalls):
    key = await site.key("read")
    site.server.context.authenticator._open_to_all = True
    async with AsyncExitStack() as held:
        endings = [asyncio.create_task((await stall(site, held))()) for stall in stalls]
        held.callback(lambda: [it.cancel() for it in endings])
        await until(lambda: sum(not it.done() for it in endings) <= BOUND // MESSAGE)
        assert [it.result() for it in endings if it.done()]
        assert site.memory.total <= BOUND

        large, header = "x" * (MESSAGE - 100), {"authorization": f"Bearer {key}"}
        answer = await post_json(site, "GameService/ListGames", " " * MESSAGE, header)
        assert answer.status == 200
        async with socket_stream(site.server.http_address, key) as over_socket:
            over_grpc = GrpcStream(site.connect(), key)
            for stream in (over_socket, over_grpc):
                await stream.send(watch(1, token=large))
                assert (await stream.reply("refusal")).refusal.reason == "BAD_CREDENTIALS"
            over_grpc.call.cancel()
    await until(lambda: not site.memory.total)


async def test_partial_messages_on_one_connection_count_together(site):
    async with http2_link(site.address) as client:
        for _ in range(3):
            await client.send_all_but_a_byte(client.open(PLAY), MESSAGE)
        await client.round_trip()
        assert site.memory.total == 3 * MESSAGE


@pytest.mark.parametrize("request_", [None, b""], ids=["unsent requests", "unread responses"])
async def test_calls_that_are_never_finished_count_too(site, request_):
    async with http2_link(site.address) as client:
        await client.flush()
        client.writer.write(bare_calls(500, cancel=False, request=request_))
        assert b"request_memory_bytes" in await client.reader.read()
    assert await site.client.list_games()
    await until(lambda: not site.memory.total)


async def test_calls_that_stall_hold_up_nobody_at_the_same_address(site):
    await site.restart(limits={"message_bytes": MESSAGE, "bytes_at_once": MESSAGE})
    match = await new_match(site.client)
    async with http2_link(site.address) as client:
        for _ in range(3):
            await client.send_all_but_a_byte(client.open(LIST_GAMES), MESSAGE)
        await client.round_trip()
        assert await site.client.get_match(match.seats[0])


async def test_a_busy_connection_is_not_charged_for_what_it_has_finished_with(site):
    async with http2_link(site.address) as client:
        for _ in range(3 * BOUND // MESSAGE):
            await client.send_all_but_a_byte(stream := client.open(PLAY), MESSAGE)
            client.state.reset_stream(stream)
            await client.round_trip()
            await until(lambda: not len(site.server.context.streams))
            assert site.memory.total == 0
    stream = GrpcStream(site.client)
    for _ in range(3 * BOUND // MESSAGE):
        await stream.send(watch(1, token="x" * (MESSAGE - 100)))
        await stream.reply("refusal")
        assert site.memory.total <= MESSAGE
    stream.call.cancel()


def test_requests_being_carried_out_leave_room_for_those_arriving():
    memory, dropped = RequestMemory(Limits(request_memory_bytes=1000)), []
    with Hold(memory, "a") as first, Hold(memory, "b") as second:
        first.resize(700)
        with pytest.raises(Refusal, match="request_memory_bytes"):
            second.resize(100)
        holds = {name: Hold(memory, name[0], dropped.append) for name in ("c1", "c2", "d")}
        for name, size in [("c1", 90), ("c2", 100), ("d", 150)]:
            holds[name].resize(size)
        assert (len(dropped), [it.size for it in holds.values()]) == (1, [90, 0, 150])
    assert memory.total == 240
