"""A WebSocket's messages, heartbeats and flow control. picows reads and writes the frames."""

import asyncio
import logging
import socket
from collections.abc import Sequence
from typing import Any, Final

import picows
from picows import WSFrame, WSMsgType, WSTransport
from picows.picows import WSProtocol  # type: ignore[attr-defined]
from starlette.types import Scope

from cardhall.service.transports.request_memory import FREE_BYTES

HEARTBEAT_SECONDS: Final = 4
DEAD_SECONDS: Final = 9

_RECEIVE_BUFFER_BYTES: Final = 2**16  # Bounds the frames that one read can bring.
_CLOSE_REASON_BYTES: Final = 123

_NO_PROTOCOL: Final = asyncio.Protocol()
_QUIET_LOG: Final = logging.Logger("picows", logging.CRITICAL)
_NO_LOG: Final = logging.LoggerAdapter(_QUIET_LOG)  # picows copies a Logger for each connection.


def choose_subprotocol(scope: Scope, known: Sequence[str]) -> str | None:
    """The first of the client's that the server knows."""
    offered = b",".join(it for name, it in scope["headers"] if name == b"sec-websocket-protocol")
    names = (name.strip() for name in offered.decode("latin-1").split(","))
    return next((name for name in names if name in known), None)


class WebSocket(picows.WSListener):
    """The server's end of a socket. A subclass says what its messages mean."""

    _link: WSTransport

    def __init__(self, is_text: bool, most_bytes: int, heartbeat: bytes) -> None:
        """A page cannot see pings, so an idle socket is also sent the message `heartbeat`."""
        self.is_writable = True
        self._message_type = WSMsgType.TEXT if is_text else WSMsgType.BINARY
        self._most_bytes = most_bytes
        self._heartbeat = heartbeat
        self._unfinished_bytes = 0  # Read since the last whole frame.
        self._fragments: bytearray | None = None
        self._ping: bytes | None = None
        self._is_reading = True
        self._seconds_since_received = 0
        self._seconds_since_sent = 0

    # For a subclass to implement

    def on_message(self, message: bytes, is_last_read: bool) -> None:
        raise NotImplementedError

    def on_buffered(self, size: int) -> None:
        """This much is held for a large message, and the buffer that it needs never shrinks."""
        raise NotImplementedError

    def on_message_too_large(self) -> None:
        raise NotImplementedError

    def on_message_of_wrong_type(self) -> None:
        raise NotImplementedError

    def on_burst(self) -> None:
        """One read brought several frames, so reading has paused until set_reading(True)."""
        raise NotImplementedError

    def on_close_requested(self) -> None:
        raise NotImplementedError

    # Opening and closing

    def take_over(
        self, transport: asyncio.Transport, scope: Scope, subprotocol: str | None
    ) -> None:
        """Answer an HTTP connection's upgrade request, and serve it from then on."""
        response = picows.WSUpgradeResponse.create_101_response(
            {"Sec-WebSocket-Protocol": subprotocol} if subprotocol else None
        )
        protocol = _CountingProtocol(
            host_port=None,
            ws_path=None,
            is_client_side=False,
            ws_listener_factory=lambda _: picows.WSUpgradeResponseWithListener(response, self),
            logger=_NO_LOG,
            disconnect_on_exception=True,
            websocket_handshake_timeout=None,
            enable_auto_ping=False,  # It would take a task for each socket.
            auto_ping_idle_timeout=0,
            auto_ping_reply_timeout=0,
            auto_ping_strategy=picows.WSAutoPingStrategy.PING_WHEN_IDLE,
            enable_auto_pong=False,
            max_frame_size=self._most_bytes,
            extra_headers=None,
            read_buffer_init_size=0,
        )
        raw = transport.get_extra_info("socket")
        raw.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BUFFER_BYTES)
        transport.pause_reading()  # uvloop chooses how to read for a protocol as it resumes.
        transport.set_protocol(_NO_PROTOCOL)  # Or uvloop would keep the HTTP one in memory.
        transport.set_protocol(protocol)
        protocol.connection_made(transport)
        transport.resume_reading()
        headers = [b": ".join(it) for it in scope["headers"] if it[0].startswith(b"sec-websocket-")]
        lines = [b"GET / HTTP/1.1", b"upgrade: websocket", b"connection: upgrade", *headers]
        _feed(protocol, b"\r\n".join([*lines, b"", b""]))

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._link = transport
        transport.request.headers.clear()  # They would take a tenth of the socket's memory.

    def close(self, code: Any, reason: str = "") -> None:
        fitting = reason.encode()[:_CLOSE_REASON_BYTES].decode(errors="ignore")
        self._link.send_close(code, fitting.encode())
        self._link.disconnect()

    def abort(self) -> None:
        self._link.disconnect(graceful=False)

    # Receiving

    def count_read(self, size: int) -> None:
        self._seconds_since_received = 0
        self._unfinished_bytes += size
        if self._unfinished_bytes > FREE_BYTES or self._fragments:
            self.on_buffered(self._unfinished_bytes + len(self._fragments or b""))

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        self._unfinished_bytes = 0
        is_last = frame.last_in_buffer
        if frame.msg_type == self._message_type and frame.fin and self._fragments is None:
            self.on_message(frame.get_payload_as_bytes(), is_last)
        else:
            self._on_other_frame(frame)
        if not is_last:
            self.set_reading(False)  # Others are served before this client's next burst.
            self.on_burst()
        elif self._ping is not None and self.is_writable:
            transport.send_pong(self._ping)
            self._ping = None

    def _on_other_frame(self, frame: WSFrame) -> None:
        kind = frame.msg_type
        if kind == WSMsgType.PING:
            self._ping = frame.get_payload_as_bytes()  # Of many in one read, the last is answered.
        elif kind == WSMsgType.CLOSE:
            self.close(picows.WSCloseCode.OK)
            self.on_close_requested()
        elif kind == (self._message_type if self._fragments is None else WSMsgType.CONTINUATION):
            self._fragments = self._fragments or bytearray()
            self._fragments += frame.get_payload_as_memoryview()
            if len(self._fragments) > self._most_bytes:
                self._fragments = None
                self.on_message_too_large()
            elif frame.fin:
                message, self._fragments = bytes(self._fragments), None
                self.on_message(message, frame.last_in_buffer)
        elif kind != WSMsgType.PONG:
            self.on_message_of_wrong_type()

    def set_reading(self, wanted: bool) -> None:
        transport = self._link.underlying_transport
        if wanted != self._is_reading and not transport.is_closing():
            self._is_reading = wanted
            transport.resume_reading() if wanted else transport.pause_reading()

    # Sending

    def send(self, message: bytes) -> None:
        if not self._link.underlying_transport.is_closing():
            self._seconds_since_sent = 0
            self._link.send(self._message_type, message)

    def pause_writing(self) -> None:
        self.is_writable = False

    def resume_writing(self) -> None:
        self.is_writable = True

    def sweep(self) -> None:
        """Call it once a second."""
        is_closing = self._link.underlying_transport.is_closing()
        self._seconds_since_sent += 1
        self._seconds_since_received += self._is_reading or is_closing
        if self._seconds_since_received >= DEAD_SECONDS:
            self.abort()
        elif self.is_writable and not is_closing:
            if self._seconds_since_received == HEARTBEAT_SECONDS:
                self._link.send_ping()
            if self._seconds_since_sent >= HEARTBEAT_SECONDS:
                self.send(self._heartbeat)


class _CountingProtocol(WSProtocol):  # type: ignore[misc]
    """picows says nothing of a frame until all of it has arrived."""

    __slots__ = ()

    def buffer_updated(self, size: int) -> None:
        if self.listener is not None:
            self.listener.count_read(size)
        super().buffer_updated(size)


def _feed(protocol: asyncio.BufferedProtocol, data: bytes) -> None:
    while data:
        buffer: Any = protocol.get_buffer(len(data))
        size = min(len(buffer), len(data))
        buffer[:size], data = data[:size], data[size:]
        protocol.buffer_updated(size)
