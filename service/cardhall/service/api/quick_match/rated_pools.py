"""A copy in memory of the rated tables that are waiting, by pool.

It follows this server's changes at once, and other servers' within half a minute. So it only
suggests tables, and whoever acts on one checks it first.
"""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import TYPE_CHECKING, Final

from cardhall import v1
from cardhall.match.record import Record
from cardhall.match.updates.encoding import summary_of
from cardhall.service.api.lobby.pairing import Table, players_at
from cardhall.service.runtime.draft import Draft
from cardhall.service.store import Listing, Query, Store, Tag
from cardhall.service.store.tags import RATED_TABLES, pool_tag

if TYPE_CHECKING:
    from cardhall.service.api.quick_match.rated_tables import RatedTables

_FIRST_PAGE: Final = 4
_LARGEST_PAGE: Final = 64


class RatedPools:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._pools: dict[Tag, RatedTables] = {}
        self._has_read_all = False
        self.due: dict[Tag, float] = {}  # When each pool may next have tables to merge.

    def tables_of(self, pool: Tag) -> "RatedTables | None":
        return self._pools.get(pool)

    async def read_new_tables(self, pool: Tag) -> "RatedTables | None":
        async with aclosing(self._pages(pool)) as pages:
            async for page in pages:
                # While the first reading is under way, older tables may still be missing.
                tables = self._pools.get(pool) if self._has_read_all else None
                has_caught_up = tables is not None and tables.get(page[-1].summary.match_id)
                for listed in page:
                    self._note(pool, listed.summary, listed.record, listed.place)
                if has_caught_up:
                    break
        return self._pools.get(pool)

    async def read_all_tables(self) -> None:
        unseen = {it: pool for pool, tables in self._pools.items() for it in tables.ids()}
        async for page in self._pages(RATED_TABLES):
            for listed in page:
                if not listed.summary.damaged:
                    unseen.pop(listed.summary.match_id, None)
                    pool = pool_tag(listed.summary, listed.record)
                    self._note(pool, listed.summary, listed.record, listed.place)
        for match_id, pool in unseen.items():
            self.drop(pool, match_id)
        self._has_read_all = True

    async def confirm(self, pool: Tag, table: Table) -> bool:
        """Read a table again, and say whether it was as remembered."""
        if (listed := await self._store.describe(table.match_id)) is None:
            self.drop(pool, table.match_id)
        else:
            self._note(pool, listed.summary, listed.record, table.place)
        return pool in self._pools and self._pools[pool].get(table.match_id) == table

    def follow(self, draft: Draft) -> None:
        """For each change that this server commits to a match that had not started."""
        record = draft.record
        if record.pool is None or not record.pool.rated:
            return
        summary = summary_of(draft.position)
        pool = pool_tag(summary, replace(record, pool=record.pool._replace(merged=False)))
        if pool in self._pools and (known := self._pools[pool].get(summary.match_id)):
            self._note(pool, summary, record, known.place)
        else:
            self.due[pool] = 0  # Only the store knows a new table's place.

    def drop(self, pool: Tag, match_id: str) -> None:
        if pool in self._pools:
            self._pools[pool].drop(match_id)
            if not self._pools[pool]:
                del self._pools[pool]

    def _note(self, pool: Tag, summary: v1.Match, record: Record, place: tuple[int, int]) -> None:
        # On demand, so that a server with no rated player never loads NumPy.
        from cardhall.service.api.quick_match.rated_tables import RatedTables

        if summary.status != v1.MATCH_STATUS_WAITING:
            return self.drop(pool, summary.match_id)
        if pool not in self._pools:
            self._pools[pool] = RatedTables(len(summary.seats))
        table = Table(summary.match_id, place, players_at(summary.seats, record))
        if self._pools[pool].get(table.match_id) != table:
            self._pools[pool].put(table)
            self.due[pool] = 0
        return None

    async def _pages(self, tag: Tag) -> AsyncGenerator[list[Listing], None]:
        """Newest first. They start small, since the first is nearly always enough."""
        query = Query(_FIRST_PAGE, tags=[tag], everything=True)
        while page := await self._store.find(query):
            yield page
            if len(page) < query.limit:
                return
            query = replace(query, limit=_LARGEST_PAGE, before=page[-1].place)
