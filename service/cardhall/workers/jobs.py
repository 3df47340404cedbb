"""Spreading the work on many logs over several cores, with the results in order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Final, Self, TypeVar

from cardhall.engine import game_ids
from cardhall.engine.registry import Source, inherit_sources, loaded_sources

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_BEFORE_WORKERS: Final = 0.5  # About what starting one takes.
_SECONDS_IN_A_BATCH: Final = 0.05


def usable_cores() -> int:
    """Those that this process may run on, which taskset or a container can make fewer."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1  # noqa: TID251


class Jobs:
    """Worker processes, which start only once there has been enough work to pay for them.

    with Jobs(4) as jobs:
        lengths = list(jobs.map(len, ["a", "bc"], seconds_for=lambda item: 1e-6))
    """

    def __init__(self, count: int | None = None) -> None:
        """Without a count, one for each core. With 1, all the work stays in this process."""
        self._count = count or usable_cores()
        self._seconds_here = 0.0
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)

    def map(
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item],
        seconds_for: Callable[[Item], float],
    ) -> Generator[Result, None, None]:
        """Reads only a few batches ahead. `seconds_for` is a rough guess at an item's cost."""
        items = iter(items)
        while self._count == 1 or self._seconds_here < _SECONDS_BEFORE_WORKERS:
            try:
                item = next(items)
            except StopIteration:
                return
            self._seconds_here += seconds_for(item)
            yield function(item)
        if self._pool is None:
            spawn = multiprocessing.get_context("spawn")  # Forking is not safe beside gRPC.
            self._pool = ProcessPoolExecutor(self._count, spawn, _start_job, (loaded_sources(),))
        pending: deque[Future[list[Result]]] = deque()
        for batch in _batches(items, seconds_for):
            pending.append(self._pool.submit(_map_batch, function, batch))
            if len(pending) > 2 * self._count:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


def _batches(items: Iterable[Item], seconds_for: Callable[[Item], float]) -> Iterator[list[Item]]:
    batch, seconds = [], 0.0
    for item in items:
        batch.append(item)
        seconds += seconds_for(item)
        if seconds >= _SECONDS_IN_A_BATCH:
            yield batch
            batch, seconds = [], 0.0
    if batch:
        yield batch


def _map_batch(function: Callable[[Item], Result], batch: list[Item]) -> list[Result]:
    return [function(item) for item in batch]


def _start_job(sources: list[Source]) -> None:
    start_worker(sources)
    game_ids()  # This loads any games from files, whose views cannot be unpickled before.


def start_worker(sources: list[Source]) -> None:
    """Have the parent's games, leave Ctrl-C to it, and die with it even if it is killed."""
    inherit_sources(sources)
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait_and_exit() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=wait_and_exit, daemon=True).start()
