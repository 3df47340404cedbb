"""Seats waiting players at tables, and merges tables as their players' rating windows widen.

Nothing is kept but the matches themselves, so any server can go on from where another stopped.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf
from typing import Final
from weakref import WeakValueDictionary

from cardhall import v1
from cardhall.match import referee
from cardhall.match.position import Position
from cardhall.match.record import Occupant, Record
from cardhall.match.refusals import Reason, Refusal
from cardhall.match.setup import header_like
from cardhall.match.times import SECOND
from cardhall.service.access.callers import Caller
from cardhall.service.api.context import ApiContext, RequestClaim
from cardhall.service.api.quick_match.pairing import meeting_time, tables_for, tables_to_close
from cardhall.service.runtime.draft import Draft
from cardhall.service.runtime.live import LiveMatch
from cardhall.service.store import Conflict, Listing, Query, Receipt, Tag
from cardhall.service.store.tags import RATED_TABLES, pool_tag

_ATTEMPTS: Final = 10
_TABLES_TO_TRY: Final = 10
_RATED_TABLES_TO_COMPARE: Final = 200
_SEARCH_INTERVAL: Final = 30 * SECOND
_TABLE_IS_GONE: Final = (Reason.SEAT_TAKEN, Reason.MATCH_OVER, Reason.UNKNOWN_MATCH)


@dataclass(frozen=True, slots=True)
class WaitingPlayer:
    occupant: Occupant
    forced_moves: bool
    fill_time: int | None
    # The table to open if none will do.
    header: v1.LogHeader
    record: Record


class Matchmaker:
    def __init__(self, context: ApiContext) -> None:
        self._context = context
        self._locks: WeakValueDictionary[Tag, asyncio.Lock] = WeakValueDictionary()
        self._merge_times: dict[Tag, float] = {}  # When each rated pool needs another look.
        self._next_search: float = 0
        self._merging: asyncio.Task[None] | None = None

    async def seat(self, player: WaitingPlayer, claim: RequestClaim) -> None:
        pool = pool_tag(player.header, player.record)
        # One at a time, or players arriving together would all race for the same seat.
        async with self._locks.setdefault(pool, asyncio.Lock()):
            for _ in range(_ATTEMPTS - 1):
                with suppress(Conflict):  # Another server opened a table first.
                    return await self._join_or_open(pool, player, claim)
            return await self._join_or_open(pool, player, claim)

    async def _join_or_open(self, pool: Tag, player: WaitingPlayer, claim: RequestClaim) -> None:
        context, occupant = self._context, player.occupant

        def sit(draft: Draft) -> None:
            if meeting_time([occupant], draft.record.occupants) > draft.now:
                raise Refusal(Reason.SEAT_TAKEN, "somebody else sat down first")
            seat = draft.seat_player(None, occupant, player.forced_moves, player.fill_time)
            claim.attach_to(draft, seat)

        most = _RATED_TABLES_TO_COMPARE if occupant.rating else _TABLES_TO_TRY
        tables = await self._tables_with(pool, most)
        for table in tables_for(occupant, tables, context.clock.now()):
            try:
                return await (await context.registry.find(table.match_id)).change(sit)
            except Refusal as refusal:
                if refusal.reason not in _TABLE_IS_GONE:
                    raise
        opening = Position.opening(player.header)
        draft = Draft(opening, player.record, opening.time)
        sit(draft)
        await context.registry.create(draft, only_with_tag=None if tables else pool.value)
        if occupant.rating:
            self._merge_times[pool] = 0
        return None

    async def seat_after_merge(self, closed: LiveMatch, seat: int) -> Receipt:
        """Where a player of a merged table went. Whoever asks first makes the move."""
        context, record = self._context, closed.record
        assert record.pool is not None
        header = header_like(
            closed.position.setup.header, context.clock.now(), v1.Origin(quick_match=True)
        )
        new_table = replace(
            record,
            occupants=(Occupant(),) * header.seat_count,
            pool=record.pool._replace(merged=False),
            revision=0,
        )
        old = closed.position.seats[seat]
        player = WaitingPlayer(
            record.occupants[seat], old.forced_moves, old.fill_time, header, new_table
        )
        return await context.once(
            Caller(record.creator),
            context.tokens.sign("merge", f"{closed.id} {seat}".encode()).hex(),
            v1.QuickMatchRequest(),
            lambda claim: self.seat(player, claim),
        )

    def merge_tables_if_due(self) -> None:
        now = self._context.clock.now()
        is_due = min([self._next_search, *self._merge_times.values()]) <= now
        if is_due and (self._merging is None or self._merging.done()):
            self._merging = self._context.runtime.tasks.spawn(self._merge_due_pools(now))

    async def _merge_due_pools(self, now: int) -> None:
        if self._next_search <= now:
            await self._find_rated_pools()
            # Among peers it is done again, for the pools of a server that has gone.
            self._next_search = now + _SEARCH_INTERVAL if self._context.runtime.peers else inf
        for pool in [pool for pool, time in self._merge_times.items() if time <= now]:
            if self._context.runtime.closing:
                return
            del self._merge_times[pool]
            next_time: float = now  # If the store fails, the next sweep tries again.
            with suppress(Refusal):
                next_time = await self._merge_tables(pool, now)
            if next_time < self._merge_times.get(pool, inf):
                self._merge_times[pool] = next_time

    async def _merge_tables(self, pool: Tag, now: int) -> float:
        tables = await self._tables_with(pool, _RATED_TABLES_TO_COMPARE)
        to_close, next_time = tables_to_close(tables, now)
        for match_id in to_close:
            match = await self._context.registry.find(match_id)
            await match.change(_close_for_merging)
            for number, seat in enumerate(match.position.seats):
                if match.record.was_merged and seat.taken and not seat.bot:
                    await self.seat_after_merge(match, number)
        return next_time

    async def _find_rated_pools(self) -> None:
        page = await self._tables_with(RATED_TABLES, _RATED_TABLES_TO_COMPARE)
        while page:
            for table in page:
                self._merge_times.setdefault(pool_tag(table.summary, table.record), 0)
            page = await self._tables_with(RATED_TABLES, _RATED_TABLES_TO_COMPARE, page[-1])

    async def _tables_with(
        self, tag: Tag, most: int, after: Listing | None = None
    ) -> list[Listing]:
        before = after.place if after else None
        return await self._context.store.find(
            Query(limit=most, before=before, tags=[tag], everything=True)
        )


def _close_for_merging(draft: Draft) -> None:
    if draft.position.status == v1.MATCH_STATUS_WAITING and draft.record.pool is not None:
        draft.add(referee.end(draft.position, draft.now, v1.MATCH_STATUS_ABORTED))
        draft.record = replace(draft.record, pool=draft.record.pool._replace(merged=True))
