"""Taking in what a port's clients send, a little from each in turn."""

import asyncio
from heapq import heappop, heappush
from itertools import count
from time import perf_counter
from typing import Final, Protocol

# Another caller's request takes some twenty turns of the event loop, and waits a slice in each.
SLICE_SECONDS: Final = 0.001
_BUSY_TURNS_IN_A_SLICE: Final = 8


class Reader(Protocol):
    served_until: int  # Its place in the line, which only Turns touches.

    def take_turn(self) -> bool:
        """Whether it has left work for the event loop, such as more input to read."""


class Turns:
    """Weighted fair queueing by bytes, so a short message goes ahead of any number of floods."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._line: list[tuple[int, int, int, Reader]] = []  # End, ticket, start and reader.
        self._tickets = count()
        self._served_until = 0
        self._is_scheduled = False

    def request(self, reader: Reader, size: int) -> None:
        start = max(reader.served_until, self._served_until)
        reader.served_until = start + size
        heappush(self._line, (start + size, next(self._tickets), start, reader))
        if not self._is_scheduled:
            self._is_scheduled = True
            self._loop.call_soon(self._serve_for_a_while)

    def _serve_for_a_while(self) -> None:
        line, busy, deadline = self._line, 0, perf_counter() + SLICE_SECONDS
        try:
            while line and busy < _BUSY_TURNS_IN_A_SLICE and perf_counter() < deadline:
                _, _, start, reader = heappop(line)
                self._served_until = max(self._served_until, start)
                busy += reader.take_turn()
        finally:
            self._is_scheduled = bool(line)
            if line:
                self._loop.call_soon(self._serve_for_a_while)
