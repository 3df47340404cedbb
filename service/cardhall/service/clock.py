"""The server's clock, in milliseconds since 1970. Tests supply their own."""

import asyncio
import time
from collections.abc import Callable
from typing import Final, Protocol

from cardhall.match.milliseconds import SECOND

_SLOWDOWN: Final = 20  # A clock that is ahead loses one part in this many until it is right.


class Timer(Protocol):
    def cancel(self) -> None: ...


class Clock(Protocol):
    def now(self) -> int: ...

    def call_at(self, moment: int, callback: Callable[[], object]) -> Timer: ...


class SystemClock:
    """The wall clock, except that it never goes back, which would stop every match's clock.

    After the wall clock has been set back, this one runs slow until the two agree again.
    """

    def __init__(self) -> None:
        self._known = 0  # A time that has been reached, and the monotonic clock's reading then.
        self._known_at = monotonic_millis()

    def now(self) -> int:
        monotonic = monotonic_millis()
        elapsed = monotonic - self._known_at
        earliest, reference = self._known + elapsed - elapsed // _SLOWDOWN, self.reference()
        if reference < earliest:
            return earliest
        self._known, self._known_at = reference, monotonic
        return reference

    def reference(self) -> int:
        """The time that this clock follows."""
        return time.time_ns() // 1_000_000

    def continue_from(self, moment: int) -> None:
        """Never give an earlier time than this, which an earlier run of the server gave."""
        self._known, self._known_at = max(moment, self.now()), monotonic_millis()

    def call_at(self, moment: int, callback: Callable[[], object]) -> Timer:
        return asyncio.get_running_loop().call_later(max(0, moment - self.now()) / SECOND, callback)


def monotonic_millis() -> int:
    return time.monotonic_ns() // 1_000_000
