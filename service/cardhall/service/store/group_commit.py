"""One thread that does all of a database's work, and commits whatever has queued up together."""

import asyncio
import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, TypeVar

from cardhall.service.store.interface import StoreError

T = TypeVar("T")


@dataclass(slots=True)
class _Job:
    work: Callable[[sqlite3.Connection], Any]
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
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="cardhall-store", daemon=True)
        self._thread.start()

    async def read(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """It runs outside any transaction, and sees every write asked for before it."""
        return await self._submit(work, writes=False)

    async def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Work that raises anything but an sqlite3.Error must do so before it writes."""
        return await self._submit(work, writes=True)

    async def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._jobs.put(None)
            await asyncio.to_thread(self._thread.join)

    def _submit(self, work: Callable[[sqlite3.Connection], T], writes: bool) -> asyncio.Future[T]:
        if self._closed:
            raise StoreError("the store is closed")
        future = self._loop.create_future()
        self._jobs.put(_Job(work, writes, future))
        return future

    def _run(self) -> None:
        while True:
            waiting = [self._jobs.get()]
            waiting += [self._jobs.get() for _ in range(self._jobs.qsize())]
            if writes := [job for job in waiting if job and job.writes]:
                self._perform(writes, in_transaction=True)
            for job in waiting:
                if job is None:
                    self._db.close()
                    return
                if not job.writes:
                    self._perform([job], in_transaction=False)

    def _perform(self, jobs: list[_Job], in_transaction: bool) -> None:
        db = self._db
        changes = db.total_changes
        try:
            if in_transaction:
                db.execute("BEGIN IMMEDIATE")
            for job in jobs:
                try:
                    job.result = job.work(db)
                except sqlite3.Error:
                    raise
                except Exception as error:
                    job.error = error
            if in_transaction:
                db.execute("COMMIT")
            if db.total_changes > changes:
                self.healthy = True
        except sqlite3.Error as error:
            self.healthy = False
            with suppress(sqlite3.Error):
                db.rollback()
            for job in jobs:
                job.error = StoreError(str(error))
        self._loop.call_soon_threadsafe(_answer, jobs)


def _answer(jobs: list[_Job]) -> None:
    for job in jobs:
        if job.future.cancelled():
            continue
        if job.error is None:
            job.future.set_result(job.result)
        else:
            job.future.set_exception(job.error)
