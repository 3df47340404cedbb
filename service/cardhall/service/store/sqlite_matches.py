"""The SQL that writes and reads one match."""

import sqlite3
from collections.abc import Sequence
from dataclasses import astuple
from typing import Final

from cardhall.service.clock import millis
from cardhall.service.match.record import Record
from cardhall.service.store.interface import Append, Conflict, Listed, Receipt, Stored, TooManyLive

LISTED: Final = """
    SELECT summary, record, created, id, move_number, sequence
    FROM matches LEFT JOIN live USING (match_id)"""

_CHAIN: Final = """
    WITH RECURSIVE chain (id, previous, body) AS (
        SELECT id, previous, body FROM entries WHERE id = (
            SELECT coalesce(live.head, matches.head)
            FROM matches LEFT JOIN live USING (match_id) WHERE match_id = :match_id)
        UNION ALL
        SELECT entries.* FROM entries JOIN chain ON entries.id = chain.previous)"""


def append(db: sqlite3.Connection, change: Append) -> None:
    check_receipt(db, change.receipt)
    if change.after is None:
        _check_new(db, change)
        _create(db, change)
    else:
        _extend(db, change)
    add_receipt(db, change.receipt)


def extend_all(db: sqlite3.Connection, changes: Sequence[Append]) -> list[Conflict | None]:
    """Add to the chains of live matches, many to a statement.

    After each statement this thread must win the interpreter back, which costs more than the SQL.
    """
    values: list[object] = []
    for place, it in enumerate(changes):
        body = bytearray(it.body)  # For bytes, sqlite3 would first look for an adapter.
        values += place, it.match_id, it.after, body
        values += it.entry_count, it.move_number, it.sequence, it.due
    before = db.total_changes
    while left := len(values) // 8:
        size = min(128, 2 ** (left.bit_length() - 1))  # A few sizes, so statements are cached.
        rows = ", ".join(["(?, ?, ?, ?, ?, ?, ?, ?)"] * size)
        db.execute(f"INSERT INTO extensions VALUES {rows}", values[: 8 * size])
        del values[: 8 * size]
    conflicts: list[Conflict | None] = [None] * len(changes)
    if db.total_changes - before != 2 * len(changes):
        for (place,) in db.execute("SELECT place FROM lost_races").fetchall():
            conflicts[place] = Conflict("the match has moved on")
        db.execute("DELETE FROM lost_races")
    return conflicts


def check_receipt(db: sqlite3.Connection, receipt: Receipt | None) -> None:
    if receipt and db.execute("SELECT 1 FROM receipts WHERE id = ?", (receipt.id,)).fetchone():
        raise Conflict("the request id is taken")


def add_receipt(db: sqlite3.Connection, receipt: Receipt | None) -> None:
    if receipt:
        db.execute("INSERT INTO receipts VALUES (?, ?, ?, ?, ?)", astuple(receipt))


def add_all(db: sqlite3.Connection, matches: Sequence[Append]) -> None:
    if len({change.match_id for change in matches}) < len(matches):
        raise Conflict("a match is given twice")
    for change in matches:
        _check_new(db, change)
    for change in matches:
        _create(db, change)


def relist(db: sqlite3.Connection, match_id: str, listed: Listed) -> None:
    row = db.execute("SELECT id, created FROM matches WHERE match_id = ?", (match_id,)).fetchone()
    if row is None:
        return
    number, created = row
    db.execute(
        "UPDATE matches SET status = ?, summary = ?, record = ? WHERE id = ?",
        (
            listed.summary.status,
            listed.summary.SerializeToString(),
            listed.record.to_json(),
            number,
        ),
    )
    db.execute("DELETE FROM tags WHERE match = ?", (number,))
    tags = [(tag.value, created, number, tag.giver) for tag in listed.tags]
    db.executemany("INSERT OR IGNORE INTO tags VALUES (?, ?, ?, ?)", tags)


def delete(db: sqlite3.Connection, match_id: str) -> None:
    named = {"match_id": match_id}
    db.execute(f"{_CHAIN} DELETE FROM entries WHERE id IN (SELECT id FROM chain)", named)
    db.execute(
        "DELETE FROM tags WHERE match = (SELECT id FROM matches WHERE match_id = :match_id)", named
    )
    for table in ("live", "receipts", "incidents", "matches"):
        db.execute(f"DELETE FROM {table} WHERE match_id = :match_id", named)


def load(db: sqlite3.Connection, match_id: str) -> Stored | None:
    row = db.execute(
        "SELECT record, due FROM matches LEFT JOIN live USING (match_id) WHERE match_id = ?",
        (match_id,),
    ).fetchone()
    if row is None:
        return None
    bodies = db.execute(f"{_CHAIN} SELECT body FROM chain ORDER BY id", {"match_id": match_id})
    return Stored(b"".join(body for (body,) in bodies), Record.from_json(row[0]), row[1])


def _check_new(db: sqlite3.Connection, change: Append) -> None:
    assert change.listed is not None
    if db.execute("SELECT 1 FROM matches WHERE match_id = ?", (change.match_id,)).fetchone():
        raise Conflict("the match exists")
    if db.execute("SELECT 1 FROM tags WHERE value = ?", (change.only_with_tag,)).fetchone():
        raise Conflict("another match has that tag")
    if change.most_live is not None:
        limit = (change.listed.record.creator, change.most_live)
        if db.execute("SELECT 1 FROM creators WHERE creator = ? AND live >= ?", limit).fetchone():
            raise TooManyLive


def _create(db: sqlite3.Connection, change: Append) -> None:
    assert change.listed is not None
    match, record = change.listed.summary, change.listed.record
    head = db.execute("INSERT INTO entries (body) VALUES (?)", (change.body,)).lastrowid
    facts = match.game_id, match.status, millis(match.create_time), match.private, record.owner
    db.execute(
        "INSERT INTO matches VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, '', '')",
        (change.match_id, *facts, head if change.due is None else None),
    )
    relist(db, change.match_id, change.listed)
    if change.due is not None:
        db.execute(
            "INSERT INTO live VALUES (?, ?, ?, ?, ?, ?, ?)",
            (change.match_id, head, *_progress(change), record.creator),
        )


def _extend(db: sqlite3.Connection, change: Append) -> None:
    (conflict,) = extend_all(db, [change])
    if conflict is not None:
        raise conflict
    if change.due is None:
        named = {"match_id": change.match_id}
        db.execute(
            """UPDATE matches SET head = (SELECT head FROM live WHERE match_id = :match_id)
            WHERE match_id = :match_id""",
            named,
        )
        db.execute("DELETE FROM live WHERE match_id = :match_id", named)
    if change.listed is not None:
        relist(db, change.match_id, change.listed)


def _progress(change: Append) -> tuple[int | None, ...]:
    return change.entry_count, change.move_number, change.sequence, change.due
