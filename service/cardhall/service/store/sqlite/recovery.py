"""Making a sound file from a damaged one. It never lets anybody do what they could not before."""

import secrets
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from filelock import FileLock

from cardhall.service.clock import SystemClock
from cardhall.service.errors import StartupError
from cardhall.service.store.sqlite import schema
from cardhall.service.store.sqlite.files import explained, new_file
from cardhall.service.store.sqlite.group_commit import is_damage
from cardhall.service.store.sqlite.rebuilding import ReadTournament, Rebuilder, Rebuilt
from cardhall.service.store.sqlite.salvage import Salvage, Table, connect_leniently

_KEY_COLUMNS: Final = "id, name, hash, scopes, created, revoked, rotated_from"
# For each table that cannot be worked out again, what knows which rows it had.
_WITNESSES: Final = {
    "matches": "sqlite_autoindex_matches_1",
    "tournaments": "sqlite_autoindex_tournaments_1",
    "receipts": "receipts_by_match",
    "incidents": "incidents_by_seat",
    "feed_items": "feed_items_in_order",
    **{table: table for table in ("feed_gaps", "outages", "deleted_matches")},
}


@dataclass
class Recovery:
    rebuilt: Rebuilt = field(default_factory=Rebuilt)
    lost_signing_key: bool = False
    lost_keys: list[str] = field(default_factory=list)  # Each is now a revoked key with its id.
    lost_answers: int = 0  # Requests that are known to be done, but cannot be answered again.
    lost_incidents: int = 0
    # Tables that have lost an unknown number of rows, of which nothing else has a trace.
    lost_rows_of: list[str] = field(default_factory=list)


def recover(path: Path, copy: Path, read_tournament: ReadTournament) -> Recovery:
    with explained(f"cannot recover {path} to {copy}"):
        if not path.is_file():
            raise StartupError("there is no such database")
        with (
            FileLock(f"{path.resolve()}.lock", timeout=0),
            new_file(copy) as partial,
            _salvage_of(path, copy.parent) as (salvage, version),
        ):
            with closing(sqlite3.connect(partial)) as db, db:
                recovery = _copy_tables(salvage, db, version)
            with closing(schema.connect(partial)) as db:  # This upgrades an older schema.
                db.execute("BEGIN")
                _rebuild(salvage, db, recovery, read_tournament)
                db.execute("COMMIT")
    return recovery


@contextmanager
def _salvage_of(path: Path, folder: Path) -> Iterator[tuple[Salvage, int | None]]:
    """With the version of its schema, unless that is unreadable."""
    with TemporaryDirectory(dir=folder) as private:
        own, scratch = Path(private, "own.db"), Path(private, "scratch.db")
        log = Path(f"{path.resolve()}-wal")
        shutil.copyfile(path, own)
        if log.exists():
            shutil.copyfile(log, f"{own}-wal")
        has_log = log.exists() and log.stat().st_size > 0
        with closing(connect_leniently(own)) as db:
            version = _version(db)
            if version is None and has_log:
                raise StartupError("its schema is unreadable, and so are its latest changes")
            if version is not None:
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            shutil.copyfile(own, scratch)
            yield Salvage(None if version is None else db, scratch), version


def _version(db: sqlite3.Connection) -> int | None:
    try:
        db.execute("SELECT * FROM sqlite_master").fetchall()
        return schema.schema_version(db)
    except sqlite3.DatabaseError as error:
        if is_damage(error) or error.sqlite_errorname == "SQLITE_NOTADB":
            return None
        raise


def _copy_tables(salvage: Salvage, db: sqlite3.Connection, version: int | None) -> Recovery:
    migrations = schema.MIGRATIONS[:version]
    db.executescript("".join(migrations))
    db.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {len(migrations)}")
    for table in Table.all_of(db):
        if table.name != "creators":  # A trigger fills it.
            names, blanks = ", ".join(it.name for it in table.columns), "?" * len(table.columns)
            # REPLACE gives a column its default in a row that is older than the column.
            insert = f"INSERT OR REPLACE INTO {table.name} ({names}) VALUES ({', '.join(blanks)})"
            db.executemany(insert, (row for row in salvage.rows(table) if table.fits(row)))
    db.execute("DELETE FROM creators")
    db.execute("INSERT INTO creators SELECT creator, count(*) FROM live GROUP BY creator")
    recovery = Recovery()
    spare = salvage.index("spare_signing_key", "name, value")
    db.executemany("INSERT OR IGNORE INTO settings VALUES (?, ?)", spare)
    new_key = "INSERT OR IGNORE INTO settings VALUES ('signing_key', ?)"
    recovery.lost_signing_key = db.execute(new_key, (secrets.token_bytes(32),)).rowcount > 0
    if version is None and recovery.lost_signing_key:
        raise StartupError("nothing in it looks like Cardhall's")
    return recovery


def _rebuild(
    salvage: Salvage, db: sqlite3.Connection, recovery: Recovery, read_tournament: ReadTournament
) -> None:
    deleted = {match_id for (match_id,) in db.execute("SELECT match_id FROM deleted_matches")}
    db.execute("DELETE FROM deleted_matches")
    rebuilder = Rebuilder(db, salvage)
    rebuilder.tournaments(read_tournament)
    rebuilder.matches(deleted)
    rebuilder.listings_and_feeds()
    recovery.rebuilt = rebuilder.done
    recovery.lost_keys = _restore_keys(salvage, db)

    # With no fingerprint, a retry of the request is refused, rather than carried out again.
    recovery.lost_answers = db.executemany(
        """INSERT OR IGNORE INTO receipts (id, match_id, fingerprint, seat, generation)
        VALUES (?, ?, x'', 0, 0)""",
        [it for it in salvage.index("receipts_by_match", "id, match_id") if it[1] not in deleted],
    ).rowcount
    kept = {number for (number,) in db.execute("SELECT id FROM incidents")}
    recovery.lost_incidents = sum(
        number not in kept and match_id not in deleted
        for number, match_id in salvage.index("incidents_by_seat", "id, match_id")
    )
    # The time since the last move is given back to the clocks, as if the server stopped then.
    db.execute("INSERT OR IGNORE INTO settings SELECT 'alive_at', max(changed) FROM live")
    if not salvage.has_schema:
        recovery.lost_rows_of = ["schema"]
        return
    recovery.lost_rows_of = [it for it in _WITNESSES if {it, _WITNESSES[it]} <= salvage.damaged]
    if "feed_items" in recovery.lost_rows_of:  # Readers are then told of a set-back.
        db.execute("UPDATE feed_items SET number = 0")
        db.execute("DELETE FROM feeds")
        db.execute("DELETE FROM feed_gaps")


def _restore_keys(salvage: Salvage, db: sqlite3.Connection) -> list[str]:
    """Gives the ids of those that are lost. Each comes back revoked, so that it can be rotated."""
    now = SystemClock().now()
    kept = {row[0]: row for row in db.execute(f"SELECT {_KEY_COLUMNS} FROM api_keys")}
    lost = set()
    for spare in salvage.index("spare_api_keys", _KEY_COLUMNS):
        if kept.setdefault(spare[0], spare) != spare:  # Either may be from before a revocation.
            lost.add(spare[0])
    db.executemany("INSERT OR IGNORE INTO api_keys VALUES (?, ?, ?, ?, ?, ?, ?)", kept.values())
    revoke = "UPDATE api_keys SET revoked = coalesce(revoked, ?) WHERE id = ?"
    db.executemany(revoke, [(now, key_id) for key_id in lost])

    used = """SELECT key_id FROM feed_items UNION SELECT owner FROM matches
        UNION SELECT owner FROM tournaments"""
    scopes = {key_id: "" for (key_id,) in salvage.index("sqlite_autoindex_api_keys_1", "id")}
    scopes |= {key_id: "create" for (key_id,) in db.execute(used) if key_id}
    if not (kept or scopes) and {"api_keys", "sqlite_autoindex_api_keys_1"} <= salvage.damaged:
        scopes["unknown"] = ""  # It may have had keys, and a server that never had one is open.
    for key_id in scopes.keys() - kept:
        row = key_id, "lost", b"", scopes[key_id], now, now, ""
        db.execute("INSERT INTO api_keys VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        lost.add(key_id)
    return sorted(lost)
