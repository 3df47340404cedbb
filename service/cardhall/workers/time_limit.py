"""Interrupts a plug-in game's code that does not return, which would stall every other match.

A thread raises the exception, since a signal reaches only the main thread and an embedded server
runs in another. It counts its own ticks and not the clock, so a suspended process loses nothing.
"""

import ctypes
import os
import sys
import time
from threading import Thread, get_ident
from traceback import walk_stack
from types import FrameType
from typing import Final

from cardhall.engine import BadGame

MOST_SECONDS: Final = 5
_TICKS_A_SECOND: Final = 2


class TookTooLong(BadGame):
    def __str__(self) -> str:
        return f"its code did not return within {MOST_SECONDS} seconds"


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

    def __init__(self, each_call: bool = False) -> None:
        self.thread = get_ident()
        self.callers = set(_stack_of(self.thread)) if each_call else None
        self.timed_frame: FrameType | None = None
        self.ticks = 0
        self.interrupted = False

    def __enter__(self) -> None:
        _start_watchdog(os.getpid())
        _running[self] = True

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if not _running.pop(self, False):
            while not self.interrupted:
                time.sleep(0)
            # If the watchdog's exception has not arrived yet, it must not arrive in other code.
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self.thread), None)
            raise TookTooLong


# Whichever thread takes a limit out of here decides how it ends.
_running: Final[dict[TimeLimit, bool]] = {}
_watched_processes: Final[set[int]] = set()


def _start_watchdog(process: int) -> None:
    if process not in _watched_processes:
        _watched_processes.add(process)
        Thread(target=_watch, name="time limit", daemon=True).start()


def _watch() -> None:
    while True:
        time.sleep(1 / _TICKS_A_SECOND)
        tick()


def tick() -> None:
    """Count half a second against the code that other threads are running."""
    for call in _running.copy():
        if call.callers:
            frame = _outermost_game_frame(call.thread, call.callers)
            if frame is None or frame is not call.timed_frame:
                call.timed_frame, call.ticks = frame, 0
        call.ticks += 1
        if call.ticks > MOST_SECONDS * _TICKS_A_SECOND and _running.pop(call, False):
            thread, error = ctypes.c_ulong(call.thread), ctypes.py_object(TookTooLong)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)
            call.interrupted = True


def _outermost_game_frame(thread: int, callers: set[FrameType]) -> FrameType | None:
    """Looking at the stack costs the search nothing, unlike a timer around each of its moves."""
    for frame in reversed(_stack_of(thread)):
        is_ours = frame.f_globals.get("__name__", "").startswith("cardhall.")
        if not is_ours and frame not in callers:
            return frame
    return None


def _stack_of(thread: int) -> list[FrameType]:
    """Innermost first. Empty if the thread has ended."""
    frame = sys._current_frames().get(thread)
    return [] if frame is None else [each for each, _ in walk_stack(frame)]
