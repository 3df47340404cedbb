"""The default store: one SQLite file, with each commit synced to disk."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from cardhall import v1
from cardhall.service.errors import StartupError
from cardhall.service.store import sqlite_matches, sqlite_schema, sqlite_search
from cardhall.service.store.group_commit import GroupCommitter
from cardhall.service.store.interface import (
    OUTAGES_KEPT,
    ApiKey,
    Append,
    Listed,
    Outage,
    Query,
    Receipt,
    Stored,
)
from cardhall.service.store.sqlite_tournaments import SqliteTournaments


class SqliteStore:
    peers = None

    def __init__(self, path: str | Path, *, serving: bool = True) -> None:
        """One server may have a file open. Tools that manage its keys pass serving=False."""
        path = Path(path)
        self._lock: BaseFileLock | None = None
        try:
            with _explained(f"cannot use the database {path}"):
                if not path.parent.is_dir():
                    raise StartupError(f"there is no folder {path.parent}")
                if serving:
                    self._lock = FileLock(f"{path.resolve()}.lock", thread_local=False)
                    self._lock.acquire(blocking=False)
                db = sqlite_schema.connect(path)
                key = db.execute("SELECT value FROM settings WHERE name = 'signing_key'")
                self.signing_key: bytes = key.fetchall()[0][0]
        except StartupError:
            if self._lock is not None and self._lock.is_locked:
                Path(self._lock.lock_file).unlink(missing_ok=True)  # Leave no litter.
            self._unlock()
            raise
        self._db = GroupCommitter(db)
        self.tournaments = SqliteTournaments(self._db)

    @property
    def healthy(self) -> bool:
        return self._db.healthy

    async def append(self, change: Append) -> None:
        if change.listed is None and change.receipt is None:  # As for nearly every move.
            if error := (await self.append_each([change]))[0]:
                raise error
        else:
            await self._db.write(lambda db: sqlite_matches.append(db, change))

    async def append_each(self, changes: Sequence[Append]) -> Sequence[Exception | None]:
        return await self._db.write_items(sqlite_matches.extend_all, changes)

    async def add_all(self, matches: Sequence[Append]) -> None:
        await self._db.write(lambda db: sqlite_matches.add_all(db, matches))

    async def rewrite(self, match_id: str, entry_count: int, listed: Listed) -> None:
        await self._db.write(lambda db: sqlite_matches.relist(db, match_id, listed))
        await self._empty_write_ahead_log()

    async def delete(self, match_id: str) -> None:
        await self._db.write(lambda db: sqlite_matches.delete(db, match_id))
        await self._empty_write_ahead_log()

    async def load(self, match_id: str) -> Stored | None:
        return await self._db.read(lambda db: sqlite_matches.load(db, match_id))

    async def describe(self, match_id: str) -> Listed | None:
        rows = await self._rows(f"{sqlite_matches.LISTED} WHERE match_id = ?", match_id)
        return Listed.from_row(*rows[0]) if rows else None

    async def find(self, query: Query) -> list[Listed]:
        return await self._db.read(lambda db: sqlite_search.find(db, query))

    async def due(self, by: int) -> list[str]:
        rows = await self._rows("SELECT match_id FROM live WHERE due <= ? ORDER BY due", by)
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
            any_live = db.execute("SELECT 1 FROM live").fetchone()
            if always or any_live:
                db.execute("INSERT OR REPLACE INTO settings VALUES ('alive_at', ?)", (now,))
            if outage and any_live:
                db.execute("INSERT OR REPLACE INTO outages VALUES (?, ?)", outage)

        await self._db.write(write)

    async def uptime(self) -> tuple[int | None, list[Outage]]:
        alive_at = await self._rows("SELECT value FROM settings WHERE name = 'alive_at'")
        rows = await self._rows("SELECT * FROM outages ORDER BY began DESC LIMIT ?", OUTAGES_KEPT)
        return alive_at[0][0] if alive_at else None, [Outage(*row) for row in reversed(rows)]

    async def keys(self) -> list[ApiKey]:
        rows = await self._rows("SELECT * FROM api_keys ORDER BY created, id")
        return [ApiKey.from_row(*row) for row in rows]

    async def save_key(self, key: ApiKey) -> None:
        statement = "INSERT OR REPLACE INTO api_keys VALUES (?, ?, ?, ?, ?, ?)"
        await self._db.write(lambda db: db.execute(statement, key.to_row()).close())

    async def close(self) -> None:
        await self._db.close()
        self._unlock()

    async def _rows(self, statement: str, *values: object) -> list[Any]:
        return await self._db.read(lambda db: db.execute(statement, values).fetchall())

    async def _empty_write_ahead_log(self) -> None:
        """Old pages linger there, with whatever was just erased."""
        await self._rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def _unlock(self) -> None:
        if self._lock is not None:
            self._lock.release()


def back_up(path: Path, copy: Path) -> None:
    """Copy a database as of one instant, while its server runs. The copy appears only whole."""
    with _explained(f"cannot back up {path} to {copy}"):
        if not path.is_file():
            raise StartupError("there is no such database")
        if copy.exists():
            raise StartupError("that file exists, and a backup never overwrites")
        partial = copy.with_name(f"{copy.name}.partial")
        partial.unlink(missing_ok=True)
        sqlite_schema.create_private(partial, exist_ok=False)
        try:
            with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(partial)) as to:
                sqlite_schema.schema_version(source)
                source.backup(to)
            partial.rename(copy)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def _explained(failure: str) -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise StartupError(f"{failure}: another server has it open") from None
    except OSError as error:
        raise StartupError(f"{failure}: {error.strerror or error}") from None
    except (sqlite3.Error, StartupError) as error:
        raise StartupError(f"{failure}: {error}") from None
