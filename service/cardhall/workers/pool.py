"""Processes for work that is too heavy for the event loop."""

import asyncio
import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import AbstractContextManager, suppress
from typing import TypeVar

from cardhall.engine.registry import loaded_sources
from cardhall.workers.fair_slots import FairSlots
from cardhall.workers.jobs import start_worker, usable_cores

T = TypeVar("T")


class WorkerPool:
    """Workers start on first use, and are shared fairly between callers."""

    def __init__(self, cores: int | None = None) -> None:
        cores = cores or usable_cores()
        self._slots = FairSlots(cores, spare=cores + 1)
        self._workers: set[_Worker] = set()
        self._idle: list[_Worker] = []

    async def run(
        self, function: Callable[..., T], *arguments: object, caller: str = "", kind: str = ""
    ) -> T:
        """Wait for the caller's turn, and run the function. Cancelling this stops the function.

        `kind` keeps a caller's short work, such as a bot's move, from queueing behind its long
        work. Raises BrokenExecutor if the worker dies.
        """
        with await self.reserve(caller, kind):
            return await self.run_reserved(function, *arguments)

    async def reserve(self, caller: str, kind: str) -> AbstractContextManager[None]:
        """The first half of run(), for work that may not be needed when its turn comes."""
        return await self._slots.take(caller, kind)

    async def run_reserved(self, function: Callable[..., T], *arguments: object) -> T:
        worker = self._idle.pop() if self._idle else _Worker()
        self._workers.add(worker)
        try:
            return await worker.run(function, *arguments)
        except (asyncio.CancelledError, BrokenExecutor):
            self._workers.discard(worker)
            worker.terminate()
            raise
        finally:
            if worker in self._workers:
                self._idle.append(worker)

    async def close(self) -> None:
        """Work that is still running fails with BrokenExecutor."""
        workers, idle = self._workers, self._idle
        self._workers, self._idle = set(), []
        for worker in workers.difference(idle):
            worker.terminate()
        await asyncio.gather(*(worker.exit() for worker in idle))


class _Worker:
    """An executor of one process, since stopping a process breaks every other in its executor."""

    def __init__(self) -> None:
        # Forking a process that has gRPC threads is not safe.
        spawn = multiprocessing.get_context("spawn")
        self._executor = ProcessPoolExecutor(1, spawn, start_worker, (loaded_sources(),))
        self._process_id = self._executor.submit(os.getpid)

    async def run(self, function: Callable[..., T], *arguments: object) -> T:
        await asyncio.shield(asyncio.wrap_future(self._process_id))
        return await asyncio.wrap_future(self._executor.submit(function, *arguments))

    def terminate(self) -> None:
        if self._process_id.done():  # Otherwise it has been given no work yet.
            with suppress(BrokenExecutor, ProcessLookupError):
                os.kill(self._process_id.result(), signal.SIGTERM)
        self._executor.shutdown(wait=False)

    async def exit(self) -> None:
        await asyncio.to_thread(self._executor.shutdown)
