"""Looking back at stored matches: their logs, positions and incidents."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from typing import Final

from cardhall import v1
from cardhall.match.position import Position
from cardhall.match.record import Record
from cardhall.match.refusals import bad_request
from cardhall.match.replay.loop import full_entry
from cardhall.match.replay.paced import replayed
from cardhall.match.updates.at_move import viewer_of, wanted_move
from cardhall.match.updates.descriptions import described_entry
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.access.keys import Scope
from cardhall.service.api.context import ApiContext

ENTRIES_IN_A_CHUNK: Final = 1000


class LogHandlers:
    def __init__(self, context: ApiContext) -> None:
        self._context = context

    async def get_log(
        self, caller: Caller, request: v1.GetLogRequest
    ) -> AsyncGenerator[v1.GetLogResponse, None]:
        slots = self._context.replays.slots
        async with slots.hold(caller.identity):
            find = self._opened_log if request.log_id else self._stored_log
            first_chunk, positions = await find(caller, request)
        entry_of = described_entry if request.include_descriptions else full_entry
        async with aclosing(_chunks(first_chunk, positions, entry_of)) as chunks:
            while True:
                # Not while sending, which waits for the client.
                async with slots.hold(caller.identity):
                    chunk = await anext(chunks, None)
                if chunk is None:
                    return
                yield v1.GetLogResponse(log=chunk)

    async def _stored_log(
        self, caller: Caller, request: v1.GetLogRequest
    ) -> tuple[v1.Log, AsyncIterator[Position]]:
        match = await self._context.open_match(caller, request.match_id)
        await self._context.check_may_reveal(caller, match, "its log")
        if request.include_player_ids and not policy.reads_notes(caller, match.record):
            raise policy.refused(caller, "the match's owner or an admin, to include player ids")
        header = match.position.setup.header
        notes = await notes_for(self._context, caller, request, match.id, match.record)
        positions = match.journal.replay(Position.opening(header), match.position.number)
        return v1.Log(header=header, notes=notes), positions

    async def _opened_log(
        self, caller: Caller, request: v1.GetLogRequest
    ) -> tuple[v1.Log, AsyncIterator[Position]]:
        policy.check_scope(caller, Scope.READ)
        if request.match_id:
            raise bad_request("log_id", "cannot be given with a match_id")
        log = self._context.replays.opened_log(request.log_id, caller).log
        positions = replayed(Position.opening(log.header), log.entries)
        return v1.Log(header=log.header, notes=log.notes), positions

    async def get_position(
        self, caller: Caller, request: v1.GetPositionRequest
    ) -> v1.GetPositionResponse:
        replays = self._context.replays
        async with replays.slots.hold(caller.identity):
            match = await self._context.open_match(caller, request.match_id)
            latest, checkpoints = match.position, replays.timeline_of(match)
            viewer = viewer_of(request.vantage, latest, default=caller.seat)
            if viewer not in (None, caller.seat):
                await self._context.check_may_reveal(caller, match, "that view")
            elif caller.seat is None:
                await self._context.check_unsealed(match)
            move_number = wanted_move(request.vantage, latest.move_number)
            if request.vantage.HasField("move_number"):
                replays.keep_loaded(match, caller)
            found = await checkpoints.at_move(move_number, latest.number)
            update = found.update(viewer, match.record, request.vantage.include_descriptions)
            return v1.GetPositionResponse(update=update)

    async def list_incidents(
        self, caller: Caller, request: v1.ListIncidentsRequest
    ) -> v1.ListIncidentsResponse:
        async with self._context.replays.slots.hold(caller.identity):
            match = await self._context.open_match(caller, request.match_id)
        if caller.seat is None:
            if not policy.reads_notes(caller, match.record):
                raise policy.refused(caller, "a seat's token, the match's owner or an admin")
            await self._context.check_may_reveal(caller, match, "a list of its refused moves")
        incidents = await self._context.store.incidents(match.id)
        return v1.ListIncidentsResponse(
            incidents=[each for each in incidents if caller.seat in (None, each.seat)]
        )


async def _chunks(
    chunk: v1.Log, positions: AsyncIterator[Position], entry_of: Callable[[Position], v1.LogEntry]
) -> AsyncGenerator[v1.Log, None]:
    """The log with its events, in chunks. The first comes with its header and notes set."""
    async for position in positions:
        chunk.entries.append(entry_of(position))
        if len(chunk.entries) == ENTRIES_IN_A_CHUNK or position.is_over:
            yield chunk
            chunk = v1.Log()


async def notes_for(
    context: ApiContext,
    caller: Caller,
    request: v1.GetLogRequest | v1.ExportLogsRequest | v1.ExportResultsRequest,
    match_id: str,
    record: Record,
) -> v1.LogNotes:
    trusted = policy.reads_notes(caller, record)
    notes = v1.LogNotes(labels=record.labels if trusted else None, imported=record.imported)
    for seat, occupant in enumerate(record.occupants):
        # An id that an opponent's own API key gave is not the owner's to see.
        shown = request.include_player_ids and (
            caller.is_admin or (trusted and policy.took_seat(caller, record, seat))
        )
        notes.occupants.add(name=occupant.name, player_id=occupant.player_id if shown else "")
    if record.tournament_id and context.deal_lookup:
        found = await context.deal_lookup(match_id, record)
        if found is not None:
            deal, counts = found
            place = v1.LogNotes.Tournament(
                tournament_id=record.tournament_id, deal=deal, counts=counts
            )
            notes.tournament.CopyFrom(place)
    return notes
