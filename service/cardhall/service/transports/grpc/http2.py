"""An HTTP/2 connection, and its streams as bytes in and out. nghttp2 speaks the protocol.

grpcio's server would do this in threads of its own, where one caller's frames cannot be counted
or made to wait, and where handing a message over costs more than the move in it.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, Final, TypeAlias

import ngh2

from cardhall.match.refusals import Refusal
from cardhall.service.transports.connections import TURN_BYTES, Connection, Connections

Headers: TypeAlias = Sequence[tuple[bytes, bytes]]

HANDSHAKE_SECONDS: Final = 5
PING_SECONDS: Final = 60
DEAD_SECONDS: Final = 80
STREAM_BYTES: Final = 2**13  # Its task and its state, besides its headers.
WINDOW_BYTES: Final = 2**20  # What a client may send on a stream that nothing is reading.

_PARSED_IN_A_TURN: Final = 2**14
_WOKEN_IN_A_TURN: Final = 4
_UNCOUNTED_BYTES: Final = 2**15  # Less than the connection itself takes.
_WHOLE_WINDOW: Final = 2**31 - 1  # So that no stream waits for another's reader.
_HEADER_BYTES: Final = 2**16
_ANY_RATE: Final = 2**62, 2**32  # A flood only waits its turn, so nobody need be taken for one.
_CONFIGURATION: Final = ngh2.Configuration(
    auto_window_update=False,
    stream_reset_rate_limit=_ANY_RATE,
    glitch_rate_limit=_ANY_RATE,
    max_inbound_header_list_size=_HEADER_BYTES,
)
_SETTINGS: Final = {
    ngh2.Setting.INITIAL_WINDOW_SIZE: WINDOW_BYTES,
    ngh2.Setting.MAX_HEADER_LIST_SIZE: _HEADER_BYTES,
}


class Http2Stream:
    """A request and its response. Once it has been closed, whatever it is told does nothing."""

    def __init__(self, connection: "Http2Connection", request: ngh2.RequestReceived) -> None:
        self.connection = connection
        self.id = request.stream_id
        self.headers: Headers = request.headers
        self.received = bytearray()
        self.has_input_ended = request.end_stream
        self.has_started = False
        self.has_responded = False
        self.is_open = True  # For more of the response.
        self.on_abandoned: Callable[[], None] | None = None
        self._h2 = connection.h2
        self._overhead = 0
        self._wanted = 0  # Bytes that its reader waits for.
        self._acknowledged = 0  # Of `received`. The reader counts those as its own memory.
        self._share = 0  # Bytes that the reader may take before it must wait for a turn again.
        self._readable: asyncio.Future[None] | None = None
        self._has_client_ended = request.end_stream
        self.count_as(STREAM_BYTES + sum(len(name) + len(value) for name, value in self.headers))

    def count_as(self, size: int) -> None:
        """The memory that it takes besides its input."""
        self.connection.stream_bytes += size - self._overhead
        self._overhead = size

    # Reading

    def can_take(self, size: int) -> bool:
        return self._share > 0 and len(self.received) >= size

    async def wait_for(self, size: int) -> bool:
        """Until that much has been received and it is this stream's turn. False at the end."""
        self._wanted = size
        self._readable = readable = self.connection.loop.create_future()
        self._offer()
        await readable
        return len(self.received) >= size

    def take(self, start: int, end: int) -> bytes:
        """Those of the bytes received. The ones before them are dropped."""
        self._acknowledge(end)
        self._acknowledged -= end
        self._share -= max(end, TURN_BYTES // 16)
        with memoryview(self.received) as view:
            data = bytes(view[start:end])
        del self.received[:end]
        return data

    def drop_input(self) -> None:
        self._acknowledge(len(self.received))
        self.received.clear()
        self._acknowledged, self.has_input_ended = 0, True
        self._offer()

    def on_data(self, data: bytes, is_last: bool) -> None:
        self.received += data
        self.connection.stream_bytes += len(data)
        self._has_client_ended = is_last
        if self.has_input_ended:
            self.drop_input()
        else:
            self.has_input_ended = is_last
            self._offer()

    def on_turn(self) -> None:
        self._share = TURN_BYTES
        if (readable := self._readable) is not None:
            self._readable = None
            if not readable.cancelled():
                readable.set_result(None)

    def _offer(self) -> None:
        if wanted := self._wanted:
            self._acknowledge(min(wanted, len(self.received)))
            if len(self.received) >= wanted or self.has_input_ended:
                self._wanted = 0
                self.connection.line_up(self)

    def _acknowledge(self, count: int) -> None:
        """Let the client send as much again."""
        if (more := count - self._acknowledged) > 0:
            self._acknowledged = count
            self.connection.acknowledge(self.id, more)

    # Writing

    def respond(self, headers: Headers) -> None:
        if self.is_open:
            self.has_responded = True
            self._h2.send_response(self.id, headers)

    @property
    def is_behind(self) -> bool:
        return self._h2.queued_body_size(self.id) > 0

    async def drain(self) -> None:
        drained = asyncio.Event()
        self.connection.when_drained[self] = drained.set
        await drained.wait()

    def write(self, data: bytes) -> None:
        if self.is_open:
            self._h2.send_data(self.id, data)
            self.connection.send_soon()

    def finish(self, headers: Headers) -> None:
        """They are the trailers, or else the whole response."""
        if not self.is_open:
            return
        self.is_open, self.on_abandoned = False, None
        if self.has_responded:
            self._h2.send_trailers(self.id, headers)
        else:
            self._h2.send_response(self.id, headers, end_stream=True)
        self.drop_input()
        self.count_as(STREAM_BYTES + self._h2.queued_body_size(self.id))
        if not self._has_client_ended:  # A reset would overtake what is still to be sent.
            self.connection.when_drained[self] = self._stop_the_client
        self.connection.send_soon()

    def _stop_the_client(self) -> None:
        self._h2.reset_stream(self.id, ngh2.ErrorCode.NO_ERROR)
        self.connection.send_soon()

    # Closing

    def on_closed(self) -> None:
        tell, self.on_abandoned, self.is_open = self.on_abandoned, None, False
        if tell is not None:
            tell()
        self.drop_input()
        self.count_as(0)


class Http2Connection(Connection):
    """A few streams are started or given input in each turn, and later frames wait meanwhile."""

    most_seconds_closing = DEAD_SECONDS - PING_SECONDS

    def __init__(
        self, connections: Connections, host: str, start: Callable[[Http2Stream], None]
    ) -> None:
        super().__init__(connections, host)
        self.host = host
        self.loop = asyncio.get_running_loop()
        self.h2 = ngh2.Connection(ngh2.Role.SERVER, _CONFIGURATION)
        self.stream_bytes = 0
        self.when_drained: dict[Http2Stream, Callable[[], None]] = {}
        self._start = start
        self._streams: dict[int, Http2Stream] = {}
        self._line: deque[Http2Stream] = deque()
        self._seconds_to_greet: int | None = HANDSHAKE_SECONDS
        self._is_writable = True
        self._will_send = False

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self.h2.initiate_connection(_SETTINGS)
        self.h2.set_local_window_size(_WHOLE_WINDOW)
        self.send_soon()

    # Taking turns

    def line_up(self, stream: Http2Stream) -> None:
        self._line.append(stream)
        self.request_turn()

    def next_turn_bytes(self) -> int:
        return super().next_turn_bytes() + TURN_BYTES * len(self._line) // _WOKEN_IN_A_TURN

    def take_turn(self) -> bool:
        is_reading_again, line = super().take_turn(), self._line
        count = min(len(line), _WOKEN_IN_A_TURN)
        for _ in range(count):
            stream = line.popleft()
            stream.on_turn()
            if stream.is_open and not stream.has_started:
                stream.has_started = True
                self._start(stream)
                stream.headers = ()
        if line:
            self.request_turn()
        return is_reading_again or count > 0

    # Receiving

    def consume(self) -> bool:
        if self.is_closing:
            self.unread.clear()
        elif not self._is_writable:  # Or the answers to its frames would pile up.
            return False
        elif self.unread and not self._line:
            data = self.unread[:_PARSED_IN_A_TURN]
            del self.unread[:_PARSED_IN_A_TURN]
            try:
                self.h2.receive_data(data)
                self._take_events()
                if self.h2.want_write:
                    self.send_soon()
            except ngh2.NGH2Error:
                self._end()
        return True

    def _take_events(self) -> None:
        streams = self._streams
        for event in self.h2.events():
            if isinstance(event, ngh2.DataReceived):
                streams[event.stream_id].on_data(event.data, event.end_stream)
            elif isinstance(event, ngh2.RequestReceived):
                stream = streams[event.stream_id] = Http2Stream(self, event)
                self._line.append(stream)
            elif isinstance(event, ngh2.StreamClosed):
                if (closed := streams.pop(event.stream_id, None)) is not None:
                    self.when_drained.pop(closed, None)
                    closed.on_closed()
            elif isinstance(event, ngh2.TrailersReceived):
                streams[event.stream_id].on_data(b"", is_last=True)
            elif isinstance(event, ngh2.SettingsReceived):
                self._seconds_to_greet = None
            elif isinstance(event, ngh2.ConnectionClosed):
                self._end()

    def acknowledge(self, stream_id: int, count: int) -> None:
        self.stream_bytes -= count
        if not self.is_closing:
            self.h2.acknowledge_received_data(count, stream_id)
            if self.h2.want_write:
                self.send_soon()

    def count_memory(self) -> None:
        """A proxy's connection may carry many callers, so it is in nobody's own allowance."""
        size = len(self.unread) + self.stream_bytes
        self.hold.resize(size if size > _UNCOUNTED_BYTES else 0, is_shared=True)

    # Sending

    def send_soon(self) -> None:
        if not self._will_send:
            self._will_send = True
            self.loop.call_soon(self._send)

    def _send(self) -> None:
        self._will_send = False
        if self.is_closing or not self._is_writable or self.transport.is_closing():
            return
        try:
            if data := self.h2.data_to_send():
                self.transport.write(data)
            self._take_events()
            if self.when_drained:
                for stream in [it for it in self.when_drained if not it.is_behind]:
                    self.when_drained.pop(stream)()
        except ngh2.NGH2Error:
            self._end()
        self.count_memory()

    def pause_writing(self) -> None:
        self._is_writable = False

    def resume_writing(self) -> None:
        self._is_writable = True
        self.send_soon()
        self.request_turn()

    # Closing

    def _end(self) -> None:
        if not self.is_closing:
            self.linger(half_close=True)
            self._close_streams()

    def _close_streams(self) -> None:
        self.is_closing = True
        streams, self._streams = self._streams, {}
        for stream in streams.values():
            stream.on_closed()
        self.when_drained.clear()
        self._line.clear()
        self.unread.clear()
        self.hold.release()

    def on_no_room(self, refusal: Refusal) -> None:
        if self._is_writable and not (self.is_closing or self.transport.is_closing()):
            calm, why = ngh2.ErrorCode.ENHANCE_YOUR_CALM, refusal.message.encode()
            self.h2.send_goaway(calm, debug_data=why)
            self.transport.write(self.h2.data_to_send())
        self._end()
        self.unread.clear()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._close_streams()

    def is_idle(self) -> bool:
        return not self._streams

    def sweep(self) -> None:
        self.seconds_since_received += 1
        if self._seconds_to_greet is not None:
            self._seconds_to_greet -= 1
        is_dead = self.seconds_since_received >= DEAD_SECONDS or self.has_been_reset()
        if is_dead or self._seconds_to_greet == 0:
            self.abort()
        elif self.seconds_since_received == PING_SECONDS:
            self.h2.ping()
            self.send_soon()

    def shutdown(self) -> None:
        if self._seconds_to_greet is not None:
            self.abort()
        elif not self.is_closing:
            self.h2.send_goaway()
            self.send_soon()
