"""Counting what gRPC holds of the messages that are still arriving on each connection.

grpcio shows nothing of a message until it is whole, and offers no memory quota. But Linux counts
each connection's bytes, so gRPC holds at most those less the ones that it has handed over.
"""

import asyncio
import mmap
import os
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from time import monotonic
from typing import Final, TypeAlias
from urllib.parse import unquote

from cardhall.match.refusals import Refusal
from cardhall.service.api.context import ApiContext
from cardhall.service.api.resources.request_memory import Hold
from cardhall.service.transports.addresses import plain_host

Peer: TypeAlias = tuple[str, int]

WINDOW_BYTES: Final = 2**14  # What a client may send on a call that nothing is reading.
CALL_BYTES: Final = 2**15 + WINDOW_BYTES  # For a call that is still waiting for its request.

_CAN_MEASURE: Final = sys.platform == "linux"
_TCP_INFO: Final = 11
_BYTES_RECEIVED: Final = struct.Struct("128xQ")  # tcpi_bytes_received, in struct tcp_info.
_POLL_SECONDS: Final = 0.05
_GROWTH_BYTES: Final = 2**24  # Of the process, which has the connections measured at once.
_SETTLE_SECONDS: Final = 5
_FILES_AT_A_TIME: Final = 200


class GrpcConnection:
    def __init__(self, peer: Peer, context: ApiContext) -> None:
        self.caller = peer[0]  # Until a call says who it is.
        self.file = -1
        self.hold = Hold(context.request_memory, self.caller, self.close)
        self._peer = peer
        self._context = context
        self._received = 0
        self._received_when_settled = 0
        self._accounted_for = 0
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
        if self.hold.size:  # Or the message would count twice until the next measurement.
            self._count()

    def measure(self, received: int) -> None:
        if received < max(self._received, self._accounted_for):  # The client has reused its port.
            self._received_when_settled = self._accounted_for = 0
        self._received = received
        self._count()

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
        self._received_when_settled = self._received

    def close(self, refusal: Refusal) -> None:
        self._context.runtime.log.warning("closed a gRPC connection", why=refusal.message)
        self._accounted_for = self._received
        self._first_requests.clear()
        with suppress(OSError), _borrowed(self.file) as link:
            if _peer_of_socket(link) == self._peer:
                link.shutdown(socket.SHUT_RDWR)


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
        """Measuring takes time for each open file, so mostly it reads only the process's size."""
        smallest, settled = 0, monotonic()
        while _CAN_MEASURE:
            await asyncio.sleep(_POLL_SECONDS)
            with suppress(OSError):  # No file may be left to open.
                size, is_due = _resident_bytes(), monotonic() > settled + _SETTLE_SECONDS
                if is_due or size > smallest + _GROWTH_BYTES:
                    await self.measure(settle=is_due)
                    smallest, settled = size, monotonic() if is_due else settled
                smallest = min(smallest, size)

    async def measure(self, settle: bool = False) -> None:
        gone, seen = set(self._open), set[Peer]()
        for index, name in enumerate(os.listdir("/proc/self/fd"), 1):  # noqa: PTH208
            with suppress(OSError, struct.error), _borrowed(int(name)) as link:
                address = link.getsockname()
                if isinstance(address, tuple) and address[1] == self.port:
                    peer = _peer_of_socket(link)
                    info = link.getsockopt(socket.IPPROTO_TCP, _TCP_INFO, _BYTES_RECEIVED.size)
                    if peer in seen:  # At another of this machine's addresses; calls do not say.
                        link.shutdown(socket.SHUT_RDWR)
                        continue
                    seen.add(peer)
                    connection = self.of(peer)
                    connection.file = int(name)
                    connection.measure(*_BYTES_RECEIVED.unpack(info))
                    if settle:
                        connection.settle()
            if not index % _FILES_AT_A_TIME:
                await asyncio.sleep(0)
        for peer in (gone - seen).intersection(self._open):
            self._open[peer].hold.release()
            if not self._open[peer].has_calls:
                del self._open[peer]


@lru_cache(1024)
def peer_of_call(peer: str) -> Peer:
    """It comes as "ipv6:%5B::1%5D:40000"."""
    host, _, port = unquote(peer.partition(":")[2]).rpartition(":")
    return plain_host(host).partition("%")[0], int(port or 0)


def _peer_of_socket(link: socket.socket) -> Peer:
    host, port, *_ = link.getpeername()
    return plain_host(host).partition("%")[0], port


@contextmanager
def _borrowed(file: int) -> Iterator[socket.socket]:
    """Not a duplicate: closing one of a database's file would release the locks on it."""
    link = socket.socket(fileno=file)
    try:
        yield link
    finally:
        link.detach()


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_bytes().split()[1]) * mmap.PAGESIZE
