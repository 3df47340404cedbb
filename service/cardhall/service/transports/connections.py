"""A port's connections: paced reading, counted memory, closing, and their number."""

import asyncio
import socket
import ssl
from collections import OrderedDict
from contextlib import suppress
from typing import Any, ClassVar, Final

from cardhall.match.refusals import Refusal
from cardhall.service.api.resources.request_memory import Hold, RequestMemory
from cardhall.service.transports.turns import Turns

TURN_BYTES: Final = 2**11  # Even as empty frames, they take only about a millisecond.

_READ_BYTES: Final = 2**16  # Every connection may be read once before any takes its turn.
_QUIET_SECONDS: Final = 1
_SWEPT_AT_A_TIME: Final = 200
_CONSIDERED_FOR_CLOSING: Final = 1000


class Connection(asyncio.BufferedProtocol):
    """What every protocol shares. A subclass takes its input from `unread`, in its turns."""

    transport: asyncio.Transport
    most_seconds_closing: ClassVar[int]

    def __init__(self, connections: "Connections", caller: str) -> None:
        self.connections = connections
        self.unread = bytearray()
        self.hold = Hold(connections.memory, caller, self.on_no_room)
        self.served_until = 0
        self.is_reading = True
        self.is_closing = False  # It has said its last, and waits for the client to stop sending.
        self.seconds_since_received = 0
        self._is_in_line = False
        self._seconds_closing = 0
        self._quiet_timer: asyncio.TimerHandle | None = None

    # For a subclass to implement

    def consume(self) -> bool:
        """Take in about TURN_BYTES of `unread`. False if it must wait for something first."""
        raise NotImplementedError

    def held_bytes(self) -> int:
        """What it holds for unfinished requests, besides `unread`."""
        raise NotImplementedError

    def on_no_room(self, refusal: Refusal) -> None:
        """It must free all that it holds."""
        raise NotImplementedError

    def is_idle(self) -> bool:
        """Whether closing it would interrupt nothing."""
        raise NotImplementedError

    def sweep(self) -> None:
        """Called once a second, until it is closing."""
        raise NotImplementedError

    def shutdown(self) -> None:
        """Close it once what is under way has been answered."""
        raise NotImplementedError

    # Opening

    def open(self, accepted: socket.socket, tls: ssl.SSLContext | None) -> None:
        """It counts as a connection from now, so one that never finishes TLS is closed too."""
        self._accepted = accepted
        self.connections.add(self)
        self._opening = asyncio.create_task(self._open(tls))

    async def _open(self, tls: ssl.SSLContext | None) -> None:
        loop = asyncio.get_running_loop()
        try:
            await loop.connect_accepted_socket(lambda: self, self._accepted, ssl=tls)
        except OSError:
            self.connections.discard(self)

    def connection_made(self, transport: Any) -> None:
        self.transport = transport

    # Reading

    def get_buffer(self, sizehint: int) -> memoryview:
        return self.connections.read_buffer

    def buffer_updated(self, nbytes: int) -> None:
        self.data_received(bytes(self.connections.read_buffer[:nbytes]))

    def data_received(self, data: bytes) -> None:
        self.seconds_since_received = 0
        self.unread += data
        if self._quiet_timer is not None:
            self._close_when_quiet()
        if len(self.unread) > TURN_BYTES:
            self.set_reading(False)
            self.count_memory()
        self.request_turn()

    def request_turn(self) -> None:
        if not self._is_in_line:
            self._is_in_line = True
            self.connections.turns.request(self, self.next_turn_bytes())

    def next_turn_bytes(self) -> int:
        return min(len(self.unread), TURN_BYTES)

    def take_turn(self) -> bool:
        self._is_in_line = False
        is_ready = self.consume()
        self.count_memory()
        if is_ready and self.unread:
            self.request_turn()
        elif is_ready and not self.is_reading:
            self.set_reading(True)
            return True
        return False

    def count_memory(self) -> None:
        self.hold.resize(len(self.unread) + self.held_bytes())

    def set_reading(self, wanted: bool) -> None:
        if wanted != self.is_reading and not self.transport.is_closing():
            self.is_reading = wanted
            self.transport.resume_reading() if wanted else self.transport.pause_reading()

    # Closing

    def linger(self, half_close: bool) -> None:
        """Close it once the client stops sending.

        Closing with input unread resets the link, and the client loses what it was last sent.
        """
        self.is_closing = True
        if not self.transport.is_closing():
            if half_close and self.transport.can_write_eof():
                self.transport.write_eof()
            self._close_when_quiet()
        self.request_turn()

    def _close_when_quiet(self) -> None:
        if self._quiet_timer is not None:
            self._quiet_timer.cancel()
        self._quiet_timer = asyncio.get_running_loop().call_later(_QUIET_SECONDS, self._on_quiet)

    def _on_quiet(self) -> None:
        self.transport.close() if self.is_reading else self._close_when_quiet()

    def has_been_reset(self) -> bool:
        """The event loop would tell only after all that the kernel holds had been read."""
        if self.is_reading or self.transport.is_closing():
            return False
        link = self.transport.get_extra_info("socket")
        return bool(link.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR))

    def second_passed(self) -> None:
        if not self.is_closing:
            self.sweep()
            return
        self._seconds_closing += 1
        if self._seconds_closing >= self.most_seconds_closing:
            self.abort()

    def abort(self) -> None:
        self.unread.clear()
        if hasattr(self, "transport"):
            self.transport.abort()
        else:
            with suppress(OSError):
                self._accepted.shutdown(socket.SHUT_RDWR)

    def connection_lost(self, exc: Exception | None) -> None:
        self.connections.discard(self)
        if self._quiet_timer is not None:
            self._quiet_timer.cancel()


class Connections:
    def __init__(self, most: int, memory: RequestMemory) -> None:
        self.memory = memory
        self.turns = Turns()
        self.read_buffer = memoryview(bytearray(_READ_BYTES))
        self.most = most
        self.overflow = 0  # Connections closed or turned away for lack of room.
        self.none_left = asyncio.Event()
        self.none_left.set()
        self._open: OrderedDict[Connection, None] = OrderedDict()

    def __len__(self) -> int:
        return len(self._open)

    def all(self) -> list[Connection]:
        return list(self._open)

    def add(self, connection: Connection) -> None:
        self._open[connection] = None
        self.none_left.clear()

    def discard(self, connection: Connection) -> None:
        self._open.pop(connection, None)
        if not self._open:
            self.none_left.set()

    def make_room(self) -> bool:
        """Whether another may be added. A full port closes its oldest idle connection."""
        if len(self._open) < self.most:
            return True
        self.overflow += 1
        for _ in range(min(len(self._open), _CONSIDERED_FOR_CLOSING)):
            oldest = next(iter(self._open))
            if oldest.is_idle():
                self.discard(oldest)
                oldest.abort()
                return True
            self._open.move_to_end(oldest)
        return False

    async def sweep(self) -> None:
        for index, connection in enumerate(self.all(), 1):
            if connection in self._open:
                connection.second_passed()
            if not index % _SWEPT_AT_A_TIME:
                await asyncio.sleep(0)
