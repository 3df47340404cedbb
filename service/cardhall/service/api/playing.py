"""Moving, watching, and ending a match early."""

from collections.abc import AsyncGenerator, Awaitable
from contextlib import aclosing, suppress
from functools import partial

from cardhall import v1
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.api.backend import Backend
from cardhall.service.api.rush import Rush
from cardhall.service.clock import timestamp
from cardhall.service.errors import Reason, Refusal
from cardhall.service.hall import moves
from cardhall.service.hall.draft import Draft
from cardhall.service.hall.follow import follow
from cardhall.service.hall.live import LiveMatch
from cardhall.service.hall.watch import Watcher
from cardhall.service.match import referee, wire
from cardhall.service.match.position import Position


class Playing:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._rush = Rush()

    async def submit_move(
        self, caller: Caller, request: v1.SubmitMoveRequest
    ) -> v1.SubmitMoveResponse:
        match = await self._backend.visit(caller, request.match_id, hurried=True)
        if self._rush.note(match.id):
            await self._rush.gather()
        sequence = await self.move(caller, match, request)
        return v1.SubmitMoveResponse(move_number=request.move_number, sequence=sequence)

    async def watch_match(
        self, caller: Caller, request: v1.WatchMatchRequest
    ) -> AsyncGenerator[bytes, None]:
        """Its responses are already serialized."""
        match = await self._backend.visit(caller, request.match_id)
        if caller.seat is None:
            await self._backend.check_unsealed(match)
        async with aclosing(follow(self.watcher(caller, match, request.options))) as updates:
            try:
                async for update in updates:
                    yield wire.watch_response(update)
            except Refusal:
                raise
            except BaseException:
                self.note_disconnection(caller, match)
                raise

    async def set_forced_moves(
        self, caller: Caller, request: v1.SetForcedMovesRequest
    ) -> v1.SetForcedMovesResponse:
        def change(draft: Draft) -> None:
            seat = policy.seat_of(caller, draft.position)
            if draft.position.seats[seat].forced_moves != request.enabled:
                draft.add(
                    referee.set_forced_moves(draft.position, draft.now, seat, request.enabled)
                )

        await (await self._backend.visit(caller, request.match_id)).change(change)
        return v1.SetForcedMovesResponse()

    async def resign(self, caller: Caller, request: v1.ResignRequest) -> v1.ResignResponse:
        def resign(draft: Draft) -> None:
            seat = policy.seat_of(caller, draft.position)
            if not draft.position.seats[seat].forfeited:
                reason = v1.SeatForfeited.REASON_RESIGNED
                draft.add(referee.forfeit(draft.position, draft.now, seat, reason))

        await (await self._backend.visit(caller, request.match_id)).change(resign)
        return v1.ResignResponse()

    async def abort_match(
        self, caller: Caller, request: v1.AbortMatchRequest
    ) -> v1.AbortMatchResponse:
        match = await self._backend.visit(caller, request.match_id)
        if not caller.is_admin and not policy.owns(caller, match.record):
            raise policy.refused(caller, "the match's owner or an admin")

        def abort(draft: Draft) -> None:
            if draft.position.status != v1.MATCH_STATUS_ABORTED:
                draft.add(referee.end(draft.position, draft.now, v1.MATCH_STATUS_ABORTED))

        await match.change(abort)
        return v1.AbortMatchResponse()

    # Shared with the Play stream.

    async def move(self, caller: Caller, match: LiveMatch, request: v1.SubmitMoveRequest) -> int:
        """The sequence number of the move's event."""
        seat = policy.seat_of(caller, match.position)
        try:
            return await moves.submit(match, request, partial(policy.seat_of, caller))
        except Refusal as refusal:
            if refusal.reason is not Reason.STORE_UNAVAILABLE:
                incident = v1.Incident(seat=seat, refused_move=refusal.to_message())
                noted = self._note(match, incident)
                if match.record.max_errors and is_error(incident):
                    await self._backend.house.tasks.finish(self._count_error(match, seat, noted))
            raise

    def watcher(self, caller: Caller, match: LiveMatch, options: v1.WatchOptions) -> Watcher:
        check = _let_anybody_watch if caller.seat is None else partial(policy.seat_of, caller)
        return Watcher(match, caller.seat, options, self._backend.clock, check)

    def note_disconnection(self, caller: Caller, match: LiveMatch) -> None:
        if caller.seat is not None and match.position.status == v1.MATCH_STATUS_RUNNING:
            left = v1.Incident.Disconnection()
            self._note(match, v1.Incident(seat=caller.seat, disconnection=left))

    async def _count_error(self, match: LiveMatch, seat: int, noted: Awaitable[None]) -> None:
        def forfeit(draft: Draft) -> None:
            reason = v1.SeatForfeited.REASON_ERRORS
            draft.add(referee.forfeit(draft.position, draft.now, seat, reason))

        with suppress(
            Refusal
        ):  # The seat must hear why its move was refused, whatever comes of it.
            await noted
            incidents = await self._backend.store.incidents(match.id)
            if sum(it.seat == seat and is_error(it) for it in incidents) >= match.record.max_errors:
                await match.change(forfeit)

    def _note(self, match: LiveMatch, incident: v1.Incident) -> Awaitable[None]:
        backend = self._backend
        incident.time.CopyFrom(timestamp(backend.clock.now()))
        incident.move_number = match.position.move_number
        keep = backend.limits.incidents_per_seat
        return backend.house.tasks.spawn(backend.store.add_incident(match.id, incident, keep))


def _let_anybody_watch(position: Position) -> None:
    """A spectator's right to watch does not change with the position."""


def is_error(incident: v1.Incident) -> bool:
    """Whether the move itself was wrong, and not merely late."""
    return incident.refused_move.reason in ("ILLEGAL_MOVE", "MALFORMED_MOVE", "WRONG_GAME")
