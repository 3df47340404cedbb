"""The default store: one SQLite file, with each commit synced to disk."""

import os
import sqlite3
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Final

from filelock import FileLock

from cardhall import v1
from cardhall.match.record import Record
from cardhall.service.errors import StartupError
from cardhall.service.store.errors import Damaged
from cardhall.service.store.interface import OUTAGES_KEPT
from cardhall.service.store.search import GAMES, with_rarest_tag_first
from cardhall.service.store.sqlite import damage, schema, search
from cardhall.service.store.sqlite import matches as matches_sql
from cardhall.service.store.sqlite.feed import SqliteFeeds
from cardhall.service.store.sqlite.files import explained
from cardhall.service.store.sqlite.group_commit import GroupCommitter
from cardhall.service.store.sqlite.tournaments import SqliteTournaments
from cardhall.service.store.values import (
    ApiKey,
    Append,
    Head,
    Listing,
    Outage,
    Query,
    Receipt,
    StoredMatch,
)

_HEADS_AT_ONCE: Final = 500
_FEW_CHANGES: Final = 32


class SqliteStore:
    peers = None

    def __init__(self, path: str | Path, *, serving: bool = True) -> None:
        """One server may have a file open. Tools that manage its keys pass serving=False."""
        path = Path(path)
        self._path = path
        self._lock = FileLock(f"{path.resolve()}.lock", thread_local=False)
        try:
            with explained(f"cannot use the database {path}"):
                if not path.parent.is_dir():
                    raise StartupError(f"there is no folder {path.parent}")
                if serving:
                    self._lock.acquire(blocking=False)
                # An older server that had the file open would go on writing in the old way.
                db = schema.connect(path, lambda: self._lock.acquire(blocking=False))
                key = db.execute("SELECT value FROM settings WHERE name = 'signing_key'")
                if not (found := key.fetchall()):
                    raise StartupError("its signing key is lost; restore a backup, or recover it")
                self.signing_key: bytes = found[0][0]
                self._data_version = db.execute("PRAGMA data_version").fetchall()
                self._file = path.stat()
        except StartupError:
            if self._lock.is_locked:
                Path(self._lock.lock_file).unlink(missing_ok=True)
            self._lock.release(force=True)
            raise
        self._db = GroupCommitter(db)
        self._must_purge = serving  # The server before may have stopped with that still to do.
        self.tournaments = SqliteTournaments(self._db)
        self.feeds = SqliteFeeds(self._db)

    @property
    def healthy(self) -> bool:
        return self._db.healthy

    def append(self, change: Append) -> Awaitable[None]:
        return self._db.write(lambda db: matches_sql.append(db, change))

    async def append_each(self, changes: Sequence[Append]) -> Sequence[Exception | None]:
        write = self._db.write_briefly if len(changes) <= _FEW_CHANGES else self._db.write
        try:
            return await write(lambda db: matches_sql.append_each(db, changes))
        except Exception as error:
            if len(changes) == 1 or not isinstance(error, Damaged):
                return [error] * len(changes)
        # Alone, so that only those that touch the damage fail.
        return [(await self.append_each([change]))[0] for change in changes]

    async def add_all(self, matches: Sequence[Append]) -> None:
        await self._db.write(lambda db: matches_sql.add_all(db, matches))

    async def rewrite(self, match_id: str, edit: Callable[[Record], Record]) -> bool:
        was_there = await self._db.write(lambda db: matches_sql.rewrite(db, match_id, edit))
        self._must_purge = True
        return was_there

    async def delete(self, match_id: str) -> None:
        await damage.delete(self._db, match_id)
        self._must_purge = True

    async def delete_ended(self, match_ids: Sequence[str]) -> None:
        try:
            await self._db.write(lambda db: matches_sql.delete_ended(db, match_ids))
        except Damaged:
            for match_id in match_ids:
                if await self._db.read(partial(matches_sql.has_ended, match_id=match_id)):
                    await damage.delete(self._db, match_id)
        self._must_purge = True

    async def purge(self) -> bool:
        self._must_purge = not await self._db.read(_empty_write_ahead_log)
        return not self._must_purge

    async def outdated(self, heads: Iterable[Head]) -> list[str]:
        """Only a restore can do that. Most calls find that no other connection has written."""
        version = await self._rows("PRAGMA data_version")
        if version == self._data_version:
            return []
        known, found = list(heads), []
        for start in range(0, len(known), _HEADS_AT_ONCE):
            some = known[start : start + _HEADS_AT_ONCE]
            found += await self._db.read(partial(matches_sql.outdated, heads=some))
        self._data_version = version
        return found

    async def index_moves(self) -> None:
        last: str | None = ""
        try:
            while last is not None:
                last = await self._db.write(partial(matches_sql.index_moves, after=last))
        except Damaged:
            await damage.index_moves(self._db)

    async def load(self, match_id: str) -> StoredMatch | None:
        return await self._db.read_briefly(lambda db: matches_sql.load(db, match_id))

    async def describe(self, match_id: str) -> Listing | None:
        def describe(db: sqlite3.Connection) -> Listing | None:
            number = matches_sql.number_of(db, match_id)
            return None if number is None else matches_sql.listing(db, (0, number))

        return await self._db.read_briefly(describe)

    async def find(self, query: Query) -> list[Listing]:
        query = await with_rarest_tag_first(
            query, lambda sample: self._db.read(lambda db: search.places(db, sample))
        )
        return await self._db.read(lambda db: search.find(db, query))

    async def games(self) -> list[str]:
        return [game_id for (game_id,) in await self._rows(GAMES)]

    async def due(self, by: int) -> list[str]:
        try:
            rows = await self._rows("SELECT match_id FROM live WHERE due <= ? ORDER BY due", by)
        except Damaged:
            return await self._db.read(partial(damage.due, by=by))
        return [match_id for (match_id,) in rows]

    async def receipt(self, receipt_id: bytes) -> Receipt | None:
        rows = await self._rows("SELECT * FROM receipts WHERE id = ?", receipt_id)
        return Receipt(*rows[0]) if rows else None

    async def add_incident(self, match_id: str, incident: v1.Incident, keep: int) -> None:
        values = {
            "match_id": match_id,
            "seat": incident.seat,
            "kind": incident.WhichOneof("kind"),
            "body": incident.SerializeToString(),
            "keep": keep,
        }

        def add(db: sqlite3.Connection) -> None:
            db.execute(
                """INSERT INTO incidents SELECT NULL, match_id, :seat, :kind, :body
                FROM matches WHERE match_id = :match_id""",
                values,
            )
            db.execute(
                """DELETE FROM incidents WHERE id IN (
                    SELECT id FROM incidents
                    WHERE match_id = :match_id AND seat = :seat AND kind = :kind
                    ORDER BY id DESC LIMIT -1 OFFSET :keep)""",
                values,
            )

        await self._db.write(add)

    async def incidents(self, match_id: str) -> list[v1.Incident]:
        rows = await self._rows(
            "SELECT body FROM incidents WHERE match_id = ? ORDER BY id", match_id
        )
        return [v1.Incident.FromString(body) for (body,) in rows]

    async def beat(self, now: int, outage: Outage | None, always: bool) -> None:
        def write(db: sqlite3.Connection) -> None:
            any_live = db.execute("SELECT 1 FROM creators").fetchone()
            if always or any_live:
                db.execute("INSERT OR REPLACE INTO settings VALUES ('alive_at', ?)", (now,))
            if outage and any_live:
                db.execute("INSERT OR REPLACE INTO outages VALUES (?, ?)", outage)

        self._check_not_replaced()
        await self._db.write(write)
        if self._must_purge:
            await self.purge()

    async def probe(self) -> None:
        await self._db.read(damage.read_last_pages)

    async def uptime(self) -> tuple[int | None, list[Outage]]:
        alive_at = await self._rows("SELECT value FROM settings WHERE name = 'alive_at'")
        rows = await self._rows("SELECT * FROM outages ORDER BY began DESC LIMIT ?", OUTAGES_KEPT)
        return alive_at[0][0] if alive_at else None, [Outage(*row) for row in reversed(rows)]

    async def keys(self) -> list[ApiKey]:
        rows = await self._rows("SELECT * FROM api_keys ORDER BY created, id")
        return [ApiKey.from_row(*row) for row in rows]

    async def save_key(self, key: ApiKey) -> None:
        statement = "INSERT OR REPLACE INTO api_keys VALUES (?, ?, ?, ?, ?, ?, ?)"
        await self._db.write(lambda db: db.execute(statement, key.to_row()).close())

    async def close(self) -> None:
        await self._db.close()
        self._lock.release(force=True)

    async def _rows(self, statement: str, *values: object) -> list[Any]:
        return await self._db.read_briefly(lambda db: db.execute(statement, values).fetchall())

    def _check_not_replaced(self) -> None:
        """SQLite would go on writing to the old file, which no longer has a name."""
        if not (self._path.exists() and os.path.samestat(self._file, self._path.stat())):
            self._db.refuse_all("its file has been moved or replaced; start the server again")


def _empty_write_ahead_log(db: sqlite3.Connection) -> bool:
    """Whether no reader was in the way. Waiting for one would hold up every commit."""
    (timeout,) = db.execute("PRAGMA busy_timeout").fetchone()
    db.execute("PRAGMA busy_timeout = 0")
    try:
        return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    finally:
        db.execute(f"PRAGMA busy_timeout = {timeout}")
