"""Counting the function calls in each turn of the event loop."""

import asyncio
import sys
from contextlib import contextmanager


@contextmanager
def counting_calls():
    loop, counts = asyncio.get_running_loop(), [0]
    turn = loop._run_once.__code__

    def count(frame, event, argument):
        if event == "call" and frame.f_code is turn:
            counts.append(0)
        counts[-1] += event in ("call", "c_call")

    sys.setprofile(count)
    try:
        yield counts
    finally:
        sys.setprofile(None)
