"""Connections to PostgreSQL, and what their failures mean."""

import asyncio
import secrets
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Final

import asyncpg

from cardhall.service.store.interface import StoreError

if TYPE_CHECKING:
    Connection = asyncpg.Connection[Any]
else:
    Connection = asyncpg.Connection

FAILURES: Final = (
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    OSError,  # TimeoutError is one.
)
PATIENCE_SECONDS: Final = 15

_CONNECTIONS: Final = 6
_HINTS_IN_A_PAYLOAD: Final = 400  # A payload holds 8,000 bytes.
_SETTINGS: Final = {
    "search_path": "cardhall",
    "default_transaction_isolation": "read committed",
    # Every query is written for an index. A plan made while a table was empty would scan it.
    "enable_seqscan": "off",
    "enable_hashjoin": "off",
    "enable_mergejoin": "off",
    "enable_bitmapscan": "off",
    "plan_cache_mode": "force_generic_plan",
    "jit": "off",
    # These two let go of a server that has frozen.
    "idle_in_transaction_session_timeout": "10s",
    "tcp_user_timeout": "30s",
}
# synchronous_commit is set even if it is right, so that a reload cannot turn it off later.
_SET_UP: Final = "".join(f"SET {name} = '{value}';" for name, value in _SETTINGS.items()) + (
    """SELECT set_config('synchronous_commit',
        replace(current_setting('synchronous_commit'), 'off', 'on'), false)"""
)


async def connect(url: str) -> Connection:
    # A pooler refuses nearly every other setting in a connection's first message.
    name = {"application_name": "cardhall"}
    db = await asyncpg.connect(url, timeout=PATIENCE_SECONDS, server_settings=name)
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            await db.execute(_SET_UP)
    except BaseException:
        db.terminate()
        raise
    return db


def cause_of(error: BaseException) -> str:
    if isinstance(error, TimeoutError):
        return "PostgreSQL does not answer"
    return str(error).partition("\n")[0] or type(error).__name__


class Database:
    """Runs statements, each a transaction of its own."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.healthy = True
        self.server = secrets.token_hex(8)  # How this server knows its own hints and claims.
        self._idle: list[Connection] = []
        self._slots = asyncio.Semaphore(_CONNECTIONS)
        self._searches = asyncio.Semaphore(_CONNECTIONS // 2)
        self._why_closed = ""

    async def read(self, statement: str, *values: object) -> Sequence[Any]:
        if self._why_closed:
            self.healthy = False
            raise StoreError(self._why_closed)
        try:
            async with asyncio.timeout(PATIENCE_SECONDS), self._slots:
                return await self._fetch(statement, values)
        except FAILURES as error:
            self.healthy = False
            # After a failover the rest are dead too, and each would be as slow to show it.
            while isinstance(error, OSError) and self._idle:
                self._idle.pop().terminate()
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

    async def close(self, why: str = "the store is closed") -> None:
        self._why_closed = why
        while self._idle:
            with suppress(*FAILURES):
                await self._idle.pop().close(timeout=1)

    async def _fetch(self, statement: str, values: Sequence[object]) -> Sequence[Any]:
        while self._idle and self._idle[-1].is_closed():
            self._idle.pop()
        db = self._idle.pop() if self._idle else await connect(self.url)
        try:
            rows = await db.fetch(statement, *values)
        except BaseException:
            db.terminate()  # asyncpg's pool would wait for the database to confirm a cancellation.
            raise
        if self._why_closed:
            db.terminate()
        else:
            self._idle.append(db)
        return rows
