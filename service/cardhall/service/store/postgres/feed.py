"""Feeds in PostgreSQL."""

from cardhall.service.store.feed import (
    HIGHEST_IF_CURRENT,
    KEPT_IF_LOST,
    NUMBERED_AT_ONCE,
    lowest_number,
)
from cardhall.service.store.postgres import search
from cardhall.service.store.postgres.database import Database
from cardhall.service.store.values import Listing


class PostgresFeeds:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def highest_if_current(self, key_id: str) -> int | None:
        found = await self._db.search(HIGHEST_IF_CURRENT, key_id)
        return int(found[0][0]) if found else None

    async def number(self, key_id: str, now: int) -> int:
        values = key_id, lowest_number(now), NUMBERED_AT_ONCE
        ((last,),) = await self._db.search("SELECT number_feed($1, $2, $3)", *values)
        return int(last)

    async def read(self, key_id: str, after: int, limit: int) -> list[Listing]:
        # One statement, so that an ending is never read under the number that it is about to lose.
        places = """SELECT number, match FROM feed_items WHERE key_id = $1 AND number > $2
            ORDER BY number LIMIT $3"""
        return await search.listings(self._db, places, [key_id, after, limit], order="ASC")

    async def kept_if_lost(self, key_id: str, number: int) -> int | None:
        found = await self._db.search(KEPT_IF_LOST, key_id, number)
        return int(found[0][0]) if found else None

    async def repeat_unfinished(self, key_id: str, up_to: int) -> None:
        # From `live`, since a key may have millions that are over. A locked item is changing now.
        await self._db.search(
            """UPDATE feed_items SET number = 0 WHERE ctid = ANY (ARRAY(
                SELECT item.ctid FROM live, LATERAL (
                    SELECT ctid FROM feed_items
                    WHERE match = live.match AND key_id = $1 AND number + 0 BETWEEN 1 AND $2
                    FOR UPDATE SKIP LOCKED) AS item))""",
            *(key_id, up_to),
        )
