"""What goes around a call into a game. watchdog.py enforces it."""

import os
import time
from threading import get_ident
from types import FrameType
from typing import Any, Final

from cardhall.workers import watchdog

_CLOCK_OF: Final[Any] = getattr(time, "pthread_getcpuclockid", None)


class NoLimit:
    """Stands where a TimeLimit would, around code that is trusted to return."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        pass


class TimeLimit(NoLimit):
    """Raises TookTooLong. Code that is blocked outside Python gets it only when it returns.

    With `each_call`, the block may take any time, so long as each call into the game returns.
    """

    def __init__(self, package: str = "", each_call: bool = False) -> None:
        self.package = package
        self.thread = get_ident()
        self.cpu_clock: int | None = _CLOCK_OF and _CLOCK_OF(self.thread)
        self.callers: set[FrameType] | None = None
        if each_call:
            self.callers = set(watchdog.stack_of(self.thread))

    def __enter__(self) -> None:
        watchdog.start_in(os.getpid())
        watchdog.running[self] = True

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if not watchdog.running.pop(self, False):
            watchdog.end_interrupted(self)
