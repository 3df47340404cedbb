"""Looking back at stored matches: their logs, positions and incidents."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Final

from cardhall import v1
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.api.backend import Backend
from cardhall.service.api.finding import page_token_after, query_for
from cardhall.service.errors import Reason, Refusal
from cardhall.service.match.position import Position
from cardhall.service.match.record import Record
from cardhall.service.match.replay import full_entry, replayed
from cardhall.service.match.updates import ALL_CARDS
from cardhall.service.match.vantage import Moment, viewer_of
from cardhall.service.store import Stored

_ENTRIES_IN_A_STRETCH: Final = 1000
_EXPORT_PAGE: Final = 50
_OVER: Final = (v1.MATCH_STATUS_FINISHED, v1.MATCH_STATUS_ABORTED, v1.MATCH_STATUS_EXPIRED)


class Logs:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    async def get_log(
        self, caller: Caller, request: v1.GetLogRequest
    ) -> AsyncGenerator[v1.GetLogResponse, None]:
        match = await self._backend.visit(caller, request.match_id)
        if not match.position.is_over:
            raise _not_over("its log, which holds the seed,")
        await self._backend.check_unsealed(match)
        if request.include_player_ids and not policy.reads_notes(caller, match.record):
            raise policy.refused(caller, "the match's owner or an admin, to include player ids")
        stored = Stored(bytes(match.journal), match.record, None)
        async with aclosing(_stretches(stored, caller, request.include_player_ids)) as stretches:
            async for log in stretches:
                yield v1.GetLogResponse(log=log)

    async def export_logs(
        self, caller: Caller, request: v1.ExportLogsRequest
    ) -> AsyncGenerator[v1.ExportLogsResponse, None]:
        store, limits = self._backend.store, self._backend.limits
        query = query_for(limits, caller, request.filter, request.resume_token, _EXPORT_PAGE)
        statuses = [status for status in query.statuses or _OVER if status in _OVER]
        while statuses and (page := await store.find(replace(query, statuses=statuses))):
            for listed in page:
                if await self._backend.is_sealed(listed.summary.match_id, listed.record):
                    continue
                stored = await store.load(listed.summary.match_id)
                if stored is None:
                    continue  # Deleted since the page was read.
                async for log in _stretches(stored, caller, request.include_player_ids):
                    last = log.entries[-1].HasField("end")
                    token = page_token_after(listed) if last else ""
                    yield v1.ExportLogsResponse(log=log, resume_token=token)
            query = replace(query, before=page[-1].place)

    async def get_position(
        self, caller: Caller, request: v1.GetPositionRequest
    ) -> v1.GetPositionResponse:
        match = await self._backend.visit(caller, request.match_id)
        latest, vantage = match.position, request.vantage
        viewer = viewer_of(vantage, latest, default=caller.seat)
        if not latest.is_over and viewer not in (None, caller.seat):
            raise _not_over("all cards" if viewer is ALL_CARDS else "another seat's view")
        if caller.seat is None or viewer not in (None, caller.seat):
            await self._backend.check_unsealed(match)
        opening = Position.opening(latest.setup.header)
        moment = Moment(opening, vantage.move_number if vantage.HasField("move_number") else None)
        async for position in match.journal.replay(opening, latest.number):
            if not moment.wants(position):
                break
        return v1.GetPositionResponse(update=moment.update(viewer, match.record))

    async def list_incidents(
        self, caller: Caller, request: v1.ListIncidentsRequest
    ) -> v1.ListIncidentsResponse:
        match = await self._backend.visit(caller, request.match_id)
        if caller.seat is None:
            if not policy.reads_notes(caller, match.record):
                raise policy.refused(caller, "a seat's token, the match's owner or an admin")
            if not match.position.is_over:
                raise _not_over("its refused moves, which can name cards,")
            await self._backend.check_unsealed(match)
        incidents = await self._backend.store.incidents(match.id)
        return v1.ListIncidentsResponse(
            incidents=[each for each in incidents if caller.seat in (None, each.seat)]
        )


def _not_over(what: str) -> Refusal:
    return Refusal(Reason.MATCH_NOT_OVER, f"the match is not over, so {what} cannot be shown yet")


async def _stretches(
    stored: Stored, caller: Caller, with_ids: bool
) -> AsyncGenerator[v1.Log, None]:
    lean = v1.Log.FromString(stored.journal)
    stretch = v1.Log(header=lean.header, notes=_notes(stored.record, caller, with_ids))
    async for position in replayed(Position.opening(lean.header), lean.entries):
        stretch.entries.append(full_entry(position))
        if len(stretch.entries) == _ENTRIES_IN_A_STRETCH or position.is_over:
            yield stretch
            stretch = v1.Log()


def _notes(record: Record, caller: Caller, with_ids: bool) -> v1.LogNotes:
    trusted = policy.reads_notes(caller, record)
    notes = v1.LogNotes(labels=record.labels if trusted else None, imported=record.imported)
    for seat, occupant in enumerate(record.occupants):
        # An id that an opponent's own API key gave is not the owner's to see.
        shown = with_ids and (
            caller.operator or (trusted and policy.took_seat(caller, record, seat))
        )
        notes.occupants.add(name=occupant.name, player_id=occupant.player_id if shown else "")
    return notes
