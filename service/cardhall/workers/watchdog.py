"""Interrupts a plug-in game's code that does not return, which would stall every other match.

A thread raises the exception, since a signal reaches only the main thread and an embedded server
runs in another. It counts CPU time and its own ticks, so a busy or suspended machine costs a game
nothing.
"""

import ctypes
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from threading import Lock, Thread, get_ident
from traceback import walk_stack
from types import FrameType
from typing import Any, Final, NoReturn, Protocol

MOST_CPU_SECONDS: Final = 0.3
MOST_WAITING_SECONDS: Final = 5  # For a call that sleeps, and so uses no CPU.
TICK_SECONDS: Final = 0.05


class TookTooLong(BaseException):
    """It is no Exception, so that a game's `except Exception` lets it through."""

    def __init__(self) -> None:
        # A bare `except` catches even this, so the game's next line is made to raise it again.
        if block := _interrupted.get(get_ident()):
            for frame in stack_of(block.thread):
                if _package_of(frame) == block.package:
                    frame.f_trace = _raise_again
                    sys.settrace(lambda *_: None)

    def __str__(self) -> str:
        return f"one call into it took over {MOST_CPU_SECONDS} seconds"


class Block(Protocol):
    thread: int
    cpu_clock: int | None
    package: str  # The game's.
    callers: set[FrameType] | None  # If set, each call from these frames is timed by itself.


@dataclass
class _Stopwatch:
    frame: FrameType | None
    cpu_at_tick: float
    ticks: int = 0
    spent: float = 0


# Whichever thread takes a block out of here decides how it ends.
running: Final[dict[Block, bool]] = {}
_stopwatches: Final[dict[Block, _Stopwatch]] = {}
_interrupted: Final[dict[int, Block]] = {}  # By thread.
_interrupting: Final = Lock()


@cache
def start_in(process: int) -> None:
    Thread(target=_watch, name="watchdog", daemon=True).start()


def end_interrupted(block: Block) -> NoReturn:
    """For a block that the watchdog has taken out of `running`."""
    try:
        # An exception that is still on its way arrives here. Calling it off instead would leave
        # CPython looking for it between instructions for ever.
        with _interrupting:
            time.sleep(0)
    finally:
        _interrupted.pop(block.thread, None)
        sys.settrace(None)
    raise TookTooLong


def _watch() -> None:
    while True:
        time.sleep(TICK_SECONDS)
        tick()


def tick() -> None:
    """Count what other threads have spent since the tick before."""
    blocks = running.copy()
    for block in _stopwatches.keys() - blocks:
        del _stopwatches[block]
    for block in blocks:
        with suppress(OSError), _interrupting:  # Its thread may just have ended.
            if _is_overdue(block) and running.pop(block, False):
                _interrupted[block.thread] = block
                thread, error = ctypes.c_ulong(block.thread), ctypes.py_object(TookTooLong)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)


def _is_overdue(block: Block) -> bool:
    cpu, watch = cpu_seconds(block), _stopwatches.get(block)
    frame = block.callers and _outermost_game_frame(block.thread, block.callers)
    if watch is None or (block.callers and (frame is None or frame is not watch.frame)):
        _stopwatches[block] = _Stopwatch(frame or None, cpu)
        return False
    # A long garbage collection is not the game's doing, and no tick can come during one.
    watch.spent += min(cpu - watch.cpu_at_tick, TICK_SECONDS)
    watch.cpu_at_tick, watch.ticks = cpu, watch.ticks + 1
    return watch.spent > MOST_CPU_SECONDS or watch.ticks * TICK_SECONDS > MOST_WAITING_SECONDS


def cpu_seconds(block: Block) -> float:
    """Of the block's thread, or of the whole process where threads have no clocks."""
    return time.process_time() if block.cpu_clock is None else time.clock_gettime(block.cpu_clock)


def _outermost_game_frame(thread: int, callers: set[FrameType]) -> FrameType | None:
    """Looking at the stack costs the search nothing, unlike a timer around each of its moves."""
    for frame in reversed(stack_of(thread)):
        if _package_of(frame) != "cardhall" and frame not in callers:
            return frame
    return None


def stack_of(thread: int) -> list[FrameType]:
    """Innermost first. Empty if the thread has ended."""
    frame = sys._current_frames().get(thread)
    return [] if frame is None else [each for each, _ in walk_stack(frame)]


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", "")).partition(".")[0]


def _raise_again(*_: Any) -> NoReturn:
    raise TookTooLong
