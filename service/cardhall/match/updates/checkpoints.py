"""Finding a match's position at any move, without replaying it from the start each time."""

import asyncio
from bisect import bisect_left
from collections.abc import Callable
from typing import Final

from cardhall import v1
from cardhall.match.position import Position
from cardhall.match.replay.paced import replayed
from cardhall.match.updates.at_move import PositionAtMove

_ENTRIES_BETWEEN_CHECKPOINTS: Final = 32


class Checkpoints:
    """Keeps every 32nd position that it passes, and replays from the nearest of those.

    `entry_numbered` gives the match's entries. More may be added between calls.
    """

    def __init__(self, header: v1.LogHeader, entry_numbered: Callable[[int], v1.LogEntry]) -> None:
        self.opening = Position.opening(header)
        self._entry_numbered = entry_numbered
        self._kept = [self.opening]
        self._extending = asyncio.Lock()

    async def at_move(self, move_number: int, last_entry: int) -> PositionAtMove:
        if self._kept[-1].move_number >= move_number:
            return await self._replay_to(move_number, last_entry)
        async with self._extending:  # Calls that come together replay the new stretch only once.
            return await self._replay_to(move_number, last_entry)

    async def _replay_to(self, move_number: int, last_entry: int) -> PositionAtMove:
        kept = self._kept
        # The move's own entry is replayed too, since its events are part of the answer.
        earlier = bisect_left(kept, move_number, key=lambda each: each.move_number)
        start = kept[max(0, min(earlier - 1, last_entry // _ENTRIES_BETWEEN_CHECKPOINTS))]
        found = PositionAtMove(start, move_number)
        entries = map(self._entry_numbered, range(start.number + 1, last_entry + 1))
        async for position in replayed(start, entries):
            if position.number == len(kept) * _ENTRIES_BETWEEN_CHECKPOINTS:
                kept.append(position)
            if not found.wants(position):
                break
        return found
