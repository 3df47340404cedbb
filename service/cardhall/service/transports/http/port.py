"""Listening on the HTTP port, and accepting as many connections as there is room for."""

import asyncio
import logging
import socket
from contextlib import suppress
from typing import Any, Final

import uvicorn

from cardhall.service.api.context import ApiContext
from cardhall.service.api.routes import Route
from cardhall.service.settings import Settings
from cardhall.service.transports.addresses import ClientAddresses, plain_host
from cardhall.service.transports.calls import Method
from cardhall.service.transports.http.application import make_application
from cardhall.service.transports.http.connections import Connections
from cardhall.service.transports.http.origins import Origins
from cardhall.service.transports.http.play_socket import PlaySockets
from cardhall.service.transports.http.protocol import KEEP_ALIVE_SECONDS, Answering, HttpConnection
from cardhall.service.transports.http.rpc import RpcApplication

# The application logs its own faults. With no handler, uvicorn would add plain lines to a JSON log.
logging.getLogger("uvicorn.error").addHandler(logging.NullHandler())

# The kernel's probes find the clients of Connect streams that have gone. Connections inherit these
# from the listener, on systems that have them.
_TCP_OPTIONS: Final = {
    "TCP_NODELAY": 1,
    "TCP_KEEPIDLE": 60,
    "TCP_KEEPINTVL": 10,
    "TCP_KEEPCNT": 3,
    "TCP_USER_TIMEOUT": 90_000,
}
_BACKLOG: Final = 2048
_ACCEPTED_AT_A_TIME: Final = 32


class HttpTransport:
    def __init__(
        self,
        context: ApiContext,
        routes: list[Route],
        settings: Settings,
        addresses: ClientAddresses,
        most_connections: int,
    ) -> None:
        self.connections = Connections(most_connections, context.request_memory)
        self._settings = settings
        self._log = context.runtime.log
        methods, origins = [Method(context, route) for route in routes], Origins(settings)
        play = next(method for method in methods if method.name == "Play")
        self._rpc = RpcApplication(context, methods, addresses)
        self._sockets = PlaySockets(context, play, origins, addresses, self.connections)
        application = make_application(context.runtime, self._rpc, origins, settings.web_folder)
        self._answering = Answering(application)
        self._config = uvicorn.Config(
            self._answering,
            interface="asgi3",
            http="httptools",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,  # ClientAddresses reads them, for both ports.
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            ssl_certfile=settings.tls_cert,
            ssl_keyfile=settings.tls_key,
        )
        self._uvicorn = uvicorn.Server(self._config)  # It never runs, since _accept() does that.

    async def start(self, port: int) -> int:
        """The port. Raises StartupError if it cannot be had."""
        self._config.load()
        self._listeners = self._settings.listen(port, "--http-port")
        for listener in self._listeners:
            listener.setblocking(False)
            listener.listen(_BACKLOG)
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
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
        await _cancel([*self._answering.tasks, *self._sockets.tasks])

    async def sweep(self) -> None:
        """One second's heartbeats and timeouts."""
        self._rpc.send_heartbeats()
        await self.connections.sweep()
        if self.connections.overflow:
            self._log.warning(
                "the HTTP port is full; raise the open-file limit",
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
            connection = HttpConnection(
                self._uvicorn, self.connections, self._sockets, plain_host(peer[0])
            )
            connection.open(accepted, self._config.ssl)
        else:
            accepted.close()


async def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
