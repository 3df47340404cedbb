"""One thread that does all of a database's work, and commits whatever has queued up together."""

import asyncio
import sqlite3
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from queue import SimpleQueue
from typing import Any, TypeVar

from cardhall.service.store.interface import StoreError

T = TypeVar("T")
R = TypeVar("R")


@dataclass(slots=True)
class _Job:
    work: Callable[..., Any]
    writes: bool
    items: Sequence[Any] | None  # If given, neighbouring jobs with the same work go as one.
    future: asyncio.Future[Any]
    result: Any = None
    error: Exception | None = None


class GroupCommitter:
    """No timer gathers a group: it is the writes that arrived during the commit before."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.healthy = True
        self._db = db
        self._loop = asyncio.get_running_loop()
        self._waiting: list[_Job] = []
        self._busy = False  # The thread has a group, or is about to be handed one.
        self._closed = False
        self._groups: SimpleQueue[list[_Job] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="cardhall-store", daemon=True)
        self._thread.start()

    def read(self, work: Callable[[sqlite3.Connection], T]) -> asyncio.Future[T]:
        """It runs outside any transaction, and sees every write asked for before it."""
        return self._submit(work, writes=False)

    def write(self, work: Callable[[sqlite3.Connection], T]) -> asyncio.Future[T]:
        """Work that raises anything but an sqlite3.Error must do so before it writes."""
        return self._submit(work, writes=True)

    def write_items(
        self, work: Callable[[sqlite3.Connection, list[T]], Sequence[R]], items: Sequence[T]
    ) -> asyncio.Future[Sequence[R]]:
        """The work is given many callers' items at once, and returns a result for each."""
        return self._submit(work, writes=True, items=items)

    async def close(self) -> None:
        if not self._closed:
            last, self._closed = self.read(lambda db: db.close()), True
            await last
            self._groups.put(None)
            self._thread.join()

    def _submit(
        self, work: Callable[..., Any], writes: bool, items: Sequence[Any] | None = None
    ) -> asyncio.Future[Any]:
        if self._closed:
            raise StoreError("the store is closed")
        future = self._loop.create_future()
        self._waiting.append(_Job(work, writes, items, future))
        if not self._busy:
            self._busy = True
            self._loop.call_soon(self._hand_over)  # After the other tasks that are ready now.
        return future

    def _hand_over(self) -> None:
        group, self._waiting = self._waiting, []
        self._busy = bool(group)
        if group:
            self._groups.put(group)

    def _answer(self, jobs: list[_Job], last_of_group: bool) -> None:
        for job in jobs:
            if job.future.cancelled():
                continue
            if job.error is None:
                job.future.set_result(job.result)
            else:
                job.future.set_exception(job.error)
        if last_of_group:
            self._loop.call_soon(self._hand_over)

    # In the thread

    def _run(self) -> None:
        while (group := self._groups.get()) is not None:
            reads = [job for job in group if not job.writes]
            if writes := [job for job in group if job.writes]:
                self._guarded(self._commit, writes)
                self._loop.call_soon_threadsafe(self._answer, writes, not reads)
            if reads:
                for job in reads:
                    self._guarded(self._perform, [job])
                self._loop.call_soon_threadsafe(self._answer, reads, True)

    def _guarded(self, do: Callable[[list[_Job]], None], jobs: list[_Job]) -> None:
        try:
            do(jobs)
        except sqlite3.Error as error:
            self.healthy = False
            with suppress(sqlite3.Error):
                self._db.rollback()
            for job in jobs:
                job.error = StoreError(str(error))

    def _commit(self, jobs: list[_Job]) -> None:
        changes = self._db.total_changes
        self._db.execute("BEGIN IMMEDIATE")
        for _, alike in groupby(jobs, lambda job: id(job) if job.items is None else job.work):
            self._perform(list(alike))
        self._db.execute("COMMIT")
        self.healthy |= self._db.total_changes > changes

    def _perform(self, jobs: list[_Job]) -> None:
        """One job, or several with the same work and items of their own."""
        first = jobs[0]
        try:
            if first.items is None:
                first.result = first.work(self._db)
                return
            results = first.work(self._db, [item for job in jobs for item in job.items or ()])
            end = 0
            for job in jobs:
                start, end = end, end + len(job.items or ())
                job.result = results[start:end]
        except sqlite3.Error:
            raise
        except Exception as error:
            for job in jobs:
                job.error = error
