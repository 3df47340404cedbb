"""When players' moves should wait a moment, so that more of them share a commit.

gRPC hands over one message at a time, about as slowly as a disk syncs. Without the wait, each move
would be committed and published by itself, however many were queued behind it, at 1.2 to 1.3 times
the CPU. Moves that share a request share a commit already, so they do not wait.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sized
from time import monotonic
from typing import Final

_STEP_SECONDS: Final = 0.003
_MOST_STEPS: Final = 5
_FEWEST_ARRIVALS_IN_A_STEP: Final = 3
_LARGE_GROUP: Final = 32

_MOVES: Final = 64
# Each match has one move under way, so fewer would all be waiting long before a step was over.
_MATCHES: Final = 32
_WITHIN_SECONDS: Final = 0.2


class CommitDelay:
    """Moves wait only while the last 64, of 32 matches or more, came within 200 ms."""

    def __init__(self, seconds: Callable[[], float] = monotonic) -> None:
        self._seconds = seconds
        self._times: deque[float] = deque(maxlen=_MOVES)
        self._match_ids: deque[str] = deque(maxlen=_MOVES)

    def count(self, match_ids: list[str]) -> None:
        """Count moves that are about to be committed, by their matches."""
        self._times.extend([self._seconds()] * len(match_ids))
        self._match_ids.extend(match_ids)

    def waits(self, group: Sized) -> Iterator[float]:
        """The seconds of each wait. Another follows while the group is small and grows quickly."""
        if not self._is_busy():
            return
        for _ in range(_MOST_STEPS):
            if (size := len(group)) >= _LARGE_GROUP:
                return
            yield _STEP_SECONDS
            if len(group) - size < _FEWEST_ARRIVALS_IN_A_STEP:
                return

    def _is_busy(self) -> bool:
        return (
            len(self._times) == _MOVES
            and self._seconds() - self._times[0] < _WITHIN_SECONDS
            and len(set(self._match_ids)) >= _MATCHES
        )
