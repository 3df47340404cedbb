"""SIGTERM, whatever callers are doing. tests/cluster has the same for a frozen database."""

import asyncio
import gzip
import json
import socket
from contextlib import ExitStack

import grpc

from cardhall import v1
from cardhall.client import AsyncClient
from cardhall.match.log import log_lines
from tests.support.play import finished_match, new_match
from tests.support.play_streams import attach, socket_stream

UNFINISHED_BODY = (
    b"POST /cardhall.v1.GameService/ListGames HTTP/1.1\r\nhost: localhost\r\n"
    b"content-type: application/json\r\ncontent-length: 100\r\n\r\n{"
)


async def test_no_caller_can_keep_a_server_from_stopping(server_process):
    """The command exits in time in any case, so the log must show that it did not have to."""
    host, port = server_process.http_address.split(":")
    async with (
        AsyncClient(server_process.address) as client,
        grpc.aio.insecure_channel(server_process.address) as channel,
        socket_stream(server_process.http_address, close_timeout=0) as unread,
    ):
        over = await finished_match(client, options={"max_rolls": 2})
        log = "".join(log_lines(await client.get_log(over))).encode()
        file = gzip.compress(log * (60 * 2**20 // len(log)), 1)
        calls = [client.logs.ImportLogs(v1.ImportLogsRequest(file=file)) for _ in range(3)]
        calls.append(channel.stream_unary("/cardhall.v1.GameService/ListGames")())
        await client.create_match("five-crowns-melds", ["search:1000ms"] * 2)
        await unread.send(attach((await new_match(client)).seats[0]))
        await unread.reply("update")
        unread.socket.transport.pause_reading()
        with ExitStack() as held:
            for sent in (b"", UNFINISHED_BODY):
                held.enter_context(socket.create_connection((host, int(port)))).sendall(sent)
            await client.list_games()
            assert await asyncio.to_thread(server_process.stop) == 0
        assert {(await call.code()).name for call in calls} <= {"UNAVAILABLE", "CANCELLED"}
    lines = server_process.log_path.read_text().splitlines()
    assert [json.loads(line)["event"] for line in lines[-2:]] == ["stopping", "stopped"]
