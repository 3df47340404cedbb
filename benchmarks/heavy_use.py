"""What one caller can do that takes more than one request, or a request made by hand."""

import asyncio
import gzip
import re
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any, Final

import grpc
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from cardhall import v1
from cardhall.client import AsyncClient, CardhallError
from cardhall.service import Limits
from cardhall.service.transports.parsing import JSON_ELEMENT_WEIGHT
from tests.support.costly_requests import GAME, Subjects

_PLAY: Final = "/cardhall.v1.MatchService/Play"
_LIMITS: Final = Limits()


@dataclass
class HeavyUse:
    """Each scenario gives the limit that it ran into, if any."""

    client: AsyncClient
    subjects: Subjects
    http_address: str

    def scenarios(self) -> dict[str, Callable[[], Awaitable[str]]]:
        return {
            "300 positions of a long match at once": self.positions,
            "uploads of long matches, abandoned": self.abandoned_uploads,
            "an upload past import_bytes": self.gzip_bomb,
            "200 largest gRPC requests at once": self.large_calls,
            "200 largest HTTP bodies, never finished": self.unfinished_bodies,
            "200 sockets with a largest message each": self.large_messages,
            "100 widest JSON requests at once": self.wide_json,
            "200,000 Play commands": self.commands,
            "watches on one socket, to the limit": self.watches,
            "a socket's flood of empty messages": self.empty_messages,
            "a long match's history on a JSON socket": self.json_history,
            "1,100 silent sockets on each port": self.silent_sockets,
            "JSON lobby watchers to the limit, and a change": self.lobby_watchers,
            "Swiss rounds of 256": self.swiss,
            "matches to the limit": self.matches,
        }

    async def positions(self) -> str:
        request = v1.GetPositionRequest(match_id=self.subjects.long.match_id)
        call = self.client.logs.GetPosition
        await asyncio.gather(*(self.client.call(call, request) for _ in range(300)))
        return ""

    async def abandoned_uploads(self) -> str:
        file = self.subjects.long_file
        file = gzip.compress(file * (_LIMITS.import_bytes // len(file)), 1)
        metadata = [("authorization", f"Bearer {self.subjects.key}")]
        request, call = v1.OpenLogFileRequest(file=file), self.client.logs.OpenLogFile
        calls = [call(request, metadata=metadata, timeout=2) for _ in range(8)]
        await asyncio.gather(*calls, return_exceptions=True)
        return ""

    async def gzip_bomb(self) -> str:
        request = v1.ImportLogsRequest(file=gzip.compress(b" " * (_LIMITS.import_bytes + 1), 1))
        return await _limit_met(self.client.call(self.client.logs.ImportLogs, request))

    async def large_calls(self) -> str:
        body = v1.OpenLogFileRequest(file=bytes(_LIMITS.message_bytes - 100)).SerializeToString()
        metadata = [("authorization", f"Bearer {self.subjects.key}")]
        async with grpc.aio.insecure_channel(self.client.address) as channel:
            call = channel.unary_unary("/cardhall.v1.LogService/OpenLogFile")
            calls = [call(body, metadata=metadata) for _ in range(200)]
            errors = await asyncio.gather(*calls, return_exceptions=True)
        return "bytes_at_once" if any("bytes_at_once" in str(it) for it in errors) else ""

    async def unfinished_bodies(self) -> str:
        request = self._post("LogService/OpenLogFile", "proto", bytes(_LIMITS.message_bytes))[:-1]
        async with AsyncExitStack() as held:
            for _ in range(200):
                reader = await self._send(request, held)
            return _limit_in(await reader.readuntil(b"}]}"))

    async def large_messages(self) -> str:
        command = {"tag": 1, "watch": {"token": "x" * (_LIMITS.message_bytes - 100)}}
        message, limit = v1.PlayRequest(commands=[command]).SerializeToString(), ""
        async with AsyncExitStack() as held:
            for _ in range(200):
                play = await held.enter_async_context(self._socket())
                try:
                    await play.send(message)
                    await play.recv()
                except ConnectionClosed as closed:
                    limit = limit or _limit_in(str(closed).encode())
        return limit

    async def wide_json(self) -> str:
        seats = b",".join([b"{}"] * (_LIMITS.message_elements // JSON_ELEMENT_WEIGHT - 10))
        request = self._post("MatchService/CreateMatch", "json", b'{"seating": [%b]}' % seats)
        async with AsyncExitStack() as held:
            for reader in [await self._send(request, held) for _ in range(100)]:
                await reader.readline()
        return ""

    async def commands(self) -> str:
        batch = v1.PlayRequest(commands=[{"detach": {}}] * (_LIMITS.message_elements // 2))
        assert await self.client.matches.Play([batch] * 20).read() is grpc.aio.EOF
        return ""

    async def watches(self) -> str:
        """Of as few matches as the limits allow, each from its first event."""
        count = _LIMITS.watches_of_one_match
        async with self._socket() as play:
            for start in range(1, _LIMITS.seats_per_stream + 2, count):
                token = (await self.client.create_match(GAME, 2)).owner_token
                watches = [{"tag": start + n, "watch": {"token": token}} for n in range(count)]
                await play.send(v1.PlayRequest(commands=watches).SerializeToString())
            while True:
                for reply in v1.PlayResponse.FromString(await play.recv()).replies:
                    if reply.HasField("refusal"):
                        return reply.refusal.parameters["limit"]

    async def empty_messages(self) -> str:
        async with self._socket() as play:
            play.transport.write(b"\x82\x80\0\0\0\0" * 500_000)
            await play.send(v1.PlayRequest(commands=[{"tag": 1}]).SerializeToString())
            while not await play.recv():
                pass
        return ""

    async def json_history(self) -> str:
        token = self.subjects.long.owner_token
        async with self._socket(subprotocols=["cardhall.v1.json"]) as play:
            await play.send(f'{{"commands": [{{"tag": 1, "watch": {{"token": "{token}"}}}}]}}')
            while '"outcome"' not in await play.recv():
                pass
        return ""

    async def silent_sockets(self) -> str:
        with ExitStack() as held:
            for address in (self.client.address, self.http_address) * 1100:
                host, port = address.split(":")
                held.enter_context(socket.create_connection((host, int(port))))
            async with self._socket(), AsyncClient(self.client.address) as newcomer:
                await newcomer.list_games()
        return ""

    async def lobby_watchers(self) -> str:
        request = self._post("MatchService/WatchLobby", "connect+json", b"\0\0\0\0\2{}")
        for _ in range(100):
            await self.client.create_match(GAME, 9)
        async with AsyncExitStack() as held:
            readers = []
            for _ in range(_LIMITS.streams):
                reader = await self._send(request, held)
                await reader.readuntil(b"}\r\n")
                readers.append(reader)
            await self.client.create_match(GAME, 9)
            for reader in readers:
                await reader.readuntil(b"}\r\n")
            one_more = self.client.stream(self.client.matches.WatchLobby, v1.WatchLobbyRequest())
            return await _limit_met(anext(one_more))

    async def swiss(self) -> str:
        """Nobody shows up, so each round is over as soon as it is paired."""
        settings = {"seat_count": 9, "swiss": {"rounds": 1000}, "show_up_limit": {"nanos": 10**6}}
        async with self.tournament(_LIMITS.tournament_entrants, settings):
            await asyncio.sleep(5)
        return ""

    async def matches(self) -> str:
        async def create_until_refused() -> None:
            while True:
                await self.client.create_match(GAME, 2, private=True)

        return (await asyncio.gather(*(_limit_met(create_until_refused()) for _ in range(20))))[0]

    @asynccontextmanager
    async def tournament(self, entrants: int, settings: dict[str, Any]) -> AsyncIterator[None]:
        call, service = self.client.call, self.client.tournaments
        request = v1.CreateTournamentRequest(settings={"game_id": GAME, "deals": 1, **settings})
        token = (await call(service.CreateTournament, request)).owner_token
        names = [{"name": f"entrant {number}"} for number in range(entrants)]
        await call(service.RegisterEntrants, v1.RegisterEntrantsRequest(entrants=names), token)
        await call(service.StartTournament, v1.StartTournamentRequest(), token)
        yield
        await call(service.CancelTournament, v1.CancelTournamentRequest(), token)

    def _post(self, method: str, content_type: str, body: bytes) -> bytes:
        head = (
            f"POST /cardhall.v1.{method} HTTP/1.1\r\nhost: localhost\r\n"
            f"authorization: Bearer {self.subjects.key}\r\n"
            f"content-type: application/{content_type}\r\ncontent-length: {len(body)}\r\n\r\n"
        )
        return head.encode() + body

    async def _send(self, request: bytes, held: AsyncExitStack) -> asyncio.StreamReader:
        reader, writer = await asyncio.open_connection(*self.http_address.split(":"), limit=2**20)
        held.callback(writer.close)
        writer.write(request)
        await writer.drain()
        return reader

    def _socket(self, **options: Any) -> Any:
        url = f"ws://{self.http_address}{_PLAY}"
        return connect(url, proxy=None, max_size=None, max_queue=None, **options)


def _limit_in(answer: bytes) -> str:
    named = re.search(rb"limit (\w+) is", answer)
    return named[1].decode() if named else ""


async def _limit_met(call: Awaitable[object]) -> str:
    try:
        await call
    except CardhallError as error:
        return error.parameters.get("limit", error.reason)
    return ""
