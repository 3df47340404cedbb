"""One HTTP connection: uvicorn's, with bounds on what a client may hold, and WebSocket upgrades."""

import asyncio
import socket
import ssl
from contextlib import suppress
from typing import Final

from uvicorn import Config
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.server import ServerState

from cardhall.service.transports.http.connections import Connections
from cardhall.service.transports.http.play_socket import PlaySockets

FIRST_REQUEST_SECONDS: Final = 10
KEEP_ALIVE_SECONDS: Final = 75  # Longer than proxies keep theirs, so that they close first.
_HEADER_BYTES: Final = 2**16
_PIPELINED_REQUESTS: Final = 32


class HttpConnection(HttpToolsProtocol):
    def __init__(
        self, config: Config, state: ServerState, connections: Connections, sockets: PlaySockets
    ) -> None:
        super().__init__(config, state, {})
        self._connections = connections
        self._sockets = sockets
        self._idle_seconds = 0
        self._header_bytes = 0

    def open(self, accepted: socket.socket, tls: ssl.SSLContext | None) -> None:
        """It counts as a connection from now, so one that never finishes TLS is closed too."""
        self._accepted = accepted
        self._connections.add(self)
        self._opening = asyncio.create_task(self._open(tls))

    async def _open(self, tls: ssl.SSLContext | None) -> None:
        try:
            await self.loop.connect_accepted_socket(lambda: self, self._accepted, ssl=tls)
        except OSError:
            self._connections.discard(self)

    def is_idle(self) -> bool:
        cycle = self.cycle
        return cycle is None or cycle.response_complete or cycle.more_body

    def sweep(self) -> None:
        if self.is_idle():
            self._idle_seconds += 1
            most = FIRST_REQUEST_SECONDS if self.cycle is None else KEEP_ALIVE_SECONDS
            if self._idle_seconds >= most:
                self.abort()

    def shutdown(self) -> None:
        if self.transport is None:
            self.abort()
        else:
            super().shutdown()

    def abort(self) -> None:
        if self.transport is None:
            with suppress(OSError):
                self._accepted.shutdown(socket.SHUT_RDWR)
        else:
            self.transport.abort()

    # What uvicorn and httptools call

    def connection_lost(self, exc: Exception | None) -> None:
        self._connections.discard(self)
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._header_bytes += len(data)  # Unless parsing them ends the headers, or finds a body.
        super().data_received(data)
        if self._header_bytes > _HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response("The request's headers are too long.")

    def on_headers_complete(self) -> None:
        if len(self.pipeline) >= _PIPELINED_REQUESTS:
            raise ValueError("too many pipelined requests")  # uvicorn answers 400.
        self._header_bytes = self._idle_seconds = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._header_bytes = self._idle_seconds = 0
        super().on_body(body)

    def _should_upgrade(self) -> bool:
        """A request that may not upgrade goes to the application, which says why."""
        is_websocket = self._get_upgrade() == b"websocket"
        return is_websocket and self._sockets.accepts(self.url, dict(self.scope))

    def handle_websocket_upgrade(self) -> None:
        self.connections.discard(self)
        self._connections.discard(self)
        self._sockets.take_over(self.transport, dict(self.scope))
        self.parser = None  # type: ignore[assignment]  # It refers back to this object.
