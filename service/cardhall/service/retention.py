"""Deleting what has been over for longer than a server keeps it."""

from dataclasses import replace
from datetime import timedelta
from typing import Final

from cardhall.match.milliseconds import SECOND
from cardhall.service.api.context import ApiContext
from cardhall.service.runtime.removal import PAGE_SIZE
from cardhall.service.store import Query

_LONGEST_PAUSE: Final = 60 * SECOND
# Most rounds read only what has come of age since the last. One in this many also returns to what
# was spared, which can be all the matches of a long tournament.
_ROUNDS_BETWEEN_FULL_ONES: Final = 60


class Retention:
    def __init__(self, context: ApiContext, keep: timedelta) -> None:
        self._context = context
        self._keep = keep // timedelta(milliseconds=1)
        self._pause = min(max(self._keep // 10, SECOND), _LONGEST_PAUSE)
        self._next_round: int | None = 0  # None during one.
        self._rounds = 0
        self._done_until: int | None = None

    def start_if_due(self) -> None:
        if self._next_round is not None and self._next_round <= self._context.clock.now():
            self._next_round = None
            self._context.runtime.tasks.spawn(self._round())

    async def _round(self) -> None:
        context = self._context
        began = context.clock.now()
        try:
            if await self._is_this_servers_work():
                await self._delete_before(began - self._keep)
        finally:
            self._next_round = began + self._pause

    async def _delete_before(self, cutoff: int) -> None:
        context, count = self._context, 0
        since = self._done_until if self._rounds % _ROUNDS_BETWEEN_FULL_ONES else None
        query = Query(
            PAGE_SIZE, everything=True, by_change=True, ended_from=since, ended_before=cutoff
        )
        while page := await context.store.find(query):
            if context.runtime.closing or not await self._is_this_servers_work():
                return
            expired = await context.registry.removal.unneeded(page, since=cutoff)
            await context.registry.removal.delete_ended(expired)
            count += len(expired)
            query = replace(query, before=page[-1].place)
        self._done_until, self._rounds = cutoff, self._rounds + 1
        if count:
            context.runtime.log.info("old matches deleted", matches=count)
        if context.registry.removal.keeper is not None:
            await context.registry.removal.keeper.delete_before(cutoff)

    async def _is_this_servers_work(self) -> bool:
        peers, now = self._context.runtime.peers, self._context.clock.now()
        return peers is None or await peers.claim("retention", now, now + 3 * self._pause)
