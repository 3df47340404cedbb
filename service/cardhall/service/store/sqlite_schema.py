"""The SQLite file: its tables, and opening it safely."""

import os
import secrets
import sqlite3
from pathlib import Path
from typing import Final

from cardhall.service.errors import StartupError
from cardhall.service.store.interface import refuse_newer_schema

APPLICATION_ID: Final = int.from_bytes(b"Crdh")

# The schema version is the number of migrations applied. A released one never changes.
MIGRATIONS: Final = [
    """
    CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

    -- A match's rows form a chain. An index on the match would put each row of a group commit on
    -- a page of its own, where appending by rowid puts them all on one.
    CREATE TABLE entries (id INTEGER PRIMARY KEY, previous INTEGER, body BLOB NOT NULL);

    CREATE TABLE matches (
        id INTEGER PRIMARY KEY,
        match_id TEXT NOT NULL UNIQUE,
        game_id TEXT NOT NULL,
        status INTEGER NOT NULL,
        created INTEGER NOT NULL,
        private INTEGER NOT NULL,
        owner TEXT NOT NULL,
        head INTEGER, -- The last row of its chain, once it is over.
        summary BLOB NOT NULL,
        record TEXT NOT NULL
    );
    CREATE INDEX matches_by_privacy ON matches (private, status, game_id, created);
    CREATE INDEX matches_by_owner ON matches (owner, status, game_id, created) WHERE owner != '';

    -- What each move changes, in narrow rows that only unfinished matches have.
    CREATE TABLE live (
        match_id TEXT PRIMARY KEY,
        head INTEGER NOT NULL,
        entry_count INTEGER NOT NULL,
        move_number INTEGER NOT NULL,
        sequence INTEGER NOT NULL,
        due INTEGER NOT NULL,
        creator TEXT NOT NULL
    ) WITHOUT ROWID;

    CREATE TABLE creators (creator TEXT PRIMARY KEY, live INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TRIGGER count_live AFTER INSERT ON live BEGIN
        INSERT INTO creators VALUES (new.creator, 1)
            ON CONFLICT (creator) DO UPDATE SET live = live + 1;
    END;
    CREATE TRIGGER uncount_live AFTER DELETE ON live BEGIN
        UPDATE creators SET live = live - 1 WHERE creator = old.creator;
        DELETE FROM creators WHERE creator = old.creator AND live = 0;
    END;

    CREATE TABLE tags (
        value BLOB, created INTEGER, match INTEGER, giver TEXT,
        PRIMARY KEY (value, created, match, giver)
    ) WITHOUT ROWID;
    CREATE INDEX tags_by_match ON tags (match);

    CREATE TABLE receipts (
        id BLOB PRIMARY KEY,
        fingerprint BLOB NOT NULL,
        match_id TEXT NOT NULL,
        seat INTEGER NOT NULL,
        generation INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE INDEX receipts_by_match ON receipts (match_id);

    CREATE TABLE incidents (
        id INTEGER PRIMARY KEY,
        match_id TEXT NOT NULL,
        seat INTEGER NOT NULL,
        kind TEXT NOT NULL,
        body BLOB NOT NULL
    );
    CREATE INDEX incidents_by_seat ON incidents (match_id, seat, kind);

    CREATE TABLE tournaments (
        id INTEGER PRIMARY KEY,
        tournament_id TEXT NOT NULL UNIQUE,
        created INTEGER NOT NULL,
        private INTEGER NOT NULL,
        owner TEXT NOT NULL,
        creator TEXT NOT NULL,
        commit_count INTEGER NOT NULL,
        due INTEGER, -- Null once it is over.
        summary BLOB NOT NULL
    );
    CREATE INDEX tournaments_by_age ON tournaments (created);
    CREATE INDEX tournaments_by_due ON tournaments (due, creator) WHERE due IS NOT NULL;

    CREATE TABLE tournament_commits (
        tournament INTEGER, number INTEGER, body BLOB NOT NULL, PRIMARY KEY (tournament, number)
    );

    CREATE TABLE attendance (
        tournament_id TEXT,
        entrant INTEGER,
        stream TEXT NOT NULL,
        capacity INTEGER NOT NULL,
        forced_moves INTEGER NOT NULL,
        until INTEGER NOT NULL,
        PRIMARY KEY (tournament_id, entrant)
    ) WITHOUT ROWID;

    CREATE TABLE outages (began INTEGER PRIMARY KEY, ended INTEGER NOT NULL);

    CREATE TABLE api_keys (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        hash BLOB NOT NULL,
        scopes TEXT NOT NULL,
        created INTEGER NOT NULL,
        revoked INTEGER
    );
    """,
]

# Each connection's own, and no part of the file: a row put into `extensions` extends a live match
# with two changes, or else notes with one that the match was not where the writer thought.
_EXTENSIONS: Final = """
    PRAGMA temp_store = MEMORY;
    CREATE TEMP TABLE lost_races (place INTEGER);
    CREATE TEMP VIEW extensions (
        place, match_id, after, body, entry_count, move_number, sequence, due
    ) AS SELECT 0, 0, 0, 0, 0, 0, 0, 0;
    CREATE TEMP TRIGGER extend INSTEAD OF INSERT ON extensions BEGIN
        INSERT INTO entries (previous, body)
            SELECT head, new.body FROM live
            WHERE match_id = new.match_id AND entry_count = new.after;
        UPDATE live SET head = last_insert_rowid(), entry_count = new.entry_count,
                move_number = new.move_number, sequence = new.sequence, due = coalesce(new.due, 0)
            WHERE match_id = new.match_id AND entry_count = new.after;
        INSERT INTO lost_races SELECT new.place WHERE changes() = 0;
    END;
"""


def connect(path: Path) -> sqlite3.Connection:
    """Open a database, creating or migrating it. Anybody else's file is left untouched."""
    create_private(path, exist_ok=True)
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    try:
        version = schema_version(db)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA secure_delete = ON")
        _migrate(db, version)
        db.executescript(_EXTENSIONS)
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
    steps = "".join(MIGRATIONS[version:])
    # Even with nothing to migrate this writes, which finds a read-only file now and not in play.
    db.executescript(
        f"""
        BEGIN IMMEDIATE;
        {steps}
        INSERT OR IGNORE INTO settings VALUES ('signing_key', x'{secrets.token_hex(32)}');
        PRAGMA application_id = {APPLICATION_ID};
        PRAGMA user_version = {len(MIGRATIONS)};
        COMMIT;
        """
    )
