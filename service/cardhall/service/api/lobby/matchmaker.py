"""Seats waiting players at tables, and merges tables as their players' rating windows widen.

Nothing is stored but the matches themselves, so any server can go on from where another stopped.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf
from typing import Final
from weakref import WeakValueDictionary

from cardhall import v1
from cardhall.match import referee
from cardhall.match.milliseconds import SECOND
from cardhall.match.position import Position
from cardhall.match.record import Occupant, Record
from cardhall.match.refusals import Reason, Refusal
from cardhall.match.setup import header_like
from cardhall.service.access.callers import Caller
from cardhall.service.api.context import ApiContext, RequestClaim
from cardhall.service.api.lobby.pairing import Table, identity_of, players_at
from cardhall.service.api.quick_match.rated_pools import RatedPools
from cardhall.service.runtime.draft import Draft
from cardhall.service.runtime.live import LiveMatch
from cardhall.service.store import Conflict, Query, Receipt, Tag
from cardhall.service.store.tags import pool_tag

_ATTEMPTS: Final = 10
_TABLES_TO_TRY: Final = 10
_SEARCH_INTERVAL: Final = 30 * SECOND
_TABLE_IS_GONE: Final = (
    Reason.SEAT_TAKEN,
    Reason.MATCH_OVER,
    Reason.UNKNOWN_MATCH,
    Reason.MATCH_DAMAGED,
)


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
        self._rated = RatedPools(context.store)
        context.runtime.on_table_change.append(self._rated.follow)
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
        if player.occupant.rating is None:
            query = Query(_TABLES_TO_TRY, tags=[pool], everything=True)
            newest_first = await self._context.store.find(query)
            is_first = not newest_first
            for listed in reversed(newest_first):
                if await self._join(listed.summary.match_id, player, claim):
                    return
        else:
            is_first = not await self._rated.read_new_tables(pool)
            if await self._join_nearest(pool, player, claim):
                return
        opening = Position.opening(player.header)
        draft = Draft(opening, player.record, opening.time)
        _sit(draft, player, claim)
        await self._context.registry.create(draft, only_with_tag=pool.value if is_first else None)

    async def _join_nearest(self, pool: Tag, player: WaitingPlayer, claim: RequestClaim) -> bool:
        rated, now = self._rated, self._context.clock.now()
        while table := (tables := rated.tables_of(pool)) and tables.best_for(player.occupant, now):
            if await self._join(table.match_id, player, claim, table.players):
                return True
            if await rated.confirm(pool, table):  # It is listed, yet cannot be joined.
                rated.drop(pool, table.match_id)
        return False

    async def _join(
        self,
        match_id: str,
        player: WaitingPlayer,
        claim: RequestClaim,
        expected: Sequence[Occupant] | None = None,
    ) -> bool:
        """`expected` are the players whose ratings have been found near enough."""
        identity = identity_of(player.occupant)

        def sit(draft: Draft) -> None:
            for other in players_at(draft.position.seats, draft.record):
                is_twin = identity is not None and identity == identity_of(other)
                if is_twin or (expected is not None and other not in expected):
                    raise Refusal(Reason.SEAT_TAKEN, "somebody there may not meet this player")
            _sit(draft, player, claim)

        try:
            await (await self._context.registry.find(match_id)).change(sit)
        except Refusal as refusal:
            if refusal.reason not in _TABLE_IS_GONE:
                raise
            return False
        return True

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
        is_due = min([self._next_search, *self._rated.due.values()]) <= now
        if is_due and (self._merging is None or self._merging.done()):
            self._merging = self._context.runtime.tasks.spawn(self._merge_due_pools(now))

    async def _merge_due_pools(self, now: int) -> None:
        rated = self._rated
        if self._next_search <= now:
            await rated.read_all_tables()
            self._next_search = now + _SEARCH_INTERVAL
        for pool in [pool for pool, time in rated.due.items() if time <= now]:
            if self._context.runtime.closing:
                return
            del rated.due[pool]
            next_time: float = now  # If the store fails, the next sweep tries again.
            with suppress(Refusal):
                next_time = await self._merge_tables(pool, now)
            if next_time < rated.due.get(pool, inf):
                rated.due[pool] = next_time

    async def _merge_tables(self, pool: Tag, now: int) -> float:
        """Gives the time of the pool's next look."""
        rated = self._rated
        tables = await rated.read_new_tables(pool)
        for match_id in tables.due_by(now) if tables else ():
            while pair := (tables := rated.tables_of(pool)) and tables.pair_with(match_id, now):
                if all([await rated.confirm(pool, table) for table in pair]):
                    await self._close(pool, min(pair, key=_merit))
                    break
            await asyncio.sleep(0)
            if self._context.runtime.closing:
                break
        return tables.next_due() if (tables := rated.tables_of(pool)) else inf

    async def _close(self, pool: Tag, table: Table) -> None:
        self._rated.drop(pool, table.match_id)  # So that a damaged one holds up no other.
        match = await self._context.registry.find(table.match_id)
        await match.change(_close_for_merging)
        for number, seat in enumerate(match.position.seats):
            if match.record.was_merged and seat.taken and not seat.bot:
                await self.seat_after_merge(match, number)


def _sit(draft: Draft, player: WaitingPlayer, claim: RequestClaim) -> None:
    seat = draft.seat_player(None, player.occupant, player.forced_moves, player.fill_time)
    claim.attach_to(draft, seat, draft.issue_token(seat))


def _merit(table: Table) -> tuple[int, ...]:
    """Of two tables the fuller is kept, or else the older."""
    created, number = table.place
    return len(table.players), -created, -number


def _close_for_merging(draft: Draft) -> None:
    if draft.position.status == v1.MATCH_STATUS_WAITING and draft.record.pool is not None:
        draft.add(referee.end(draft.position, draft.now, v1.MATCH_STATUS_ABORTED))
        draft.record = replace(draft.record, pool=draft.record.pool._replace(merged=True))
