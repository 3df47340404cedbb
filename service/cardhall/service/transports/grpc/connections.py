"""Finding the gRPC connections that take too much memory or CPU, and closing them.

grpcio shows nothing of a message until it is whole, nor of any control frame, and has no quota for
either. But Linux counts each connection's bytes, and what gRPC has not handed over is one or the
other.
"""

import asyncio
import socket
import sys
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from time import monotonic
from typing import Final, TypeAlias
from urllib.parse import unquote

from cardhall.match.refusals import Refusal
from cardhall.service.api.context import ApiContext
from cardhall.service.api.resources.request_memory import Hold
from cardhall.service.transports.addresses import plain_host
from cardhall.service.transports.grpc import process_use

Peer: TypeAlias = tuple[str, int]

WINDOW_BYTES: Final = 2**14  # What a client may send on a call that nothing is reading.
CALL_BYTES: Final = 2**15 + WINDOW_BYTES  # For a call that is still waiting for its request.

_CAN_MEASURE: Final = sys.platform == "linux"
_POLL_SECONDS: Final = 0.05
_GROWTH_BYTES: Final = 2**24  # Of the process, which has the connections measured at once.
_SETTLE_SECONDS: Final = 5
_FILES_AT_A_TIME: Final = 200
# Several times what honest traffic costs gRPC's threads, and what it sends besides its messages.
_SECONDS_A_BYTE: Final = 5e-9
_SECONDS_A_MESSAGE: Final = 200e-6
_FRAMING_BYTES: Final = 2**16
_FRAMING_BYTES_A_MESSAGE: Final = 2**13  # With the headers of a burst that waits behind it.


class GrpcConnection:
    def __init__(self, peer: Peer, context: ApiContext) -> None:
        self.caller = peer[0]  # Until a call says who it is.
        self.file = -1
        self.messages = 0  # In both directions, since it was last measured.
        self.may_be_flooding = False
        self.hold = Hold(context.request_memory, self.caller, self._on_no_room)
        self._peer = peer
        self._context = context
        self._received = 0
        self._received_when_settled = 0
        self._accounted_for = 0
        self._unexplained = 0
        # For each call that awaits a message, oldest first, `_received` as the wait began.
        self._awaiting: dict[object, int] = {}
        self._first_requests: set[object] = set()

    @property
    def has_calls(self) -> bool:
        return bool(self._awaiting)

    def await_message(self, call: object, is_stream: bool) -> None:
        """A stream's own memory is bounded by the limit on streams."""
        self._awaiting[call] = self._received
        if not is_stream:
            self._first_requests.add(call)

    def stop_awaiting(self, call: object, handed_over: int = 0) -> None:
        self._awaiting.pop(call, None)
        self._first_requests.discard(call)
        self._accounted_for += handed_over
        self.messages += handed_over > 0
        if self.hold.size:  # Or the message would count twice until the next measurement.
            self._count()

    def measure(self, received: int, queued: int) -> float:
        """The most CPU seconds that it should have cost gRPC since the last time."""
        read = max(0, received - queued)
        if received < max(self._received, self._accounted_for):  # The client has reused its port.
            self._received = self._received_when_settled = self._accounted_for = 0
        fair_cost = _SECONDS_A_BYTE * (read - self._received) + _SECONDS_A_MESSAGE * self.messages
        framing = _FRAMING_BYTES + _FRAMING_BYTES_A_MESSAGE * self.messages
        self.may_be_flooding = received - self._accounted_for - self._unexplained > framing
        self._received, self._unexplained, self.messages = read, read - self._accounted_for, 0
        self._count()
        return fair_cost

    def _count(self) -> None:
        arriving = self._received - self._accounted_for - WINDOW_BYTES * len(self._awaiting)
        self.hold.release()
        self.hold.transfer(self.caller)
        size = max(0, arriving) + CALL_BYTES * len(self._first_requests)
        self.hold.resize(size, is_estimate=True)

    def settle(self) -> None:
        """Write off what cannot be in memory, such as old headers, pings and cancelled messages.

        Each of the calls that have waited longest holds one message at most, and the others
        together hold at most what has come since the first of them began to wait.
        """
        message_bytes, recent = self._context.limits.message_bytes, self._received_when_settled
        most = WINDOW_BYTES * len(self._awaiting) + min(
            older * message_bytes + self._received - min(began, recent)
            for older, began in enumerate([*self._awaiting.values(), recent])
        )
        self._accounted_for = max(self._accounted_for, self._received - most)
        self._unexplained = self._received - self._accounted_for
        self._received_when_settled = self._received

    def _on_no_room(self, refusal: Refusal) -> None:
        self._context.runtime.log.warning("closed a gRPC connection", why=refusal.message)
        self.close()

    def forget(self) -> None:
        """It has ended, so it holds nothing."""
        self._accounted_for, self.may_be_flooding = self._received, False
        self._first_requests.clear()
        self.hold.release()

    def close(self) -> None:
        self.forget()
        with suppress(OSError), process_use.borrowed_socket(self.file) as link:
            if _peer_of_socket(link) == self._peer:
                process_use.cut(link)


class GrpcConnections:
    def __init__(self, context: ApiContext) -> None:
        self.port = 0
        self._context = context
        self._open: dict[Peer, GrpcConnection] = {}

    def of(self, peer: Peer) -> GrpcConnection:
        if (connection := self._open.get(peer)) is None:
            connection = GrpcConnection(peer, self._context)
            if _CAN_MEASURE:
                self._open[peer] = connection
        return connection

    async def watch(self) -> None:
        """Measuring takes time for each open file, so mostly it looks only at the whole process."""
        threads, smallest, settled = process_use.NativeThreads(), 0, monotonic()
        while _CAN_MEASURE:
            await asyncio.sleep(_POLL_SECONDS)
            with suppress(OSError):  # No file may be left to open.
                size, cpu = process_use.resident_bytes(), threads.cpu_if_saturated()
                is_due = monotonic() > settled + _SETTLE_SECONDS
                if is_due or cpu or size > smallest + _GROWTH_BYTES:
                    await self.measure(is_due, cpu)
                    smallest, settled = size, monotonic() if is_due else settled
                smallest = min(smallest, size)

    async def measure(self, settle: bool = False, cpu: float = 0) -> None:
        """`cpu` is the seconds that gRPC's threads have just used, if they could use no more."""
        gone, seen, fair_cost = set(self._open), set[Peer](), 0.0
        for index, file in enumerate(process_use.open_files(), 1):
            with suppress(OSError), process_use.borrowed_socket(file) as link:
                address = link.getsockname()
                if isinstance(address, tuple) and address[1] == self.port:
                    if (peer := _peer_of_socket(link)) in seen:
                        process_use.cut(link)  # It is to another address, but calls do not say.
                        continue
                    seen.add(peer)
                    connection = self.of(peer)
                    connection.file, queued = file, process_use.bytes_queued(link)
                    fair_cost += connection.measure(process_use.bytes_received(link), queued)
                    if settle:
                        connection.settle()
            if not index % _FILES_AT_A_TIME:
                await asyncio.sleep(0)
        for peer in (gone - seen).intersection(self._open):
            self._open[peer].forget()
            if not self._open[peer].has_calls:
                del self._open[peer]
        if cpu:
            self._end_flood(is_costly=cpu > fair_cost)

    def _end_flood(self, is_costly: bool) -> None:
        """It takes several connections to occupy all of gRPC's threads.

        Frames as cheap as a message's bytes are a flood only on more connections than the caller
        has room for messages.
        """
        limits = self._context.limits
        most = 1 if is_costly else max(1, limits.bytes_at_once // limits.message_bytes)
        suspects: dict[str, list[GrpcConnection]] = defaultdict(list)
        for connection in self._open.values():
            if connection.may_be_flooding:
                suspects[connection.caller].append(connection)
        if len(flood := max(suspects.values(), key=len, default=[])) > most:
            self._context.runtime.log.warning(
                "closed a flood of gRPC connections", count=len(flood)
            )
            for connection in flood:
                connection.close()


@lru_cache(1024)
def peer_of_call(peer: str) -> Peer:
    """It comes as "ipv6:%5B::1%5D:40000"."""
    host, _, port = unquote(peer.partition(":")[2]).rpartition(":")
    return plain_host(host).partition("%")[0], int(port or 0)


def _peer_of_socket(link: socket.socket) -> Peer:
    host, port, *_ = link.getpeername()
    return plain_host(host).partition("%")[0], port
