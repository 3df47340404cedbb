"""Settings for the whole of a server's process, which is why no Server makes them."""

import asyncio
import ctypes
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic, process_time
from typing import Final

_LOOK_SECONDS: Final = 0.1
_BUSY_SHARE: Final = 0.45  # Of one core.
_M_ARENA_MAX: Final = -8


def share_one_heap() -> None:
    """Call it before any thread starts.

    glibc gives threads heaps of their own, so each of gRPC's could grow to the bound on requests.
    """
    if sys.platform == "linux":
        with suppress(AttributeError):  # musl has one heap, and no such function.
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


@contextmanager
def tuned_process() -> Iterator[None]:
    """Enter it in the event loop, once the server has started."""
    # The store's thread needs the interpreter back after each statement, and by default a busy
    # event loop would keep it waiting 5 ms each time. The wait also starts again at each turn of
    # the loop, so a run of turns that are shorter than this can keep it waiting throughout.
    sys.setswitchinterval(0.00005)
    # Nearly all garbage is freed by its count, so frequent collections only walk live matches.
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)
    task = asyncio.create_task(_batch_while_busy())
    try:
        yield
    finally:
        task.cancel()


async def _batch_while_busy() -> None:
    """gRPC hands each message through two threads, which interrupt each other as they wake.

    Under SCHED_BATCH they take turns instead, many messages at a time, which saves a third of a
    move's CPU with a stream for each seat. But then they also wait behind other programs, so a
    server with time to spare is quicker without it.
    """
    if sys.platform != "linux" or os.sched_getscheduler(0) != os.SCHED_OTHER:
        return
    was_busy = False
    while True:
        began, used = monotonic(), process_time()
        await asyncio.sleep(_LOOK_SECONDS)
        busy = process_time() - used > _BUSY_SHARE * (monotonic() - began)
        if busy != was_busy:
            _schedule_threads(os.SCHED_BATCH if busy else os.SCHED_OTHER)
        was_busy = busy


def _schedule_threads(policy: int) -> None:
    with suppress(OSError):  # A sandbox may hide /proc, or refuse.
        for thread in Path("/proc/self/task").iterdir():
            with suppress(ProcessLookupError):
                os.sched_setscheduler(int(thread.name), policy, os.sched_param(0))
