"""Work that outlives the call that asked for it."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from cardhall.match.refusals import Refusal
from cardhall.service.logger import Logger

T = TypeVar("T")


class Tasks:
    """Tasks that no caller can cancel, and that a stopping server waits for."""

    def __init__(self, log: Logger, on_refusal: Callable[[Refusal], None]) -> None:
        self._log = log
        self._on_refusal = on_refusal
        self._running: set[asyncio.Task[Any]] = set()

    @property
    def idle(self) -> bool:
        return not self._running

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    async def finish(self, work: Coroutine[Any, Any, T]) -> T:
        """Await work that goes on even if the awaiting call is cancelled."""
        if asyncio.current_task() in self._running:
            return await work
        return await asyncio.shield(self.spawn(work))

    async def settle(self) -> None:
        while self._running:
            await asyncio.wait(self._running)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        error = None if task.cancelled() else task.exception()
        if isinstance(error, Refusal):
            self._on_refusal(error)
        elif error is not None:
            self._log.error("background work failed", exc_info=error)
