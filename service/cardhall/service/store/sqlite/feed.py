"""Feeds in SQLite."""

import secrets
import sqlite3

from cardhall.service.store.feed import (
    HIGHEST_IF_CURRENT,
    KEPT_IF_LOST,
    LAST_NUMBER,
    NUMBERED_AT_ONCE,
    lowest_number,
)
from cardhall.service.store.sqlite.group_commit import GroupCommitter
from cardhall.service.store.sqlite.matches import listing
from cardhall.service.store.values import Listing


class SqliteFeeds:
    def __init__(self, db: GroupCommitter) -> None:
        self._db = db
        self._opening = secrets.token_hex(8)

    async def highest_if_current(self, key_id: str) -> int | None:
        found = await self._db.read(
            lambda db: db.execute(HIGHEST_IF_CURRENT, {"1": key_id}).fetchall()
        )
        return int(found[0][0]) if found else None

    async def number(self, key_id: str, now: int) -> int:
        return await self._db.write(lambda db: number(db, key_id, now, self._opening))

    async def read(self, key_id: str, after: int, limit: int) -> list[Listing]:
        return await self._db.read(lambda db: read(db, key_id, after, limit))

    async def kept_if_lost(self, key_id: str, number: int) -> int | None:
        values = {"1": key_id, "2": number}
        found = await self._db.read(lambda db: db.execute(KEPT_IF_LOST, values).fetchall())
        return int(found[0][0]) if found else None

    async def repeat_unfinished(self, key_id: str, up_to: int) -> None:
        # From `live`, since a key may have millions of matches that are over.
        statement = """UPDATE feed_items SET number = 0
            WHERE match IN (SELECT id FROM live CROSS JOIN matches USING (match_id))
                AND key_id = ? AND +number BETWEEN 1 AND ?"""
        await self._db.write(lambda db: db.execute(statement, (key_id, up_to)).close())


def number(db: sqlite3.Connection, key_id: str, now: int, opening: str) -> int:
    last: int = db.execute(LAST_NUMBER, {"1": key_id}).fetchone()[0]
    waiting = db.execute(
        "SELECT match FROM feed_items WHERE key_id = ? AND number = 0 ORDER BY changed LIMIT ?",
        (key_id, NUMBERED_AT_ONCE),
    ).fetchall()
    if waiting:
        # A restore either opens the file anew or is a write by another connection.
        era = f"{opening} {db.execute('PRAGMA data_version').fetchone()[0]}"
        known = db.execute("SELECT era FROM feeds WHERE key_id = ?", (key_id,)).fetchone()
        before, last = last, max(last, lowest_number(now))
        if known != (era,) and last > before:
            db.execute("INSERT INTO feed_gaps VALUES (?, ?, ?)", (key_id, last, before))
        db.executemany(
            "UPDATE feed_items SET number = ? WHERE match = ? AND key_id = ?",
            [(given, match, key_id) for given, (match,) in enumerate(waiting, last + 1)],
        )
        last += len(waiting)
        db.execute("INSERT OR REPLACE INTO feeds VALUES (?, ?, ?)", (key_id, last, era))
    return last


def read(db: sqlite3.Connection, key_id: str, after: int, limit: int) -> list[Listing]:
    places = db.execute(
        """SELECT number, match FROM feed_items WHERE key_id = ? AND number > ?
        ORDER BY number LIMIT ?""",
        (key_id, after, limit),
    )
    return [listing(db, place) for place in places.fetchall()]
