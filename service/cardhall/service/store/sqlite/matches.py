"""The SQL that writes and reads one match."""

import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import cache
from typing import Final

from cardhall import v1
from cardhall.match.record import Record
from cardhall.service.store.appends import rewritten
from cardhall.service.store.errors import Conflict, TooManyLive
from cardhall.service.store.search import LISTED
from cardhall.service.store.sqlite.group_commit import is_damage
from cardhall.service.store.values import Append, Head, Listing, Place, Receipt, StoredMatch

_MOST_VARIABLES: Final = 999  # SQLite's limit for a statement, before release 3.32.
_EXTENSION_COLUMNS: Final = 13
_INDEXED_AT_ONCE: Final = 100

# A match that is over has no row in `live`, and is spared any damage there by not looking for one.
_WITH_LIVE: Final = """matches LEFT JOIN live
    ON live.match_id = CASE WHEN matches.head IS NULL THEN matches.match_id END"""
_IS_NAMED: Final = "matches.match_id = :match_id AND :match_id NOT IN deleted_matches"

# The record is read as bytes, so that damage to its text fails only where it is parsed.
_LISTING: Final = f"""SELECT matches.{LISTED.replace("record", "CAST(record AS BLOB)")}
    FROM {_WITH_LIVE} WHERE id = ?"""

_CHAIN: Final = f"""
    WITH RECURSIVE chain (id, previous, body) AS (
        SELECT id, previous, body FROM entries WHERE id = (
            SELECT coalesce(live.head, matches.head) FROM {_WITH_LIVE}
            WHERE matches.match_id = :match_id)
        UNION ALL
        SELECT entries.* FROM entries JOIN chain ON entries.id = chain.previous
        WHERE chain.previous < chain.id -- Or a damaged row could make the chain a loop.
    )"""

DELETIONS: Final = [
    f"{_CHAIN} DELETE FROM entries WHERE id IN (SELECT id FROM chain)",
    *(f"DELETE FROM {table} WHERE match = :number" for table in ("tags", "feed_items")),
    *(
        f"DELETE FROM {table} WHERE match_id = :match_id"
        for table in ("live", "receipts", "incidents", "matches")
    ),
]


def append(db: sqlite3.Connection, change: Append) -> None:
    check_receipt(db, change.receipt)
    if change.after is None:
        _check_new(db, change)
        _create(db, change)
    else:
        _extend(db, change)
    add_receipt(db, change.receipt)


def append_each(db: sqlite3.Connection, changes: Sequence[Append]) -> list[Exception | None]:
    # Nearly every move only extends its match's chain.
    conflicts = iter(extend_all(db, [it for it in changes if not (it.listed or it.receipt)]))
    return [_failure_of(db, it) if it.listed or it.receipt else next(conflicts) for it in changes]


def _failure_of(db: sqlite3.Connection, change: Append) -> Exception | None:
    try:
        append(db, change)
    except sqlite3.Error:
        raise
    except Exception as error:
        return error
    return None


def extend_all(db: sqlite3.Connection, changes: Sequence[Append]) -> list[Conflict | None]:
    """Add to the chains of live matches, many to a statement.

    After each statement this thread must win the interpreter back, which costs more than the SQL.
    """
    values: list[object] = []
    for place, it in enumerate(changes):
        body = bytearray(it.body)  # For bytes, sqlite3 would first look for an adapter.
        values += place, it.match_id, it.after, body
        values += it.entry_count, it.move_number, it.sequence, it.due
        values += it.digest, it.changed, it.seat_to_act, it.deadline, it.seats_to_act
    while values:
        left = min(len(values), _MOST_VARIABLES) // _EXTENSION_COLUMNS
        size = 2 ** (left.bit_length() - 1)  # A few sizes, so that the statements stay cached.
        db.execute(_insert_extensions(size), values[: _EXTENSION_COLUMNS * size])
        del values[: _EXTENSION_COLUMNS * size]
    conflicts: list[Conflict | None] = [None] * len(changes)
    if lost := db.execute("SELECT place FROM lost_races").fetchall():
        for (place,) in lost:
            conflicts[place] = Conflict("the match has moved on")
        db.execute("DELETE FROM lost_races")
    return conflicts


@cache
def _insert_extensions(count: int) -> str:
    row = f"({', '.join('?' * _EXTENSION_COLUMNS)})"
    return f"INSERT INTO extensions VALUES {', '.join([row] * count)}"


def check_receipt(db: sqlite3.Connection, receipt: Receipt | None) -> None:
    if receipt and db.execute("SELECT 1 FROM receipts WHERE id = ?", (receipt.id,)).fetchone():
        raise Conflict("the request id is taken")


def add_receipt(db: sqlite3.Connection, receipt: Receipt | None) -> None:
    if receipt:
        db.execute("INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?)", astuple(receipt))


def add_all(db: sqlite3.Connection, matches: Sequence[Append]) -> None:
    if len({change.match_id for change in matches}) < len(matches):
        raise Conflict("a match is given twice")
    for change in matches:
        _check_new(db, change)
    for change in matches:
        _create(db, change)


def rewrite(db: sqlite3.Connection, match_id: str, edit: Callable[[Record], Record]) -> bool:
    if (number := number_of(db, match_id)) is None:
        return False
    listed = rewritten(Listing.from_row(db.execute(_LISTING, (number,)).fetchone()), edit)
    db.execute("UPDATE matches SET record = ? WHERE id = ?", (listed.record.to_json(), number))
    index(db, number, listed)
    return True


def index(db: sqlite3.Connection, number: int, listed: Listing) -> None:
    """Replace the tags of the match with this row number, and tell its feeds of any new event."""
    db.execute("DELETE FROM tags WHERE match = ?", (number,))
    db.executemany(
        """INSERT OR IGNORE INTO tags
        SELECT id, ?, ?, ?, status, game_id, created, changed, private, owner
        FROM matches WHERE id = ?""",
        [(*tag, number) for tag in listed.tags],
    )
    news = listed.summary.sequence, listed.changed, number
    db.execute(
        """UPDATE feed_items SET number = 0, sequence = ?1, changed = ?2
        WHERE match = ?3 AND sequence != ?1""",
        news,
    )
    db.executemany(
        "INSERT OR IGNORE INTO feed_items VALUES (?3, ?4, 0, ?1, ?2)",
        [(*news, key_id) for key_id in listed.feed_keys],
    )


def index_moves(db: sqlite3.Connection, after: str) -> str | None:
    """For a few flagged matches with ids after this one. Gives the last, if there may be more."""
    flagged = """FROM live INDEXED BY live_to_index CROSS JOIN matches USING (match_id)
        WHERE NOT is_indexed AND match_id > ? ORDER BY match_id LIMIT ?"""
    some = after, _INDEXED_AT_ONCE
    count, last = db.execute(
        f"SELECT count(*), max(match_id) FROM (SELECT match_id {flagged})", some
    ).fetchone()
    if count:
        db.execute(
            f"INSERT INTO indexings SELECT match_id, id, sequence, live.changed {flagged}", some
        )
    return last if count == _INDEXED_AT_ONCE else None


def delete(db: sqlite3.Connection, match_id: str) -> None:
    named = {"match_id": match_id, "number": number_of(db, match_id)}
    for statement in DELETIONS:
        db.execute(statement, named)


def delete_ended(db: sqlite3.Connection, match_ids: Sequence[str]) -> None:
    for match_id in match_ids:
        if has_ended(db, match_id):
            delete(db, match_id)


def has_ended(db: sqlite3.Connection, match_id: str) -> bool:
    ended = "SELECT 1 FROM matches WHERE match_id = ? AND status NOT IN (?, ?)"
    unfinished = v1.MATCH_STATUS_WAITING, v1.MATCH_STATUS_RUNNING
    return db.execute(ended, (match_id, *unfinished)).fetchone() is not None


def load(db: sqlite3.Connection, match_id: str) -> StoredMatch | None:
    row = db.execute(
        f"""SELECT CAST(record AS BLOB), due, coalesce(live.digest, matches.digest)
        FROM {_WITH_LIVE} WHERE {_IS_NAMED}""",
        {"match_id": match_id},
    ).fetchone()
    return row and StoredMatch(journal(db, match_id), Record.from_json(row[0]), *row[1:])


def journal(db: sqlite3.Connection, match_id: str) -> bytes:
    bodies = db.execute(f"{_CHAIN} SELECT body FROM chain ORDER BY id", {"match_id": match_id})
    return b"".join(body for (body,) in bodies)


def outdated(db: sqlite3.Connection, heads: Sequence[Head]) -> list[str]:
    digest = """SELECT coalesce(live.digest, matches.digest)
        FROM matches LEFT JOIN live USING (match_id) WHERE match_id = ?"""
    return [
        it.match_id for it in heads if db.execute(digest, (it.match_id,)).fetchone() != (it.digest,)
    ]


def number_of(db: sqlite3.Connection, match_id: str) -> int | None:
    row = db.execute(f"SELECT id FROM matches WHERE {_IS_NAMED}", {"match_id": match_id}).fetchone()
    return row[0] if row else None


def listing(db: sqlite3.Connection, place: Place) -> Listing:
    try:
        return Listing.from_row(db.execute(_LISTING, (place[1],)).fetchone(), place)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    # The row's page is damaged, but the index of match ids also has its id.
    named = "SELECT match_id FROM matches INDEXED BY sqlite_autoindex_matches_1 WHERE id + 0 = ?"
    return Listing.of_damaged(db.execute(named, (place[1],)).fetchone()[0], place)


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
    listed = change.listed
    assert listed is not None
    match, record = listed.summary, listed.record
    head = db.execute("INSERT INTO entries (body) VALUES (?)", (change.body,)).lastrowid
    number = db.execute(
        "INSERT INTO matches VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            *(change.match_id, match.game_id, match.status, listed.created, match.private),
            *(record.owner, head if change.due is None else None),
            *(match.SerializeToString(), record.to_json(), change.digest, listed.changed),
        ),
    ).lastrowid
    assert number is not None
    db.execute("INSERT OR IGNORE INTO games VALUES (?)", (match.game_id,))
    index(db, number, listed)
    if change.due is not None:
        db.execute(
            "INSERT INTO live VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1, ?)",
            (
                *(change.match_id, head, change.entry_count, change.move_number, change.sequence),
                *(change.due, record.creator, change.digest, change.changed),
                *(change.seat_to_act, change.deadline, change.seats_to_act),
            ),
        )


def _extend(db: sqlite3.Connection, change: Append) -> None:
    (conflict,) = extend_all(db, [change])
    if conflict is not None:
        raise conflict
    if (listed := change.listed) is None:
        return
    number, head = db.execute(
        "SELECT id, live.head FROM matches JOIN live USING (match_id) WHERE match_id = ?",
        (change.match_id,),
    ).fetchone()
    db.execute(
        """UPDATE matches SET status = ?, summary = ?, record = ?, changed = ?, digest = ?, head = ?
        WHERE id = ?""",
        (
            *(listed.summary.status, listed.summary.SerializeToString(), listed.record.to_json()),
            *(listed.changed, change.digest, head if change.due is None else None, number),
        ),
    )
    index(db, number, listed)
    if change.due is None:
        db.execute("DELETE FROM live WHERE match_id = ?", (change.match_id,))
