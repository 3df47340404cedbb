"""AdminService."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Final

from cardhall import v1
from cardhall.match.record import Record
from cardhall.match.refusals import Reason, Refusal, bad_request, unknown_match
from cardhall.match.setup import MATCH_ID
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.access.keys import Scope
from cardhall.service.api.context import ApiContext
from cardhall.service.runtime.removal import PAGE_SIZE
from cardhall.service.store import Listing, Query, Tag
from cardhall.service.store.tags import giver_of, tag

_MOST_DELETED: Final = 500
_ERASED_AT_ONCE: Final = 32  # They share a commit, which other callers' moves wait for.


class AdminHandlers:
    def __init__(self, context: ApiContext) -> None:
        self._context = context

    async def delete_match(
        self, caller: Caller, request: v1.DeleteMatchRequest
    ) -> v1.DeleteMatchResponse:
        policy.check_scope(caller, Scope.ADMIN)
        context = self._context
        # Not by loading it, since a damaged match must be deletable too.
        if not (
            MATCH_ID.fullmatch(request.match_id) and await context.store.describe(request.match_id)
        ):
            raise unknown_match(request.match_id)
        await context.registry.delete(request.match_id)
        context.runtime.log.info("match deleted", match_id=request.match_id, key=caller.used_key_id)
        return v1.DeleteMatchResponse(still_on_disk=not await context.store.purge())

    async def delete_matches(
        self, caller: Caller, request: v1.DeleteMatchesRequest
    ) -> v1.DeleteMatchesResponse:
        policy.check_scope(caller, Scope.ADMIN)
        if len(request.match_ids) > _MOST_DELETED:
            raise bad_request("match_ids", f"can hold up to {_MOST_DELETED}")
        context, response = self._context, v1.DeleteMatchesResponse()
        match_ids = list(dict.fromkeys(filter(MATCH_ID.fullmatch, request.match_ids)))
        for start in range(0, len(match_ids), PAGE_SIZE):
            found = map(context.store.describe, match_ids[start : start + PAGE_SIZE])
            listings = [listed for listed in await asyncio.gather(*found) if listed]
            chosen = await context.registry.removal.unneeded(
                listings, since=context.clock.now() + 1
            )
            if not request.dry_run:
                await context.registry.removal.delete_ended(chosen)
            response.match_ids.extend(listed.summary.match_id for listed in chosen)
        if response.match_ids and not request.dry_run:
            count = len(response.match_ids)
            context.runtime.log.info("matches deleted", matches=count, key=caller.used_key_id)
            response.still_on_disk = not await context.store.purge()
        return response

    async def erase_player(
        self, caller: Caller, request: v1.ErasePlayerRequest
    ) -> v1.ErasePlayerResponse:
        if not (caller.is_admin or (caller.key_id and Scope.CREATE in caller.scopes)):
            raise policy.refused(caller, "an admin, or the API key that seated the player")
        if request.HasField("match_seat"):
            count = await self._erase_seat(caller, request.match_seat)
        elif request.player_id:
            count = await self._erase_everywhere(caller, request.player_id)
        else:
            raise bad_request("player_id", "or match_seat is required")
        context = self._context
        context.runtime.log.info("player erased", matches=count, key=caller.used_key_id)
        still_on_disk = not await context.store.purge()
        return v1.ErasePlayerResponse(match_count=count, still_on_disk=still_on_disk)

    async def _erase_seat(self, caller: Caller, where: v1.ErasePlayerRequest.MatchSeat) -> int:
        if not where.HasField("seat"):
            raise bad_request("match_seat.seat", "is required")
        context, match_id = self._context, where.match_id
        listed = await context.store.describe(match_id) if MATCH_ID.fullmatch(match_id) else None
        if listed is None:
            raise unknown_match(match_id)
        record, seats = listed.record, range(len(listed.record.occupants))
        if not (caller.is_admin or any(_may_erase(caller, record, seat) for seat in seats)):
            await context.open_match(caller, match_id, Scope.CREATE)  # It may be a private one.

        def erase(record: Record) -> Record:
            if where.seat not in seats:
                raise bad_request("match_seat.seat", f"must be from 0 to {len(seats) - 1}")
            if not _may_erase(caller, record, where.seat):
                raise policy.refused(caller, "an admin, or the API key that seated the player")
            return _erased(record, where.seat)

        return int(await self._rewrite(listed, erase))

    async def _erase_everywhere(self, caller: Caller, player_id: str) -> int:
        def erase(record: Record) -> Record:
            for seat, occupant in enumerate(record.occupants):
                if occupant.player_id == player_id and _may_erase(caller, record, seat):
                    record = _erased(record, seat)
            return record

        context, count, damaged = self._context, 0, None
        player = Tag(tag("player", player_id), None if caller.is_admin else caller.key_id)
        query = Query(_ERASED_AT_ONCE, tags=[player], everything=True)
        while page := await context.store.find(query):
            rewrites = (self._rewrite(listed, erase) for listed in page)
            for result in await asyncio.gather(*rewrites, return_exceptions=True):
                if isinstance(result, Refusal) and result.reason is Reason.MATCH_DAMAGED:
                    damaged = result  # The player's other matches are still erased.
                elif isinstance(result, BaseException):
                    raise result
                else:
                    count += result
            query = replace(query, before=page[-1].place)
        if damaged is not None:
            raise damaged
        return count

    async def _rewrite(self, listed: Listing, edit: Callable[[Record], Record]) -> bool:
        """Without its log or its rules, which may be damaged or uninstalled."""
        context, match_id = self._context, listed.summary.match_id
        if listed.summary.damaged:
            raise context.runtime.damage.report(match_id, "its listing cannot be read")
        return await context.registry.rewrite(match_id, edit)


def _may_erase(caller: Caller, record: Record, seat: int) -> bool:
    return caller.is_admin or giver_of(record, record.occupants[seat]) == caller.key_id


def _erased(record: Record, seat: int) -> Record:
    return record.seating(seat, replace(record.occupants[seat], name="", player_id=""))
