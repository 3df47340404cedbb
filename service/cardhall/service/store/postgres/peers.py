"""Hearing from the other servers, and keeping the database's time."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Final

from cardhall.match.milliseconds import SECOND
from cardhall.match.record import Record
from cardhall.service.clock import SystemClock, monotonic_millis
from cardhall.service.store.errors import StoreError
from cardhall.service.store.postgres.batches import Batches
from cardhall.service.store.postgres.connecting import FAILURES, Connection
from cardhall.service.store.postgres.database import Database, close_politely
from cardhall.service.store.postgres.rows import Row
from cardhall.service.store.postgres.schema import SERVING
from cardhall.service.store.values import Head, StoredMatch

_CHECK_SECONDS: Final = 0.5
_SILENCE_SECONDS: Final = 10  # A database that does not tell the time for this long is gone.
_TIME_HINT: Final = "time="
_LARGEST_SKEW: Final = 100  # Milliseconds between two clocks that count as agreeing.


class DatabaseClock(SystemClock):
    """Follows the database's clock, and never goes back even if that does.

    After a step back, the running servers are all ahead of the database. One that starts then must
    learn their time, or they would take each of its deadlines to have passed.
    """

    def __init__(self) -> None:
        super().__init__()
        self._offset = 0

    def reference(self) -> int:
        return monotonic_millis() + self._offset

    def correct(self, asked: int, told: int, answered: int) -> None:
        """By as little as the reading proves, so a slow answer does no harm."""
        self._offset = min(max(self._offset, told - answered), told - asked)


class PostgresPeers:
    def __init__(self, db: Database) -> None:
        self.clock = DatabaseClock()
        self._db = db
        self._listeners: list[Callable[[str], None]] = []
        self._loads = Batches(self._load_together)
        self._connection: Connection | None = None  # For hints and the time, outside the pool.
        self._should_tell_time = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []

    async def join(self) -> None:
        await self._check_connection()
        self._tasks = [asyncio.create_task(it()) for it in (self._keep_listening, self._tell_time)]

    async def leave(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        if self._connection is not None:
            await close_politely(self._connection)

    def listen(self, hear: Callable[[str], None]) -> None:
        self._listeners.append(hear)

    async def load_after(self, head: Head) -> StoredMatch | None:
        return await self.load(head.match_id, head.entry_count)

    async def load(self, match_id: str, entry_count: int = -1) -> StoredMatch | None:
        journal, record, *rest = await self._loads.submit((match_id, entry_count))
        # Decoded here, so that a damaged record fails no other load of its batch.
        return (
            None if record is None else StoredMatch(journal or b"", Record.from_json(record), *rest)
        )

    async def claim(self, name: str, now: int, until: int) -> bool:
        rows = await self._db.read(
            """INSERT INTO claims VALUES ($1, $2, $4)
            ON CONFLICT (name) DO UPDATE SET server = $2, until = $4
                WHERE claims.server = $2 OR claims.until <= $3
            RETURNING true""",
            *(name, self._db.server, now, until),
        )
        return bool(rows)

    async def _load_together(self, asked: list[tuple[str, int]]) -> Sequence[Row]:
        return await self._db.read(
            """SELECT (
                    SELECT string_agg(body, '' ORDER BY number) FROM entries
                    WHERE match = id AND number > known
                ), record, due, coalesce(live.digest, matches.digest)
            FROM unnest($1::text[], $2::integer[]) WITH ORDINALITY AS asked (match_id, known, place)
                LEFT JOIN matches USING (match_id) LEFT JOIN live USING (match_id)
            ORDER BY place""",
            *zip(*asked, strict=True),
        )

    async def _keep_listening(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            with suppress(*FAILURES):  # Polling stands in for hints until it is back.
                await self._check_connection()

    async def _tell_time(self) -> None:
        """Each server does so when it starts to listen, and any that is ahead answers."""
        while await self._should_tell_time.wait():
            self._should_tell_time.clear()
            hints = self._db.payloads([f"{_TIME_HINT}{self.clock.now()}"])
            try:
                await self._db.read("SELECT hint($1)", hints)
            except StoreError:
                await asyncio.sleep(_CHECK_SECONDS)
                self._should_tell_time.set()

    def _hear_time(self, told: int) -> None:
        if self.clock.now() > max(told, self.clock.reference()) + _LARGEST_SKEW:
            self._should_tell_time.set()
        self.clock.continue_from(told)

    async def _check_connection(self) -> None:
        is_new = self._connection is None
        try:
            async with asyncio.timeout(_SILENCE_SECONDS):
                if self._connection is None:
                    self._connection = await self._db.connector.connect()
                    await self._connection.execute("SELECT pg_advisory_lock_shared($1)", SERVING)
                    await self._connection.add_listener("cardhall", self._on_notification)
                asked = monotonic_millis()
                told = await self._connection.fetchval(
                    "SELECT extract(epoch FROM clock_timestamp())"
                )
                self.clock.correct(asked, int(told * SECOND), monotonic_millis())
        except FAILURES as error:
            if isinstance(error, TimeoutError):
                self._db.drop_connections()
            if self._connection is not None:
                self._connection.terminate()
                self._connection = None
            raise
        if is_new:
            self._should_tell_time.set()

    def _on_notification(self, db: object, process: int, channel: str, payload: object) -> None:
        server, *hints = str(payload).split(" ")
        if server == self._db.server:
            return
        if hints and hints[0].startswith(_TIME_HINT):
            self._hear_time(int(hints[0].removeprefix(_TIME_HINT)))
        else:
            for listener in self._listeners:
                for hint in hints:
                    listener(hint)
