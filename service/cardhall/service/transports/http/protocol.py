"""One HTTP connection. It hands uvicorn one request at a time, and upgrades to WebSockets."""

import asyncio
from http import HTTPStatus
from typing import Any, Final

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from cardhall.match.refusals import Refusal
from cardhall.service.api.resources.request_memory import FREE_BYTES
from cardhall.service.transports.connections import Connection, Connections
from cardhall.service.transports.http.errors import HttpRefusal
from cardhall.service.transports.http.play_socket import PlaySockets
from cardhall.service.transports.http.request_heads import BadHttp, take_chunk_size, take_head

FIRST_REQUEST_SECONDS: Final = 10
KEEP_ALIVE_SECONDS: Final = 75  # Longer than proxies keep theirs, so that they close first.
_UNFINISHED_REQUEST_BYTES: Final = 2**15  # Its task and its parsed headers, besides their text.


class HttpConnection(Connection):
    most_seconds_closing = KEEP_ALIVE_SECONDS  # A slow client may still be reading a response.

    def __init__(
        self, server: uvicorn.Server, connections: Connections, sockets: PlaySockets, host: str
    ) -> None:
        super().__init__(connections, host)
        self._server = server
        self._sockets = sockets
        self._http: asyncio.Protocol | None = None  # uvicorn's, from the first request on.
        self._link: _Link | None = None
        self._head_bytes = 0
        self._body_left = 0  # Of the body, or of its present chunk and the line end after it.
        self._is_chunked = False
        self._is_answering = False
        self._is_last_request = False
        self._idle_seconds = 0

    # Requests

    @property
    def _is_in_body(self) -> bool:
        return self._body_left > 0 or self._is_chunked

    def consume(self) -> bool:
        if self.is_closing:
            self.unread.clear()
        elif self._link is not None and self._link.is_paused:
            return False
        elif self._is_answering and not self._is_in_body:
            return not self.unread  # The next request waits, but the client's leaving is heard.
        elif self.unread:
            try:
                if not self._pass_on():
                    self.set_reading(True)
                    return False
            except BadHttp as problem:
                self._refuse(HttpRefusal(HTTPStatus.BAD_REQUEST, "invalid_argument", str(problem)))
        return True

    def _pass_on(self) -> bool:
        """A head or a chunk's size, and what has come of the body after it. False if none has."""
        unread, start = self.unread, b""
        if not self._is_in_body:
            if unread[0] in b"\r\n":  # Some clients end a body with a blank line.
                self.unread = unread.lstrip(b"\r\n")
                return True
            if (head := take_head(unread)) is None:
                return False
            if head.upgrade == b"websocket":
                self.set_reading(True)
                if self._sockets.take_over(self.transport, head, unread):
                    self._leave()
                    return True
            self._body_left, self._is_chunked = head.body_bytes, head.is_chunked
            self._head_bytes, self._is_answering = len(head.text), True
            start = head.without_upgrade()
            if self._link is not None:
                self._link.has_written = False
        elif not self._body_left:
            if (size := take_chunk_size(unread)) is None:
                return False
            self._body_left, self._is_chunked = size and size + 2, size > 0
            start = b"%x\r\n" % size if size else b"0\r\n\r\n"
        body = unread[: self._body_left]
        del unread[: len(body)]
        self._body_left -= len(body)
        self._idle_seconds = 0
        (self._http or self._start_uvicorn()).data_received(start + body)
        return True

    def _start_uvicorn(self) -> asyncio.Protocol:
        config = self._server.config
        make: Any = config.http_protocol_class
        state = {"connection": self}
        http: asyncio.Protocol = make(config, self._server.server_state, state)
        self._http, self._link = http, _Link(self)
        http.connection_made(self._link)
        return http

    def on_answered(self) -> None:
        self._is_answering, self._idle_seconds = False, 0
        if self._is_last_request:
            self.close()
        elif self.unread or self.hold.size or not self.is_reading:
            self.request_turn()

    def held_bytes(self) -> int:
        """The application counts the body."""
        is_unfinished = self._is_answering and self._is_in_body and not self.is_closing
        return _UNFINISHED_REQUEST_BYTES + self._head_bytes if is_unfinished else 0

    def count_memory(self) -> None:
        """What it takes besides its input must not make a small request count as a large one."""
        unread = len(self.unread)
        self.hold.resize(unread + self.held_bytes(), is_shared=unread <= FREE_BYTES)

    def pause_writing(self) -> None:
        if self._http is not None:
            self._http.pause_writing()

    def resume_writing(self) -> None:
        if self._http is not None:
            self._http.resume_writing()

    # Closing

    def on_no_room(self, refusal: Refusal) -> None:
        status = HTTPStatus.TOO_MANY_REQUESTS
        self._refuse(HttpRefusal(status, "resource_exhausted", refusal.message))

    def _refuse(self, refusal: HttpRefusal) -> None:
        is_mid_response = self._is_answering and self._link and self._link.has_written
        if not (self.is_closing or is_mid_response or self.transport.is_closing()):
            self.transport.write(refusal.as_last_response())
        self._leave_uvicorn()
        self.unread.clear()
        self.linger(half_close=True)

    def close(self) -> None:
        if self.is_closing:
            return
        if self._is_in_body or self.unread:
            self.linger(half_close=True)
        else:
            self.is_closing = True
            self.transport.close()

    def _leave(self) -> None:
        """The transport is closed, or has become a WebSocket's."""
        self.is_closing = True
        self.unread.clear()
        self.hold.release()
        self.connections.discard(self)
        self._leave_uvicorn()

    def _leave_uvicorn(self) -> None:
        if self._http is not None and self._link is not None:
            http, self._link.connection = self._http, None
            self._http = self._link = None
            http.connection_lost(None)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._leave()

    def is_idle(self) -> bool:
        return not self._is_answering or self._is_in_body or self.is_closing

    def sweep(self) -> None:
        if self.has_been_reset():
            self.abort()
        elif self.is_idle():
            self._idle_seconds += 1
            most = FIRST_REQUEST_SECONDS if self._http is None else KEEP_ALIVE_SECONDS
            if self._idle_seconds >= most:
                self.abort()

    def shutdown(self) -> None:
        self._is_last_request = True
        if not hasattr(self, "transport"):
            self.abort()
        elif not self._is_answering:
            self.close()


class _Link(asyncio.Transport):
    """The transport that uvicorn sees. The connection decides when to read and how to close."""

    def __init__(self, connection: HttpConnection) -> None:
        self.connection: HttpConnection | None = connection
        self.is_paused = False
        self.has_written = False
        self._transport = connection.transport

    def get_extra_info(self, name: str, default: Any = None) -> Any:
        return self._transport.get_extra_info(name, default)

    def write(self, data: Any) -> None:
        if not self.is_closing():
            self.has_written = True
            self._transport.write(data)

    def pause_reading(self) -> None:
        self.is_paused = True

    def resume_reading(self) -> None:
        self.is_paused = False
        if self.connection is not None:
            self.connection.request_turn()

    def is_closing(self) -> bool:
        return self.connection is None or self.connection.is_closing or self._transport.is_closing()

    def close(self) -> None:
        if self.connection is not None:
            self.connection.close()


class Answering:
    """Middleware that tells a request's connection when it has been answered."""

    def __init__(self, application: ASGIApp) -> None:
        self.tasks: set[asyncio.Task[Any]] = set()
        self._application = application

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        task = asyncio.current_task()
        assert task is not None
        self.tasks.add(task)
        try:
            await self._application(scope, receive, send)
        finally:
            self.tasks.discard(task)
            scope["state"]["connection"].on_answered()
