"""What a caller with no credentials can do without ever finishing a request."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from typing import Any, Final

from cardhall.service import Limits
from tests.support import raw_clients
from tests.support.costly_requests import every_method
from tests.support.raw_clients import (
    EMPTY_MESSAGES,
    PLAY,
    frame,
    http2_link,
    link,
    post_head,
    raw_socket,
)

_LARGEST: Final = Limits().message_bytes
_FLOODERS: Final = 200
_FLOOD_SECONDS: Final = 2
_FLOOD_BYTES: Final = 2**16  # In each write.
_PARTIAL_MESSAGES: Final = 200  # Together they would take 1.6 GiB.
_PATHS: Final = [f"/{it.containing_service.full_name}/{it.name}" for it in every_method()]


@dataclass
class Unfinished:
    """Each scenario gives the limit that it ran into, if any."""

    address: str
    http_address: str

    def scenarios(self) -> dict[str, Callable[[], Awaitable[str]]]:
        found: dict[str, Callable[[], Awaitable[str]]] = {
            "partial Play messages, on one gRPC connection": partial(self.grpc, PLAY, 1),
            "partial Play messages, on a gRPC connection each": partial(self.grpc, PLAY, 200),
            "partial health checks": partial(self.grpc, "/grpc.health.v1.Health/Check", 1),
            "partial gRPC calls, 50,000 with headers only": partial(self.calls, cancel=False),
            "flood of whole gRPC calls, never read": self.unread_calls,
            "flood of empty Play messages over gRPC": partial(self.http2_flood, EMPTY_MESSAGES, 20),
            "partial messages on sockets": self.sockets,
            "partial HTTP bodies": self.bodies,
            "flood of one-byte HTTP chunks": partial(self.flood, link, *raw_clients.CHUNK_FLOOD),
            "flood of HTTP/2 calls, each cancelled at once": partial(self.calls, cancel=True),
        }
        for kind, frames in raw_clients.SOCKET_FLOODS.items():
            found[f"flood of {kind} on sockets"] = partial(self.flood, raw_socket, *frames)
        for kind, repeated in raw_clients.HTTP2_FLOODS.items():
            found[f"flood of HTTP/2 {kind}"] = partial(self.http2_flood, repeated)
        return found

    async def grpc(self, path: str, connections: int) -> str:
        """It connects again whenever it is cut off."""
        limit, left = "", _PARTIAL_MESSAGES
        async with AsyncExitStack() as held:
            while left:
                client = await held.enter_async_context(http2_link(self.address))
                try:
                    for _ in range(min(left, _PARTIAL_MESSAGES // connections)):
                        left -= 1
                        await client.send_all_but_a_byte(client.open(path), _LARGEST)
                    await client.flush()
                except ConnectionError:
                    limit = "request_memory_bytes"
        return limit

    async def calls(self, cancel: bool) -> str:
        limit = ""
        async with AsyncExitStack() as held:
            for path in islice(cycle(_PATHS), 50):
                try:
                    client = await held.enter_async_context(http2_link(self.address))
                    await client.flush()
                    client.writer.write(raw_clients.bare_calls(1000, cancel, path))
                    await client.writer.drain()
                except ConnectionError:
                    limit = "request_memory_bytes"
            await asyncio.sleep(_FLOOD_SECONDS)
        return limit

    async def unread_calls(self) -> str:
        calls = raw_clients.bare_calls(20_000, cancel=False, request=b"")
        async with http2_link(self.address) as client:
            await client.flush()
            client.writer.write(calls)
            await asyncio.sleep(_FLOOD_SECONDS)
        return ""

    async def sockets(self) -> str:
        return await self._send_each(raw_socket, frame(0x82, bytes(_LARGEST - 1), _LARGEST))

    async def bodies(self) -> str:
        head = post_head("GameService/ListGames", f"content-length: {_LARGEST}", kind="proto")
        return await self._send_each(link, head + bytes(_LARGEST - 1))

    async def _send_each(self, connect: Any, data: bytes) -> str:
        async with AsyncExitStack() as held:
            for _ in range(_PARTIAL_MESSAGES):
                _, writer = await held.enter_async_context(connect(self.http_address))
                writer.write(data)
                with suppress(ConnectionError):
                    await writer.drain()
        return ""

    async def flood(self, connect: Any, first: bytes, repeated: bytes) -> str:
        async with AsyncExitStack() as held:
            ends = [
                await held.enter_async_context(connect(self.http_address)) for _ in range(_FLOODERS)
            ]
            for _, writer in ends:
                writer.write(first)
            await _repeat(ends, repeated)
        return ""

    async def http2_flood(self, repeated: bytes, flooders: int = _FLOODERS) -> str:
        async with AsyncExitStack() as held:
            ends = []
            for _ in range(flooders):
                client = await held.enter_async_context(http2_link(self.address))
                client.open(PLAY)
                await client.flush()
                ends.append((client.reader, client.writer))
            await _repeat(ends, repeated)
        return ""


async def _repeat(ends: list[tuple[Any, asyncio.StreamWriter]], repeated: bytes) -> None:
    """As fast as the server takes it."""
    data = repeated * (_FLOOD_BYTES // len(repeated))

    async def send(writer: asyncio.StreamWriter) -> None:
        with suppress(ConnectionError, TimeoutError):
            async with asyncio.timeout(_FLOOD_SECONDS):
                while not writer.is_closing():
                    writer.write(data)
                    await writer.drain()
                    await asyncio.sleep(0)

    await asyncio.gather(*(send(writer) for _, writer in ends))
