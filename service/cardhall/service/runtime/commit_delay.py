"""When players' moves should wait a moment, so that more of them share a commit.

A sync costs as much as ten moves. Quick bots answer a commit's updates at slightly different times,
and without the wait the first answers would be committed by themselves while the rest queued.
"""

import asyncio
from collections.abc import Callable, Iterable, Sized
from time import monotonic
from typing import Final

_PERIOD_SECONDS: Final = 0.01
_FEWEST_MATCHES: Final = 8  # With fewer, one slow bot would too often hold up a quick one.
_SHARE_AWAITED: Final = 0.75
_LARGE_GROUP: Final = 32
_STEP_SECONDS: Final = 0.001
_MOST_STEPS: Final = 8


class CommitDelay:
    """Most of the matches that moved in the last 10 ms are expected to move again at once."""

    def __init__(self, seconds: Callable[[], float] = monotonic) -> None:
        self.enough = 0  # Moves for a commit, as is_worthwhile() last worked it out.
        self._seconds = seconds
        self._period_start = seconds()
        self._moved: set[str] = set()  # In this period.
        self._step: asyncio.Future[None] | None = None

    def count(self, match_ids: Iterable[str]) -> None:
        """Count moves that are about to be committed, by their matches."""
        self._moved.update(match_ids)

    def is_worthwhile(self, group_size: int) -> bool:
        now = self._seconds()
        if (elapsed := now - self._period_start) >= _PERIOD_SECONDS:
            is_busy = elapsed < 2 * _PERIOD_SECONDS and len(self._moved) >= _FEWEST_MATCHES
            self.enough = min(int(_SHARE_AWAITED * len(self._moved)), _LARGE_GROUP) * is_busy
            self._period_start = now
            self._moved.clear()
        return group_size < self.enough

    async def wait(self, group: Sized) -> None:
        """Until the group is enough, or a step has added nothing to it."""
        loop = asyncio.get_running_loop()
        for _ in range(_MOST_STEPS):
            size, self._step = len(group), loop.create_future()
            timer = loop.call_later(_STEP_SECONDS, self.end_step)
            await self._step
            timer.cancel()
            if not size < len(group) < self.enough:
                return

    def end_step(self) -> None:
        if self._step is not None and not self._step.done():
            self._step.set_result(None)
