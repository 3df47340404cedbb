"""Listening on a port, and accepting as many connections as there is room for."""

import asyncio
import socket
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, ClassVar, Final

from cardhall.service.api.context import ApiContext
from cardhall.service.settings import Settings
from cardhall.service.transports.addresses import plain_host
from cardhall.service.transports.connections import Connection, Connections

# The kernel's probes find the clients of Connect streams that have gone. Connections inherit these
# from the listener, on systems that have them.
_TCP_OPTIONS: Final = {
    "TCP_NODELAY": 1,
    "TCP_KEEPIDLE": 60,
    "TCP_KEEPINTVL": 10,
    "TCP_KEEPCNT": 3,
    "TCP_USER_TIMEOUT": 90_000,
}
_RECEIVE_BUFFER_BYTES: Final = 2**18  # Or the kernel would keep megabytes of each flood for us.
_BACKLOG: Final = 2048
_ACCEPTED_AT_A_TIME: Final = 32


class Port:
    name: ClassVar[str]
    flag: ClassVar[str]
    protocol: ClassVar[str]  # As TLS names it.

    def __init__(self, context: ApiContext, settings: Settings, most_connections: int) -> None:
        self.connections = Connections(most_connections, context.request_memory)
        self._settings = settings
        self._tls = settings.tls_context(self.protocol)
        self._log = context.runtime.log

    # For a subclass to implement

    def new_connection(self, host: str) -> Connection:
        raise NotImplementedError

    def answering_tasks(self) -> Iterable[asyncio.Task[Any]]:
        raise NotImplementedError

    # Running

    def start(self, port: int) -> int:
        """The port. Raises StartupError if it cannot be had."""
        self._listeners = self._settings.listen(port, self.flag)
        for listener in self._listeners:
            listener.setblocking(False)
            listener.listen(_BACKLOG)
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BUFFER_BYTES)
            for name, value in _TCP_OPTIONS.items():
                if hasattr(socket, name):
                    listener.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
        self._accepting = [asyncio.create_task(self._accept(it)) for it in self._listeners]
        self.sweeping = asyncio.create_task(self._sweep_each_second())
        return int(self._listeners[0].getsockname()[1])

    async def stop(self, grace_seconds: float) -> None:
        await _cancel([*self._accepting, self.sweeping])
        for listener in self._listeners:
            listener.close()
        for connection in self.connections.all():
            connection.shutdown()
        with suppress(TimeoutError):
            await asyncio.wait_for(self.connections.none_left.wait(), grace_seconds)
        for connection in self.connections.all():
            connection.abort()
        await _cancel([*self.answering_tasks()])

    async def sweep(self) -> None:
        """One second's heartbeats and timeouts."""
        await self.connections.sweep()
        if self.connections.overflow:
            self._log.warning(
                f"the {self.name} port is full; raise the open-file limit",
                most_connections=self.connections.most,
                dropped=self.connections.overflow,
            )
            self.connections.overflow = 0

    async def _sweep_each_second(self) -> None:
        """By the event loop's time, not the server's clock, which may be the database's."""
        while True:
            await asyncio.gather(self.sweep(), asyncio.sleep(1))

    async def _accept(self, listener: socket.socket) -> None:
        """Not loop.create_server(), which accepts until no file is left for the database."""
        loop = asyncio.get_running_loop()
        while True:
            try:
                self._open(*await loop.sock_accept(listener))
                for _ in range(_ACCEPTED_AT_A_TIME):
                    self._open(*listener.accept())
                await asyncio.sleep(0)
            except (BlockingIOError, ConnectionError):
                pass
            except OSError as error:
                self._log.warning("cannot accept a connection", cause=error.strerror)
                await asyncio.sleep(1)

    def _open(self, accepted: socket.socket, peer: tuple[Any, ...]) -> None:
        if self.connections.make_room():
            self.new_connection(plain_host(peer[0])).open(accepted, self._tls)
        else:
            accepted.close()


async def _cancel(tasks: list[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
