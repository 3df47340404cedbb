"""Taking, leaving and handing over seats."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Final
from weakref import WeakValueDictionary

from cardhall import v1
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.access.keys import Scope
from cardhall.service.access.tokens import Grant, Role
from cardhall.service.api.backend import Backend, Ticket
from cardhall.service.api.checks import check_bot, occupant_for
from cardhall.service.api.creating import first_draft
from cardhall.service.clock import SECOND, duration
from cardhall.service.errors import Reason, Refusal, bad_request
from cardhall.service.hall.draft import Draft
from cardhall.service.hall.live import LiveMatch
from cardhall.service.hall.tags import pool_tag
from cardhall.service.match import referee
from cardhall.service.match.record import Occupant
from cardhall.service.match.setup import new_header
from cardhall.service.match.timing import read_span
from cardhall.service.store import Conflict, Query, Receipt, Tag

_QUICK_WAIT: Final = 30 * SECOND
_QUICK_TIMING: Final = v1.Timing(move_limit=duration(60 * SECOND))
_QUICK_ATTEMPTS: Final = 10
_TABLE_IS_GONE: Final = (Reason.SEAT_TAKEN, Reason.MATCH_OVER, Reason.UNKNOWN_MATCH)


class Seating:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._pools: WeakValueDictionary[bytes, asyncio.Lock] = WeakValueDictionary()

    async def join_match(
        self, caller: Caller, request: v1.JoinMatchRequest
    ) -> v1.JoinMatchResponse:
        backend = self._backend
        match = await backend.visit(caller, request.match_id, Scope.CREATE)
        by_owner = policy.owns(caller, match.record)
        if caller.seat is not None:
            raise policy.refused(caller, "an invitation code or an API key")
        if request.HasField("bot") and not by_owner:
            raise policy.refused(caller, "the match's owner, to seat a bot")
        if match.position.setup.header.origin.rematch_of and not by_owner:
            raise Refusal(Reason.SEAT_TAKEN, "a rematch's seats are kept for their old players")

        def join(draft: Draft) -> int:
            seat = request.seat if request.HasField("seat") else None
            if request.HasField("bot"):
                return draft.seat_bot(seat, check_bot(backend.limits, request.bot))
            occupant = occupant_for(backend.limits, request.player, caller, by_owner)
            return draft.seat_player(seat, occupant, request.player.forced_moves)

        access = await self._change_once(caller, request, match, join)
        if request.HasField("bot"):
            access.ClearField("token")
        return v1.JoinMatchResponse(seat=access)

    async def quick_match(
        self, caller: Caller, request: v1.QuickMatchRequest
    ) -> v1.QuickMatchResponse:
        policy.check_scope(caller, Scope.CREATE)
        backend = self._backend
        wait = read_span("wait", request.wait) if request.HasField("wait") else _QUICK_WAIT
        occupant = occupant_for(backend.limits, request.player, caller, by_owner=False)
        header = new_header(
            request.game_id,
            request.seat_count if request.HasField("seat_count") else None,
            request.options,
            request.timing if request.HasField("timing") else _QUICK_TIMING,
            backend.clock.now(),
            origin=v1.Origin(quick_match=True),
        )
        pool = pool_tag(header, header.seat_count)

        async def find_table(ticket: Ticket) -> None:
            def sit(draft: Draft) -> None:
                seat = draft.seat_player(
                    None, occupant, request.player.forced_moves, draft.now + wait
                )
                ticket.stamp(draft, seat)

            backend.charge_for_match(caller)
            # One at a time, or players arriving together would all race for the same seat.
            async with self._pools.setdefault(pool.value, asyncio.Lock()):
                for _ in range(_QUICK_ATTEMPTS - 1):
                    with suppress(Conflict):  # Another server opened a table first.
                        return await self._sit_in_pool(caller, pool, header, sit)
                return await self._sit_in_pool(caller, pool, header, sit)

        receipt = await backend.once(caller, request.request_id, request, find_table)
        return v1.QuickMatchResponse(seat=self._access(receipt))

    async def _sit_in_pool(
        self, caller: Caller, pool: Tag, header: v1.LogHeader, sit: Callable[[Draft], None]
    ) -> None:
        backend = self._backend
        for table in reversed(await backend.store.find(Query(limit=10, tags=[pool]))):
            try:
                return await (await backend.hall.find(table.summary.match_id)).change(sit)
            except Refusal as refusal:
                if refusal.reason not in _TABLE_IS_GONE:
                    raise
        draft = first_draft(header, owner="", creator=caller.identity, labels={})
        sit(draft)
        return await backend.hall.create(draft, only_with_tag=pool.value)

    async def leave_match(
        self, caller: Caller, request: v1.LeaveMatchRequest
    ) -> v1.LeaveMatchResponse:
        grant = caller.grant
        if grant is None or grant.role is not Role.SEAT:
            raise policy.refused(caller, "the seat's token")
        # As a guest, since a retry comes with a token that its first try made void.
        guest = replace(caller, grant=Grant(Role.GUEST, grant.match_id))
        match = await self._backend.visit(guest, request.match_id)

        def leave(draft: Draft) -> None:
            chair = referee.seat_of(draft.position, grant.seat)
            if chair.taken or chair.generation != grant.generation:
                draft.add(
                    referee.leave(draft.position, draft.now, policy.seat_of(caller, draft.position))
                )
                draft.record = draft.record.seating(grant.seat, Occupant())

        await match.change(leave)
        return v1.LeaveMatchResponse()

    async def reissue_seat_token(
        self, caller: Caller, request: v1.ReissueSeatTokenRequest
    ) -> v1.ReissueSeatTokenResponse:
        match = await self._backend.visit(caller, request.match_id, Scope.CREATE)
        if not request.HasField("seat"):
            raise bad_request("seat", "is required")

        def reissue(draft: Draft) -> int:
            referee.seat_of(draft.position, request.seat)
            if not policy.took_seat(caller, draft.record, request.seat):
                raise policy.refused(caller, "the owner token or API key that took the seat")
            draft.add(referee.reissue_token(draft.position, draft.now, request.seat))
            return request.seat

        access = await self._change_once(caller, request, match, reissue)
        return v1.ReissueSeatTokenResponse(seat=access)

    async def _change_once(
        self,
        caller: Caller,
        request: v1.JoinMatchRequest | v1.ReissueSeatTokenRequest,
        match: LiveMatch,
        give_seat: Callable[[Draft], int],
    ) -> v1.SeatAccess:
        async def change(ticket: Ticket) -> None:
            await match.change(lambda draft: ticket.stamp(draft, give_seat(draft)))

        return self._access(await self._backend.once(caller, request.request_id, request, change))

    def _access(self, receipt: Receipt) -> v1.SeatAccess:
        return self._backend.tokens.seat_access(receipt.match_id, receipt.seat, receipt.generation)
