"""Replaying on an event loop. It is apart from loop.py, since mypyc has no async generators."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from typing import Final

from cardhall import v1
from cardhall.match.position import Position
from cardhall.match.replay.loop import replay

_ENTRIES_BETWEEN_YIELDS: Final = 50


async def replayed(start: Position, entries: Iterable[v1.LogEntry]) -> AsyncIterator[Position]:
    """As replay(), but a long log does not hold up the event loop."""
    for position in replay(start, entries):
        yield position
        if position.number % _ENTRIES_BETWEEN_YIELDS == 0:
            await asyncio.sleep(0)
