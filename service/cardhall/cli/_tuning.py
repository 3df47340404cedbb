"""Settings for the whole of a server's process, which is why no Server makes them."""

import gc
import os
import sys
from contextlib import suppress


def tune_process() -> None:
    """Call it before any thread starts."""
    # The store's thread needs the interpreter back after each statement, and by default a busy
    # event loop would keep it waiting 5 ms each time.
    sys.setswitchinterval(0.0005)
    # Nearly all garbage is freed by its count, so frequent collections only walk live matches.
    gc.set_threshold(50_000, 10, 10)
    # gRPC hands each message through two threads. If a thread that wakes does not interrupt the
    # one that woke it, each takes several messages at a time.
    if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
