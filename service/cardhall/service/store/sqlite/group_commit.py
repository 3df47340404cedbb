"""One thread that does all of a database's work, and commits whatever has queued up together."""

import asyncio
import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, TypeVar

from cardhall.service.store.errors import Damaged, StoreError

T = TypeVar("T")


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_CORRUPT")


@dataclass(slots=True)
class _Job:
    work: Callable[..., Any]
    writes: bool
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
        self._refusal = ""
        self._groups: SimpleQueue[list[_Job] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="cardhall-store", daemon=True)
        self._thread.start()

    def read(self, work: Callable[[sqlite3.Connection], T]) -> asyncio.Future[T]:
        """It runs outside any transaction, and sees every write asked for before it."""
        return self._submit(work, writes=False)

    def write(self, work: Callable[[sqlite3.Connection], T]) -> asyncio.Future[T]:
        """Work that raises anything but an sqlite3.Error must do so before it writes."""
        return self._submit(work, writes=True)

    def refuse_all(self, why: str) -> None:
        self.healthy, self._refusal = False, why

    async def close(self) -> None:
        if not self._closed:
            self._closed, self._refusal = True, ""
            last = self.read(lambda db: db.close())
            self._refusal = "the store is closed"
            await last
            self._groups.put(None)
            self._thread.join()

    def _submit(self, work: Callable[..., Any], writes: bool) -> asyncio.Future[Any]:
        if self._refusal:
            raise StoreError(self._refusal)
        future = self._loop.create_future()
        self._waiting.append(_Job(work, writes, future))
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
            with suppress(sqlite3.Error):
                self._db.rollback()
            if not is_damage(error):
                self.healthy = False
                for job in jobs:
                    job.error = StoreError(str(error))
            elif len(jobs) == 1:
                jobs[0].error = Damaged(str(error))
            else:
                for job in jobs:  # Alone, so that only those that touch the damage fail.
                    job.error = None
                    self._guarded(do, [job])

    def _commit(self, jobs: list[_Job]) -> None:
        changes = self._db.total_changes
        self._db.execute("BEGIN IMMEDIATE")
        self._perform(jobs)
        self._db.execute("COMMIT")
        self.healthy |= self._db.total_changes > changes

    def _perform(self, jobs: list[_Job]) -> None:
        for job in jobs:
            try:
                job.result = job.work(self._db)
            except sqlite3.Error:
                raise
            except Exception as error:
                job.error = error
