"""A server's pool of connections to PostgreSQL."""

import asyncio
import secrets
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Final

import asyncpg

from cardhall.service.store.errors import Damaged, StoreError
from cardhall.service.store.postgres.connecting import FAILURES, Connection, Connector, cause_of

TIMEOUT_SECONDS: Final = 15
POOL_SIZE: Final = 6

_HINTS_IN_A_PAYLOAD: Final = 400  # A payload holds 8,000 bytes.


class Database:
    """Runs statements, each a transaction of its own.

    A statement keeps its connection until PostgreSQL answers, even after its caller has given up.
    Hanging up would leave a process there that still waits, for a lock or a standby, and
    cancelling would make a commit visible that the standby does not have.
    """

    def __init__(self, connector: Connector) -> None:
        self.connector = connector
        self.healthy = True
        self.server = secrets.token_hex(8)  # How this server knows its own hints and claims.
        self._idle: list[Connection] = []
        self._running: set[asyncio.Task[Sequence[Any]]] = set()
        self._slots = asyncio.Semaphore(POOL_SIZE)
        self._searches = asyncio.Semaphore(POOL_SIZE // 2)
        self._why_closed = ""

    async def read(self, statement: str, *values: object) -> Sequence[Any]:
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await self._slots.acquire()
                running = asyncio.create_task(self._fetch(statement, values))
                self._running.add(running)
                running.add_done_callback(self._free_slot)
                await asyncio.wait([running])
            if running.cancelled():
                raise ConnectionError(self._why_closed or "PostgreSQL does not answer")
            return running.result()
        except (asyncpg.DataCorruptedError, asyncpg.IndexCorruptedError) as error:
            raise Damaged(cause_of(error)) from None
        except FAILURES as error:
            self.healthy = False
            if isinstance(error, OSError):
                self._drop_idle()  # After a failover they are dead too, and as slow to show it.
            raise StoreError(cause_of(error)) from None

    async def search(self, statement: str, *values: object) -> Sequence[Any]:
        """A read that a client can make slow. Such reads leave connections for moves and beats."""
        async with self._searches:
            return await self.read(statement, *values)

    async def write(self, call: str, *values: object, hints: Iterable[str] = ()) -> Any:
        """What a function of the schema returns. `hints` are for the other servers."""
        statement = f"SELECT {call}, hint(${len(values) + 1})"
        ((result, _),) = await self.read(statement, *values, self.payloads(hints))
        self.healthy = True
        return result

    def payloads(self, hints: Iterable[str]) -> list[str]:
        words = list(hints)
        return [
            " ".join([self.server, *words[start : start + _HINTS_IN_A_PAYLOAD]])
            for start in range(0, len(words), _HINTS_IN_A_PAYLOAD)
        ]

    def drop_connections(self) -> None:
        """For when the database has stopped answering altogether. Running statements fail."""
        self._drop_idle()
        for running in self._running:
            running.cancel()

    async def close(self, why: str = "the store is closed") -> None:
        self._why_closed = why
        idle, self._idle = self._idle, []
        self.drop_connections()
        await asyncio.gather(*map(close_politely, idle), *self._running, return_exceptions=True)

    async def _fetch(self, statement: str, values: Sequence[object]) -> Sequence[Any]:
        if self._why_closed:
            raise ConnectionError(self._why_closed)
        while self._idle and self._idle[-1].is_closed():
            self._idle.pop()
        if self._idle:
            # A restore makes the schema's types anew, and a statement prepared before it then fails
            # with this error. It has been rolled back, so it can run again.
            with suppress(asyncpg.InternalServerError):
                return await self._fetch_on(self._idle.pop(), statement, values)
        return await self._fetch_on(await self.connector.connect(), statement, values)

    async def _fetch_on(
        self, db: Connection, statement: str, values: Sequence[object]
    ) -> Sequence[Any]:
        try:
            rows = await db.fetch(statement, *values)
        except BaseException:
            db.terminate()
            raise
        self._idle.append(db)
        return rows

    def _free_slot(self, finished: asyncio.Task[Sequence[Any]]) -> None:
        self._running.remove(finished)
        self._slots.release()
        if not finished.cancelled():
            finished.exception()  # Its caller may have gone, and asyncio would then log it.

    def _drop_idle(self) -> None:
        while self._idle:
            self._idle.pop().terminate()


async def close_politely(db: Connection) -> None:
    """So that PostgreSQL does not log a lost client, unless it is too slow to answer."""
    with suppress(*FAILURES):
        await asyncio.wait_for(db.close(), 0.5)
    db.terminate()
