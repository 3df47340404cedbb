"""Feeds in SQLite."""

import sqlite3

from cardhall.service.store.feed import HIGHEST_IF_CURRENT, NUMBERED_AT_ONCE, lowest_number
from cardhall.service.store.sqlite.group_commit import GroupCommitter
from cardhall.service.store.sqlite.matches import listing
from cardhall.service.store.values import Listing


class SqliteFeeds:
    def __init__(self, db: GroupCommitter) -> None:
        self._db = db

    async def highest_if_current(self, key_id: str) -> int | None:
        found = await self._db.read(
            lambda db: db.execute(HIGHEST_IF_CURRENT, {"1": key_id}).fetchall()
        )
        return int(found[0][0]) if found else None

    async def number(self, key_id: str, now: int) -> int:
        return await self._db.write(lambda db: number(db, key_id, now))

    async def read(self, key_id: str, after: int, limit: int) -> list[Listing]:
        return await self._db.read(lambda db: read(db, key_id, after, limit))


def number(db: sqlite3.Connection, key_id: str, now: int) -> int:
    row = db.execute("SELECT last_number FROM feeds WHERE key_id = ?", (key_id,)).fetchone()
    last: int = row[0] if row else 0
    waiting = db.execute(
        "SELECT match FROM feed_items WHERE key_id = ? AND number = 0 ORDER BY changed LIMIT ?",
        (key_id, NUMBERED_AT_ONCE),
    ).fetchall()
    if waiting:
        last = max(last, lowest_number(now))
        db.executemany(
            "UPDATE feed_items SET number = ? WHERE match = ? AND key_id = ?",
            [(given, match, key_id) for given, (match,) in enumerate(waiting, last + 1)],
        )
        last += len(waiting)
        db.execute("INSERT OR REPLACE INTO feeds VALUES (?, ?)", (key_id, last))
    return last


def read(db: sqlite3.Connection, key_id: str, after: int, limit: int) -> list[Listing]:
    places = db.execute(
        """SELECT number, match FROM feed_items WHERE key_id = ? AND number > ?
        ORDER BY number LIMIT ?""",
        (key_id, after, limit),
    )
    return [listing(db, place) for place in places.fetchall()]
