"""AdminService."""

from dataclasses import replace

from cardhall import v1
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.api.backend import Backend
from cardhall.service.errors import bad_request, unknown_match
from cardhall.service.hall.tags import tag
from cardhall.service.match import referee
from cardhall.service.match.record import Record
from cardhall.service.match.setup import MATCH_ID
from cardhall.service.store import Query, Tag


class Admin:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    async def delete_match(
        self, caller: Caller, request: v1.DeleteMatchRequest
    ) -> v1.DeleteMatchResponse:
        policy.check_operator(caller)
        backend = self._backend
        # Not by loading it, since a damaged match must be deletable too.
        if not (
            MATCH_ID.fullmatch(request.match_id) and await backend.store.describe(request.match_id)
        ):
            raise unknown_match(request.match_id)
        await backend.hall.delete(request.match_id)
        backend.house.log.info("match deleted", match_id=request.match_id, key=caller.key_id)
        return v1.DeleteMatchResponse()

    async def erase_player(
        self, caller: Caller, request: v1.ErasePlayerRequest
    ) -> v1.ErasePlayerResponse:
        policy.check_operator(caller)
        if request.HasField("match_seat"):
            count = await self._erase_seat(request.match_seat)
        elif request.player_id:
            count = await self._erase_everywhere(request.player_id)
        else:
            raise bad_request("player_id", "or match_seat is required")
        self._backend.house.log.info("player erased", matches=count, key=caller.key_id)
        return v1.ErasePlayerResponse(match_count=count)

    async def _erase_seat(self, where: v1.ErasePlayerRequest.MatchSeat) -> int:
        if not where.HasField("seat"):
            raise bad_request("match_seat.seat", "is required")
        match = await self._backend.hall.find(where.match_id)
        referee.seat_of(match.position, where.seat)
        await self._backend.house.tasks.finish(match.rewrite(lambda it: _erased(it, where.seat)))
        return 1

    async def _erase_everywhere(self, player_id: str) -> int:
        def erase(record: Record) -> Record:
            for seat, occupant in enumerate(record.occupants):
                if occupant.player_id == player_id:
                    record = _erased(record, seat)
            return record

        backend, count = self._backend, 0
        query = Query(limit=100, tags=[Tag(tag("player", player_id), None)], everything=True)
        while page := await backend.store.find(query):
            for listed in page:
                match = await backend.hall.find(listed.summary.match_id)
                await backend.house.tasks.finish(match.rewrite(erase))
            count += len(page)
        return count


def _erased(record: Record, seat: int) -> Record:
    return record.seating(seat, replace(record.occupants[seat], name="", player_id=""))
