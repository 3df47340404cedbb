"""Timing several pieces of work in turns, by CPU time, so that all meet the same machine."""

from collections.abc import Callable
from time import thread_time
from typing import Final

SLICES: Final = 10
SLICE_SECONDS: Final = 0.03

Work = Callable[[], tuple[int, float]]  # Does a little, and says how much and in how many seconds.


def rates(*sides: Work) -> list[float]:
    done, spent = [0] * len(sides), [0.0] * len(sides)
    for work in sides:
        work()
    for turn in range(1, SLICES + 1):
        for side, work in enumerate(sides):
            while spent[side] < turn * SLICE_SECONDS:
                things, seconds = work()
                done[side] += things
                spent[side] += seconds
    return [things / seconds for things, seconds in zip(done, spent, strict=True)]


def timed(do: Callable[[], int], times: int = 10) -> Work:
    def work() -> tuple[int, float]:
        start = thread_time()
        return sum([do() for _ in range(times)]), thread_time() - start

    return work
