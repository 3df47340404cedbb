"""Lets unary moves share commits when many matches are sending them.

gRPC admits one call at a time, and about as slowly as a disk syncs, so left alone each would be
committed and published by itself however many were queued behind it.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from time import monotonic
from typing import Final

_CALLS: Final = 32
_MATCHES: Final = 16
_WITHIN_SECONDS: Final = 0.1
_WAIT_SECONDS: Final = 0.003


class Rush:
    """There is a rush while the last 32 calls, for 16 matches or more, came within 100 ms."""

    def __init__(self, seconds: Callable[[], float] = monotonic) -> None:
        self._seconds = seconds
        self._times: deque[float] = deque(maxlen=_CALLS)
        self._match_ids: deque[str] = deque(maxlen=_CALLS)
        self._gate: asyncio.Event | None = None

    def note(self, match_id: str) -> bool:
        """Count a call, and say whether it is part of a rush."""
        self._times.append(now := self._seconds())
        self._match_ids.append(match_id)
        return (
            len(self._times) == _CALLS
            and now - self._times[0] < _WITHIN_SECONDS
            and len(set(self._match_ids)) >= _MATCHES
        )

    async def gather(self) -> None:
        """Go on together with the calls of the next moment."""
        if self._gate is None:
            self._gate = asyncio.Event()
            asyncio.get_running_loop().call_later(_WAIT_SECONDS, self._open, self._gate)
        await self._gate.wait()

    def _open(self, gate: asyncio.Event) -> None:
        self._gate = None
        gate.set()
