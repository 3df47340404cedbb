"""The HTTP port's open connections: how many there may be, and closing the silent ones."""

import asyncio
from collections import OrderedDict
from typing import Final, Protocol

_SWEPT_AT_A_TIME: Final = 200
_CONSIDERED_FOR_CLOSING: Final = 1000


class Connection(Protocol):
    def is_idle(self) -> bool:
        """Whether closing it would interrupt nothing."""

    def sweep(self) -> None:
        """Called once a second."""

    def shutdown(self) -> None:
        """Close it once what is under way has been answered."""

    def abort(self) -> None: ...


class Connections:
    def __init__(self, most: int) -> None:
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
                connection.sweep()
            if not index % _SWEPT_AT_A_TIME:
                await asyncio.sleep(0)
