"""Feeds in PostgreSQL."""

from cardhall.service.store.feed import HIGHEST_IF_CURRENT, NUMBERED_AT_ONCE, lowest_number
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
