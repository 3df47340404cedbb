"""One thread that does a database's work, and commits whatever has queued up together."""

import asyncio
import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from time import perf_counter
from typing import Any, Final, TypeVar

from cardhall.service.store.errors import Damaged, StoreError

T = TypeVar("T")

_QUICK_COMMIT_SECONDS: Final = 0.001
_COMMITS_AVERAGED: Final = 16
_BRIEF_READS_SECONDS: Final = 0.001  # For all of those in one turn of the event loop.
_STEPS_BETWEEN_CHECKS: Final = 2000  # Of SQLite's virtual machine.


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_CORRUPT")


@dataclass(slots=True)
class _Job:
    work: Callable[..., Any]
    writes: bool
    future: asyncio.Future[Any]
    is_brief: bool = False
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
        self._is_in_use = False  # By the thread, or by a write that waits for it.
        self._closed = False
        self._refusal = ""
        self._commit_seconds = _QUICK_COMMIT_SECONDS  # A moving average.
        self._usual_busy_timeout: int | None = None  # While the loop's writes wait for no lock.
        self._groups: SimpleQueue[list[_Job] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="cardhall-store", daemon=True)
        self._thread.start()

    def read(self, work: Callable[[sqlite3.Connection], T]) -> asyncio.Future[T]:
        """It runs outside any transaction, and sees every write asked for before it."""
        return self._submit(work, writes=False)

    def read_briefly(self, work: Callable[[sqlite3.Connection], T]) -> asyncio.Future[T]:
        """As read(), for what is usually a few rows. The work may be interrupted and run again."""
        return self._submit(work, writes=False, is_brief=True)

    def write(self, work: Callable[[sqlite3.Connection], T]) -> asyncio.Future[T]:
        """Work that raises anything but an sqlite3.Error must do so before it writes."""
        return self._submit(work, writes=True)

    def write_briefly(self, work: Callable[[sqlite3.Connection], T]) -> asyncio.Future[T]:
        """As write(), for little work. It is done on the spot if the disk is idle and quick.

        Waking the thread and being woken by it costs more than such a commit.
        """
        if not self._may_work_on_the_loop():
            return self.write(work)
        job = _Job(work, True, self._loop.create_future())
        try:
            self._wait_for_locks(False)
            self._db.execute("BEGIN IMMEDIATE")
        except sqlite3.Error:  # As when another program is writing, which the thread waits for.
            return self.write(work)
        self._guarded(self._commit, [job])
        self._answer([job], last_of_group=False)
        return job.future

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

    def _may_work_on_the_loop(self) -> bool:
        is_free = not (self._is_in_use or self._refusal)
        return is_free and self._commit_seconds < _QUICK_COMMIT_SECONDS

    def _submit(
        self, work: Callable[..., Any], writes: bool, is_brief: bool = False
    ) -> asyncio.Future[Any]:
        if self._refusal:
            raise StoreError(self._refusal)
        future = self._loop.create_future()
        self._waiting.append(_Job(work, writes, future, is_brief))
        self._is_in_use |= not is_brief
        if not self._busy:
            self._busy = True
            self._loop.call_soon(self._hand_over)  # After the other tasks that are ready now.
        return future

    def _hand_over(self) -> None:
        group, self._waiting = self._waiting, []
        if self._may_work_on_the_loop():
            done = self._read_on_the_loop(group)
            self._answer(group[:done], last_of_group=done == len(group))
            del group[:done]
        if group:
            self._is_in_use = True
            self._groups.put(group)

    def _read_on_the_loop(self, jobs: list[_Job]) -> int:
        """How many it finished. Whatever is slow, locked or failing is left to the thread."""
        done, deadline = 0, perf_counter() + _BRIEF_READS_SECONDS
        with suppress(Exception):
            self._wait_for_locks(False)
            self._db.set_progress_handler(lambda: perf_counter() > deadline, _STEPS_BETWEEN_CHECKS)
            while done < len(jobs) and perf_counter() < deadline:
                jobs[done].result = jobs[done].work(self._db)
                done += 1
        self._db.set_progress_handler(None, 0)
        return done

    def _answer(self, jobs: list[_Job], last_of_group: bool) -> None:
        for job in jobs:
            if job.future.cancelled():
                continue
            if job.error is None:
                job.future.set_result(job.result)
            else:
                job.future.set_exception(job.error)
        if last_of_group:
            self._busy = bool(self._waiting)
            self._is_in_use = not all(job.is_brief for job in self._waiting)
            if self._busy:
                self._loop.call_soon(self._hand_over)

    # In the thread, or in the loop while the thread has nothing

    def _run(self) -> None:
        while (group := self._groups.get()) is not None:
            self._wait_for_locks(True)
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
        if not self._db.in_transaction:
            self._db.execute("BEGIN IMMEDIATE")
        self._perform(jobs)
        began = perf_counter()
        self._db.execute("COMMIT")
        if self._db.total_changes > changes:
            self.healthy = True
            excess = perf_counter() - began - self._commit_seconds
            self._commit_seconds += excess / _COMMITS_AVERAGED

    def _wait_for_locks(self, waits: bool) -> None:
        if waits and self._usual_busy_timeout is not None:
            self._db.execute(f"PRAGMA busy_timeout = {self._usual_busy_timeout}")
            self._usual_busy_timeout = None
        elif not waits and self._usual_busy_timeout is None:
            (self._usual_busy_timeout,) = self._db.execute("PRAGMA busy_timeout").fetchone()
            self._db.execute("PRAGMA busy_timeout = 0")

    def _perform(self, jobs: list[_Job]) -> None:
        for job in jobs:
            try:
                job.result = job.work(self._db)
            except sqlite3.Error:
                raise
            except Exception as error:
                job.error = error
