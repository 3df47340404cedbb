"""Copying a SQLite file into PostgreSQL. The copy lands only whole and verified."""

import sqlite3
from collections.abc import Iterator
from contextlib import AsyncExitStack, closing
from hashlib import sha256
from pathlib import Path
from typing import Final

from google.protobuf.message import DecodeError

from cardhall import v1
from cardhall.match.record import Record
from cardhall.match.replay.journal import digest_as_stored
from cardhall.service.errors import StartupError
from cardhall.service.store.postgres import schema
from cardhall.service.store.postgres.connecting import (
    Connection,
    Connector,
    failures_as_startup_errors,
)
from cardhall.service.store.postgres.rows import Row
from cardhall.service.store.sqlite import matches as matches_sql
from cardhall.service.store.sqlite.store import SqliteStore
from cardhall.service.store.values import short_digest

# The tables whose rows need no reshaping, as SQLite gives them.
_ALIKE: Final = {
    "live": """SELECT match_id, id, entry_count, move_number, sequence, due, creator, live.digest,
            live.changed, seat_to_act, deadline, is_indexed, seats_to_act
        FROM live JOIN matches USING (match_id)""",
    **{
        table: f"SELECT * FROM {table}"
        for table in (
            *("creators", "tags", "receipts", "incidents", "outages", "api_keys", "feed_gaps"),
            *("tournaments", "tournament_commits", "attendance", "feeds", "feed_items", "games"),
        )
    },
}
_FLAGS: Final = ("private", "forced_moves", "is_indexed")  # SQLite keeps them as numbers.
_COUNTED: Final = {
    "matches": "matches",
    "live_matches": "live",
    "tournaments": "tournaments",
    "keys": "api_keys",
}


async def migrate(path: Path, url: str) -> dict[str, int]:
    """How much was copied."""
    async with AsyncExitStack() as stack:
        stack.push_async_callback(SqliteStore(path).close)  # It keeps servers off the file.
        source = stack.enter_context(closing(sqlite3.connect(path, isolation_level=None)))
        source.execute("BEGIN")
        try:
            with failures_as_startup_errors(url):
                connector = Connector(url)
                await connector.refuse_transaction_pooling()
                async with connector.transaction() as target:
                    return await _migrate(source, target)
        except (sqlite3.Error, _Damaged) as error:
            raise StartupError(f"nothing was copied from {path}: {error}") from None


class _Damaged(Exception):
    pass


async def _migrate(source: sqlite3.Connection, target: Connection) -> dict[str, int]:
    await target.execute(
        "SET idle_in_transaction_session_timeout = 0; SET tcp_user_timeout = 0;"
        "SET enable_seqscan = on; SET enable_hashjoin = on"
    )
    if not await target.fetchval("SELECT pg_try_advisory_xact_lock($1)", schema.SERVING):
        raise StartupError("a server has it open; stop every server first")
    await schema.prepare(target)
    for table in ("matches", "tournaments", "api_keys"):
        if await target.fetchval(f"SELECT EXISTS (SELECT FROM {table})"):
            raise StartupError("it already has matches, tournaments or keys; use a new database")

    await _copy(target, "settings", _settings(source))
    entry_counts: dict[int, int] = {}
    await _copy(target, "entries", _entries(source, entry_counts))
    await _copy(target, "matches", _matches(source, entry_counts))
    for table, statement in _ALIKE.items():
        await _copy(target, table, _rows(source, statement))
    for table in ("matches", "incidents", "tournaments"):
        await target.execute(
            f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}"
        )
    await _check_every_digest(target)
    return {
        name: await target.fetchval(f"SELECT count(*) FROM {table}")
        for name, table in _COUNTED.items()
    }


async def _copy(target: Connection, table: str, rows: Iterator[Row]) -> None:
    """Fill a table, and check that it reads back the same."""
    balance = 0

    def summed() -> Iterator[Row]:
        nonlocal balance
        for row in rows:
            balance += _checksum(row)
            yield row

    await target.execute(f"DELETE FROM {table}")
    await target.copy_records_to_table(table, records=summed())
    async for row in target.cursor(f"SELECT * FROM {table}", prefetch=200):
        balance -= _checksum(tuple(row))
    if balance:
        raise StartupError(f"its table {table} does not read back as it was written")


def _checksum(row: Row) -> int:
    """Equal sums of these mean equal rows, in whatever order."""
    return int.from_bytes(sha256(repr(row).encode()).digest())


async def _check_every_digest(target: Connection) -> None:
    """A digest shows any changed byte, and needs neither a replay nor the game's rules."""
    statement = """SELECT match_id, body, number, summary,
        coalesce(live.digest, matches.digest), live.match IS NOT NULL
        FROM matches JOIN entries ON match = id LEFT JOIN live USING (match_id)"""
    async for match_id, journal, entry_count, summary, digest, live in target.cursor(statement):
        try:
            log, listed = v1.Log.FromString(journal), v1.Match.FromString(summary).digest
        except DecodeError:
            raise _damaged(match_id) from None
        whole = digest_as_stored(log)
        stated = log.entries[-1].end.digest if log.entries else ""
        is_sound = short_digest(whole) == digest and len(log.entries) == entry_count
        if not (is_sound and stated == listed == ("" if live else whole.hex())):
            raise _damaged(match_id)


def _rows(source: sqlite3.Connection, statement: str) -> Iterator[Row]:
    cursor = source.execute(statement)
    flags = [column[0] in _FLAGS for column in cursor.description]
    for row in cursor:
        yield tuple(bool(it) if flag else it for it, flag in zip(row, flags, strict=True))


def _settings(source: sqlite3.Connection) -> Iterator[Row]:
    settings = dict(source.execute("SELECT * FROM settings"))
    yield True, len(schema.MIGRATIONS), settings["signing_key"], settings.get("alive_at")


def _matches(source: sqlite3.Connection, entry_counts: dict[int, int]) -> Iterator[Row]:
    statement = """SELECT id, match_id, game_id, status, created, private, owner, summary, record,
        digest, changed FROM matches"""
    for *facts, summary, record, digest, changed in _rows(source, statement):
        revision = Record.from_json(record).revision
        yield *facts, entry_counts[facts[0]], revision, summary, record, digest, changed


def _entries(source: sqlite3.Connection, entry_counts: dict[int, int]) -> Iterator[Row]:
    """Each match's commits so far, as one. It notes their counts, by the match's number."""
    for number, match_id in source.execute("SELECT id, match_id FROM matches"):
        journal, entry_counts[number] = _journal(source, match_id)
        yield number, entry_counts[number], journal


def _journal(source: sqlite3.Connection, match_id: str) -> tuple[bytes, int]:
    """Its bytes, and how many entries the file says that it has."""
    stored = matches_sql.load(source, match_id)
    assert stored is not None
    live = source.execute("SELECT entry_count FROM live WHERE match_id = ?", (match_id,)).fetchone()
    try:
        return stored.journal, live[0] if live else len(v1.Log.FromString(stored.journal).entries)
    except DecodeError:
        raise _damaged(match_id) from None


def _damaged(match_id: str) -> _Damaged:
    return _Damaged(f"match {match_id} is damaged; remove it with `cardhall delete`")
