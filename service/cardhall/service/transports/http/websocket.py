"""A WebSocket's messages, heartbeats and closing. The websockets package parses the frames."""

import asyncio
import logging
import struct
from collections.abc import Sequence
from typing import Any, Final

from websockets.datastructures import Headers
from websockets.exceptions import InvalidHandshake, PayloadTooBig
from websockets.frames import Close, CloseCode, Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from cardhall.match.refusals import Refusal, bad_request
from cardhall.service.limits import Limits
from cardhall.service.transports.connections import TURN_BYTES, Connection, Connections

HEARTBEAT_SECONDS: Final = 4
DEAD_SECONDS: Final = 9

_CLOSE_REASON_BYTES: Final = 123
_FIRST_OWN_CLOSE_CODE: Final = 4000
_FINAL: Final = 0x80
_MASKED: Final = 0x80
_SHORT_HEADER_BYTES: Final = 6  # Of a client's frame, with its mask.
_HEADERS: Final = struct.Struct("!BB"), struct.Struct("!BBH"), struct.Struct("!BBQ")
_QUIET_LOG: Final = logging.Logger("websockets", logging.CRITICAL)


def handshake(headers: list[tuple[bytes, bytes]], known: Sequence[str]) -> tuple[bytes, str | None]:
    """The response and its subprotocol. Raises InvalidHandshake."""

    def first_known(_: object, offered: Sequence[Any]) -> Any:
        return next((name for name in offered if name in known), None)

    opening = ServerProtocol(select_subprotocol=first_known, logger=_QUIET_LOG)
    needed = Headers(
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, value in headers
        if name.startswith((b"sec-websocket-", b"connection", b"upgrade"))
    )
    response = opening.accept(Request("/", needed))
    if opening.handshake_exc is not None:
        raise InvalidHandshake(opening.handshake_exc)
    return response.serialize(), opening.subprotocol


def _length_bytes(size: int) -> int:
    """What a frame's header needs for its payload's size, past the first seven bits."""
    return 0 if size < 126 else 2 if size < 2**16 else 8


class WebSocket(Connection):
    """The server's end of a socket. A subclass says what its messages mean."""

    most_seconds_closing = DEAD_SECONDS

    def __init__(
        self, connections: Connections, caller: str, limits: Limits, is_text: bool, heartbeat: bytes
    ) -> None:
        """A page cannot see pings, so an idle socket is also sent the message `heartbeat`."""
        super().__init__(connections, caller)
        self.is_writable = True
        self._limits = limits
        self._opcode = Opcode.TEXT if is_text else Opcode.BINARY
        self._first_byte = _FINAL | self._opcode
        self._heartbeat = heartbeat
        self._parser: ServerProtocol | None = ServerProtocol(
            state=State.OPEN, max_size=limits.message_bytes, logger=_QUIET_LOG
        )
        self._parsing_bytes = 0  # Of a frame that the parser has only in part.
        self._fragments: bytearray | None = None
        self._ping: bytes | None = None
        self._close_codes: dict[Refusal | None, int | None] = {}  # Where RFC 6455 sets one.
        self._has_input_ended = False
        self._has_client_closed = False
        self.is_lost = False
        self._seconds_since_sent = 0

    # For a subclass to implement

    def is_ready(self) -> bool:
        """For more messages. When it becomes so, it must call request_turn()."""
        raise NotImplementedError

    def on_message(self, message: bytes, is_alone: bool) -> None:
        """`is_alone` if no other frame came with it."""
        raise NotImplementedError

    def on_wrong_type(self) -> Refusal:
        raise NotImplementedError

    def on_input_ended(self, refusal: Refusal | None) -> None:
        """No message will follow. It must call close() when it has dealt with the earlier ones."""
        raise NotImplementedError

    # Opening and closing

    def take_over(self, transport: asyncio.Transport, response: bytes, unread: bytearray) -> None:
        transport.set_protocol(self)
        self.connection_made(transport)
        self.connections.add(self)
        transport.write(response)
        if unread:
            self.data_received(bytes(unread))

    def close(self, refusal: Refusal | None) -> None:
        code, reason = int(CloseCode.NORMAL_CLOSURE), ""
        if refusal is not None:
            code = _FIRST_OWN_CLOSE_CODE + refusal.reason.status.value[0]
            reason = f"{refusal.reason.name}: {refusal.message}"
        code = self._close_codes.get(refusal) or code
        fitting = reason.encode()[:_CLOSE_REASON_BYTES].decode(errors="ignore")
        self._send_frame(_FINAL | Opcode.CLOSE, Close(code, fitting).serialize())
        self._fragments = None
        self._close_link()

    def _close_link(self) -> None:
        if self._has_client_closed:
            self.is_closing = True
            self.transport.close()
        else:  # With no parser to find the client's close frame, only the link's end will do.
            self.linger(half_close=self._parser is None)

    def drop_input(self) -> None:
        """Free what has come of unfinished messages. Nothing more can be parsed after that."""
        self.unread.clear()
        self._has_input_ended, self._fragments, self._parsing_bytes = True, None, 0
        if (parser := self._parser) is not None:
            self._parser = None
            # It is a reference cycle, so its buffers would stay until a collection.
            parser.fail(CloseCode.ABNORMAL_CLOSURE)
            if parser.parser_exc is not None:
                parser.parser_exc.__traceback__ = None

    def connection_lost(self, exc: Exception | None) -> None:
        """What has already been read is still taken in."""
        super().connection_lost(exc)
        self.is_lost = True
        self.resume_writing()
        self.request_turn()

    # Receiving

    def data_received(self, data: bytes) -> None:
        """Most reads are one short message. A turn and the parser would add a third to a move."""
        size = len(data) - _SHORT_HEADER_BYTES
        if (
            0 < size < 126
            and data[0] == self._first_byte
            and data[1] == _MASKED | size
            and not (self.unread or self._parsing_bytes or self._has_input_ended or self.is_closing)
            and self._fragments is None
            and self.is_ready()
        ):
            self.seconds_since_received = 0
            mask = int.from_bytes((data[2:_SHORT_HEADER_BYTES] * 32)[:size])
            self._on_whole((int.from_bytes(data[-size:]) ^ mask).to_bytes(size), is_alone=True)
        else:
            super().data_received(data)

    def held_bytes(self) -> int:
        return self._parsing_bytes + len(self._fragments or b"")

    def consume(self) -> bool:
        if (parser := self._parser) is None:
            self.unread.clear()
        elif not (self.is_closing or self._has_input_ended or self.is_ready()):
            return False
        elif self.unread:
            self._take_frames(parser)
        if self.is_lost and not self.unread:
            self._end_input(None)
            self.drop_input()
        return True

    def _take_frames(self, parser: ServerProtocol) -> None:
        data = self.unread[:TURN_BYTES]
        del self.unread[:TURN_BYTES]
        parser.receive_data(data)
        frames: list[Any] = parser.events_received()
        self._parsing_bytes += len(data)
        for frame in frames:
            size = len(frame.data)
            self._parsing_bytes -= _SHORT_HEADER_BYTES + _length_bytes(size) + size
            if not (self._has_input_ended or self.is_closing):
                self._on_frame(frame, len(frames) == 1)
            frame.data = b""  # The parser keeps its last frame.
        if parser.data_to_send():  # Its pongs and close frame give way to this class's own.
            self._answer_ping()
            if parser.state is not State.OPEN:
                self._on_parser_stopped(parser)

    def _on_frame(self, frame: Frame, is_alone: bool) -> None:
        opcode = frame.opcode
        if opcode is self._opcode and frame.fin:
            self._on_whole(bytes(frame.data), is_alone)
        elif opcode is self._opcode or opcode is Opcode.CONT:
            self._fragments = self._fragments or bytearray()
            self._fragments += frame.data
            if frame.fin:
                message, self._fragments = bytes(self._fragments), None
                self._on_whole(message, is_alone)
        elif opcode is Opcode.PING:
            self._ping = bytes(frame.data)  # Of several that wait, only the last is answered.
        elif opcode is Opcode.TEXT or opcode is Opcode.BINARY:
            self._end_input(self.on_wrong_type())

    def _on_whole(self, message: bytes, is_alone: bool) -> None:
        if self._opcode is Opcode.TEXT and not message.isascii():
            try:
                message.decode()
            except UnicodeDecodeError:
                refusal = bad_request("request", "is not UTF-8 text")
                self._end_input(refusal, CloseCode.INVALID_DATA)
                return
        self.on_message(message, is_alone)

    def _on_parser_stopped(self, parser: ServerProtocol) -> None:
        """By the client's close frame, or by a frame that breaks the protocol."""
        problem, code = parser.parser_exc, parser.close_sent.code if parser.close_sent else None
        if problem is None:
            self._end_input(None, None if code == CloseCode.NO_STATUS_RCVD else code)
        elif isinstance(problem, PayloadTooBig):
            refusal = self._limits.exceeded("message_bytes", "the message is too large")
            self._end_input(refusal, code if self._fragments is None else None)
        else:
            self._end_input(bad_request("request", f"breaks RFC 6455: {problem}"), code)
        self.drop_input()
        self._has_client_closed = problem is None
        if self.is_closing:
            self._close_link()

    def _end_input(self, refusal: Refusal | None, close_code: int | None = None) -> None:
        if not self._has_input_ended:
            self._has_input_ended, self._close_codes[refusal] = True, close_code
            self.on_input_ended(refusal)

    # Sending

    def send(self, message: bytes) -> None:
        self._seconds_since_sent = 0
        self._send_frame(self._first_byte, message)

    def _send_frame(self, first_byte: int, payload: bytes) -> None:
        """The parser could write it too, but would add a quarter to a spectator's update."""
        if not (self.is_closing or self.transport.is_closing()):
            size = len(payload)
            if size < 126:
                header = _HEADERS[0].pack(first_byte, size)
            elif size < 2**16:
                header = _HEADERS[1].pack(first_byte, 126, size)
            else:
                header = _HEADERS[2].pack(first_byte, 127, size)
            self.transport.write(header + payload)

    def _answer_ping(self) -> None:
        if self._ping is not None and self.is_writable:
            ping, self._ping = self._ping, None
            self._send_frame(_FINAL | Opcode.PONG, ping)

    def pause_writing(self) -> None:
        self.is_writable = False

    def resume_writing(self) -> None:
        self.is_writable = True
        self._answer_ping()

    def sweep(self) -> None:
        self._seconds_since_sent += 1
        self.seconds_since_received += self.is_reading
        if self.seconds_since_received >= DEAD_SECONDS:
            self.abort()
        elif self.is_writable:
            if self.seconds_since_received == HEARTBEAT_SECONDS:
                self._send_frame(_FINAL | Opcode.PING, b"")
            if self._seconds_since_sent >= HEARTBEAT_SECONDS:
                self.send(self._heartbeat)
