"""The network between a bot and its server, which can be cut."""

import asyncio
from asyncio import StreamReader, StreamWriter
from contextlib import suppress
from typing import Self


class TcpProxy:
    """Keeps one address for the bot while servers come and go behind it."""

    address: str

    def __init__(self) -> None:
        self.server_port: int | None = None
        self._writers: set[StreamWriter] = set()
        self._forwarding: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        self._listener = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._listener.close()
        self.server_port = None
        self.cut()
        await asyncio.gather(*self._forwarding)

    def cut(self) -> None:
        """Break every connection, and lose whatever was on its way."""
        for end in self._writers:
            end.transport.abort()

    def _accept(self, from_bot: StreamReader, to_bot: StreamWriter) -> None:
        self._writers.add(to_bot)
        task = asyncio.create_task(self._forward(from_bot, to_bot))
        self._forwarding.add(task)
        task.add_done_callback(self._forwarding.discard)

    async def _forward(self, from_bot: StreamReader, to_bot: StreamWriter) -> None:
        with suppress(OSError):
            if self.server_port is not None:
                from_server, to_server = await asyncio.open_connection(
                    "127.0.0.1", self.server_port
                )
                self._writers.add(to_server)
                await asyncio.gather(_copy(from_bot, to_server), _copy(from_server, to_bot))
                self._writers.remove(to_server)
        to_bot.close()
        self._writers.remove(to_bot)


async def _copy(source: StreamReader, sink: StreamWriter) -> None:
    with suppress(OSError):
        while (chunk := await source.read(2**16)) and not sink.is_closing():
            sink.write(chunk)
            await sink.drain()
    sink.close()
