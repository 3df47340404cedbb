"""What Linux says of this process's memory, sockets and threads, most of which are gRPC's."""

import mmap
import os
import socket
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic, process_time, thread_time
from typing import Final

_TCP_INFO: Final = 11
_BYTES_RECEIVED: Final = struct.Struct("128xQ")  # tcpi_bytes_received, in struct tcp_info.
_BUSY_SHARE: Final = 0.2  # Of one core. Below it, the threads are not worth looking at.
_SATURATED_THREADS: Final = 1.5  # One connection can occupy only one.


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_bytes().split()[1]) * mmap.PAGESIZE


def open_files() -> list[int]:
    return [int(name) for name in os.listdir("/proc/self/fd")]  # noqa: PTH208


@contextmanager
def borrowed_socket(file: int) -> Iterator[socket.socket]:
    """Not a duplicate: closing one of a database's file would release the locks on it."""
    # Told that it never blocks, Python leaves its mode alone.
    link = socket.socket(type=socket.SOCK_STREAM | getattr(socket, "SOCK_NONBLOCK", 0), fileno=file)
    try:
        yield link
    finally:
        link.detach()


def bytes_received(link: socket.socket) -> int:
    info = link.getsockopt(socket.IPPROTO_TCP, _TCP_INFO, _BYTES_RECEIVED.size)
    return int(_BYTES_RECEIVED.unpack(info.ljust(_BYTES_RECEIVED.size, b"\0"))[0])


def bytes_queued(link: socket.socket) -> int:
    """Those that nothing has read yet."""
    import fcntl  # Windows has neither.
    import termios

    return int(struct.unpack("i", fcntl.ioctl(link, termios.FIONREAD, bytes(4)))[0])


def cut(link: socket.socket) -> None:
    """Its owner finds that it has ended, and is spared what it has not read."""
    link.shutdown(socket.SHUT_RDWR)
    link.recv(bytes_queued(link), socket.MSG_DONTWAIT | socket.MSG_TRUNC)


class NativeThreads:
    """Those that Python did not start."""

    def __init__(self) -> None:
        self._looked_at, self._used = monotonic(), process_time() - thread_time()
        self._times: dict[int, tuple[int, int]] = {}

    def cpu_if_saturated(self) -> float:
        """Their CPU seconds since the last call, or 0 if they had time to spare."""
        now, used = monotonic(), process_time() - thread_time()
        elapsed, self._looked_at = now - self._looked_at, now
        is_busy, self._used = used - self._used > _BUSY_SHARE * elapsed, used
        before, self._times = self._times, _nanoseconds_by_thread() if is_busy else {}
        running = waiting = 0.0
        for thread in before.keys() & self._times.keys():
            running += (self._times[thread][0] - before[thread][0]) / 1e9
            waiting += (self._times[thread][1] - before[thread][1]) / 1e9
        return running if running + waiting > _SATURATED_THREADS * elapsed else 0


def _nanoseconds_by_thread() -> dict[int, tuple[int, int]]:
    """Spent running, and waiting for a core."""
    pythons, found = {thread.native_id for thread in threading.enumerate()}, {}
    for task in Path("/proc/self/task").iterdir():
        if int(task.name) not in pythons:
            with suppress(OSError):
                running, waiting, _ = (task / "schedstat").read_bytes().split()
                found[int(task.name)] = int(running), int(waiting)
    return found
