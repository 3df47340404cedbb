"""The SQLite file: its tables, and opening it safely."""

import os
import secrets
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Final

from cardhall.service.errors import StartupError
from cardhall.service.store.errors import refuse_newer_schema
from cardhall.service.store.sqlite import upgrade

APPLICATION_ID: Final = int.from_bytes(b"Crdh")

# The schema version is the number of migrations applied. A released one never changes.
MIGRATIONS: Final = [Path(__file__).with_name(f"schema_{n}.sql").read_text() for n in (1, 2, 3)]

# Each connection's own, and no part of the file. These views do for many matches in one statement
# what would otherwise take several statements for each.
_TEMPORARY_VIEWS: Final = """
    PRAGMA temp_store = MEMORY;

    -- A row put here extends a live match, or else notes that it was not as the writer thought.
    CREATE TEMP TABLE lost_races (place INTEGER);
    CREATE TEMP VIEW extensions (
        place, match_id, after, body, entry_count, move_number, sequence, due, digest, changed,
        seat_to_act, deadline, seats_to_act
    ) AS SELECT 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0;
    CREATE TEMP TRIGGER extend INSTEAD OF INSERT ON extensions BEGIN
        INSERT INTO entries (previous, body)
            SELECT head, new.body FROM live WHERE match_id = new.match_id AND digest = new.after;
        UPDATE live SET head = last_insert_rowid(), entry_count = new.entry_count,
                move_number = new.move_number, sequence = new.sequence, due = coalesce(new.due, 0),
                digest = new.digest, changed = new.changed, seat_to_act = new.seat_to_act,
                deadline = new.deadline, seats_to_act = new.seats_to_act
            WHERE match_id = new.match_id AND digest = new.after;
        INSERT INTO lost_races SELECT new.place WHERE changes() = 0;
    END;
    -- Apart from the update above, so that most moves do not touch the index on the flag.
    CREATE TEMP TRIGGER flag AFTER UPDATE OF sequence ON live
    WHEN old.is_indexed AND new.sequence != old.sequence BEGIN
        UPDATE live SET is_indexed = 0 WHERE match_id = new.match_id;
    END;

    -- A row put here passes a match's latest move on to listings and feeds.
    CREATE TEMP VIEW indexings (match_id, match, sequence, changed) AS SELECT 0, 0, 0, 0;
    CREATE TEMP TRIGGER index_move INSTEAD OF INSERT ON indexings BEGIN
        UPDATE matches SET changed = new.changed WHERE id = new.match;
        UPDATE tags SET changed = new.changed WHERE match = new.match;
        UPDATE feed_items SET number = 0, sequence = new.sequence, changed = new.changed
            WHERE match = new.match AND sequence != new.sequence;
        UPDATE live SET is_indexed = 1 WHERE match_id = new.match_id;
    END;
"""


def connect(
    path: Path, before_migrating: Callable[[], object] = lambda: None
) -> sqlite3.Connection:
    """Open a database, creating or migrating it. Anybody else's file is left untouched."""
    create_private(path, exist_ok=True)
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    try:
        version = schema_version(db)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA fullfsync = ON")  # On macOS, fsync alone stops at the drive's cache.
        db.execute("PRAGMA secure_delete = ON")
        if 0 < version < len(MIGRATIONS):
            before_migrating()
        _migrate(db, version)
        db.executescript(_TEMPORARY_VIEWS)
    except BaseException:
        db.close()
        raise
    return db


def create_private(path: Path, exist_ok: bool) -> None:
    """A database holds live seeds and the key that signs tokens, so only its owner may read it."""
    # Closing any descriptor of a file drops the locks that SQLite holds on it in this process.
    if not (exist_ok and path.is_file()):
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY | (0 if exist_ok else os.O_EXCL), 0o600))


def schema_version(db: sqlite3.Connection) -> int:
    (application,) = db.execute("PRAGMA application_id").fetchone()
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    is_empty = not db.execute("SELECT 1 FROM sqlite_master").fetchone()
    if application != APPLICATION_ID and not (is_empty and application == version == 0):
        raise StartupError("it belongs to another program")
    refuse_newer_schema(version, len(MIGRATIONS))
    return version


def _migrate(db: sqlite3.Connection, version: int) -> None:
    unreadable = upgrade.unreadable_logs(db) if version == 1 else set()
    db.executescript("BEGIN IMMEDIATE;" + "".join(MIGRATIONS[version:]))
    if version == 1:
        upgrade.reindex(db, unreadable)
    if not version:
        db.execute("INSERT INTO settings VALUES ('signing_key', ?)", (secrets.token_bytes(32),))
    # Even with nothing to migrate this writes, which finds a read-only file now and not in play.
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
    db.execute("COMMIT")
