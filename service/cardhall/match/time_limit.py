"""Interrupts a plug-in game's code that does not return, which would stall every other match.

A thread raises the exception, since a signal reaches only the main thread and an embedded server
runs in another. It counts its own ticks and not the clock, so a suspended process loses nothing.
"""

import ctypes
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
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


@dataclass(eq=False)
class _Call:
    thread: int
    callers: set[FrameType]  # Empty unless each call into the game is timed by itself.
    timed_frame: FrameType | None = None
    ticks: int = 0
    interrupted: bool = False


# Whichever thread takes a call out of here decides how it ends.
_running: dict[_Call, bool] = {}


@contextmanager
def time_limit(each_call: bool = False) -> Iterator[None]:
    """Raises TookTooLong. Code that is blocked outside Python gets it only when it returns.

    With `each_call`, the block may take any time, so long as each call into the game returns.
    """
    _start_watchdog(os.getpid())
    call = _Call(get_ident(), set(_stack_of(get_ident())) if each_call else set())
    _running[call] = True
    try:
        yield
    finally:
        if not _running.pop(call, False):
            while not call.interrupted:  # The exception is on its way, and must arrive in here.
                time.sleep(0)
            raise TookTooLong


@cache
def _start_watchdog(process: int) -> None:
    Thread(target=_watch, name="time limit", daemon=True).start()


def _watch() -> None:
    while True:
        time.sleep(1 / _TICKS_A_SECOND)
        tick()


def tick() -> None:
    """Count half a second against the code that other threads are running."""
    for call in _running.copy():
        if call.callers:
            frame = _outermost_game_frame(call)
            if frame is None or frame is not call.timed_frame:
                call.timed_frame, call.ticks = frame, 0
        call.ticks += 1
        if call.ticks > MOST_SECONDS * _TICKS_A_SECOND and _running.pop(call, False):
            thread, error = ctypes.c_ulong(call.thread), ctypes.py_object(TookTooLong)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)
            call.interrupted = True


def _outermost_game_frame(call: _Call) -> FrameType | None:
    """Looking at the stack costs the search nothing, unlike a timer around each of its moves."""
    for frame in reversed(_stack_of(call.thread)):
        is_ours = frame.f_globals.get("__name__", "").startswith("cardhall.")
        if not is_ours and frame not in call.callers:
            return frame
    return None


def _stack_of(thread: int) -> list[FrameType]:
    """Innermost first. Empty if the thread has ended."""
    frame = sys._current_frames().get(thread)
    return [] if frame is None else [each for each, _ in walk_stack(frame)]
