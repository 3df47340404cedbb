"""Hearing from the other servers, and keeping the database's time."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Final

from cardhall.service.clock import SECOND, SystemClock
from cardhall.service.match.record import Record
from cardhall.service.store.interface import Stored
from cardhall.service.store.peers import Head
from cardhall.service.store.postgres.batches import Batches
from cardhall.service.store.postgres.database import (
    FAILURES,
    PATIENCE_SECONDS,
    Connection,
    Database,
    connect,
)
from cardhall.service.store.postgres.rows import Row
from cardhall.service.store.postgres.schema import SERVING

_CHECK_SECONDS: Final = 0.5


class DatabaseClock(SystemClock):
    """This machine's steady clock, set by the database's."""

    def __init__(self) -> None:
        self._offset = 0

    def now(self) -> int:
        return _steady() + self._offset

    def correct(self, asked: int, told: int, answered: int) -> None:
        """By as little as the reading proves, so a slow answer does no harm."""
        self._offset = min(max(self._offset, told - answered), told - asked)


class PostgresPeers:
    def __init__(self, db: Database) -> None:
        self.clock = DatabaseClock()
        self._db = db
        self._listeners: list[Callable[[str], None]] = []
        self._loads = Batches(self._load_together)
        self._line: Connection | None = None
        self._keeper: asyncio.Task[None] | None = None

    async def join(self) -> None:
        await self._check_line()
        self._keeper = asyncio.create_task(self._keep_line())

    async def leave(self) -> None:
        if self._keeper is not None:
            self._keeper.cancel()
            await asyncio.wait([self._keeper])
        if self._line is not None:
            with suppress(*FAILURES):
                await self._line.close(timeout=1)

    def listen(self, hear: Callable[[str], None]) -> None:
        self._listeners.append(hear)

    async def load_after(self, head: Head) -> Stored | None:
        return await self.load(head.match_id, head.created, head.entry_count)

    async def load(
        self, match_id: str, created: int | None = None, entry_count: int = -1
    ) -> Stored | None:
        record, due, journal = await self._loads.submit((match_id, created, entry_count))
        # Decoded here, so that a damaged record fails no other load of its batch.
        return Stored(journal or b"", Record.from_json(record), due) if record else None

    async def moved(self, heads: Sequence[Head]) -> list[str]:
        if not heads:
            return []
        rows = await self._db.read(
            """SELECT match_id
            FROM unnest($1::text[], $2::bigint[], $3::integer[], $4::integer[])
                    AS known (match_id, born, count, edits)
                LEFT JOIN matches USING (match_id) LEFT JOIN live USING (match_id)
            WHERE (matches.created, coalesce(live.entry_count, matches.entry_count), revision)
                IS DISTINCT FROM (born, count, edits)""",
            *zip(*heads, strict=True),
        )
        return [match_id for (match_id,) in rows]

    async def claim(self, name: str, now: int, until: int) -> bool:
        rows = await self._db.read(
            """INSERT INTO claims VALUES ($1, $2, $4)
            ON CONFLICT (name) DO UPDATE SET server = $2, until = $4
                WHERE claims.server = $2 OR claims.until <= $3
            RETURNING true""",
            *(name, self._db.server, now, until),
        )
        return bool(rows)

    async def _load_together(self, asked: list[tuple[str, int | None, int]]) -> Sequence[Row]:
        return await self._db.read(
            """SELECT CASE WHEN born IS NULL OR born = matches.created THEN record END, due, (
                SELECT string_agg(body, '' ORDER BY number) FROM entries
                WHERE match = id AND number > known)
            FROM unnest($1::text[], $2::bigint[], $3::integer[])
                    WITH ORDINALITY AS asked (match_id, born, known, place)
                LEFT JOIN matches USING (match_id) LEFT JOIN live USING (match_id)
            ORDER BY place""",
            *zip(*asked, strict=True),
        )

    async def _keep_line(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            with suppress(*FAILURES):  # Polling stands in for hints until it is back.
                await self._check_line()

    async def _check_line(self) -> None:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                if self._line is None:
                    self._line = await connect(self._db.url)
                    await self._line.execute("SELECT pg_advisory_lock_shared($1)", SERVING)
                    await self._line.add_listener("cardhall", self._hear)
                asked = _steady()
                told = await self._line.fetchval("SELECT extract(epoch FROM clock_timestamp())")
                self.clock.correct(asked, int(told * SECOND), _steady())
        except FAILURES:
            if self._line is not None:
                self._line.terminate()
                self._line = None
            raise

    def _hear(self, line: object, process: int, channel: str, payload: object) -> None:
        server, *hints = str(payload).split(" ")
        if server != self._db.server:
            for listener in self._listeners:
                for hint in hints:
                    listener(hint)


def _steady() -> int:
    return time.monotonic_ns() // 1_000_000
