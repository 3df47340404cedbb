"""Moving, watching, and ending a match early."""

from collections.abc import AsyncGenerator, Awaitable
from contextlib import aclosing, suppress
from functools import partial
from typing import Final

from cardhall import v1
from cardhall.match import referee, wire
from cardhall.match.milliseconds import timestamp
from cardhall.match.position import Position
from cardhall.match.record import Record
from cardhall.match.refusals import Reason, Refusal, bad_request
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.api.checks import check_seat_changes
from cardhall.service.api.context import ApiContext
from cardhall.service.runtime import moves
from cardhall.service.runtime.draft import Draft
from cardhall.service.runtime.follow import follow
from cardhall.service.runtime.live import LiveMatch
from cardhall.service.runtime.watcher import Watcher

_OWNERS_REASONS: Final = (
    v1.SeatForfeited.REASON_RESIGNED,
    v1.SeatForfeited.REASON_ABSENT,
    v1.SeatForfeited.REASON_DISQUALIFIED,
)


class PlayHandlers:
    def __init__(self, context: ApiContext) -> None:
        self._context = context

    async def submit_move(
        self, caller: Caller, request: v1.SubmitMoveRequest
    ) -> v1.SubmitMoveResponse:
        match = await self._context.open_match(caller, request.match_id, allow_stale=True)
        policy.seat_of(caller, match.position, match.record)
        try:
            sequence = await moves.submit(match, request, partial(policy.seat_of, caller))
        except Refusal as refusal:
            await self.note_refused_move(caller, match, refusal)
            raise
        return v1.SubmitMoveResponse(move_number=request.move_number, sequence=sequence)

    async def watch_match(
        self, caller: Caller, request: v1.WatchMatchRequest
    ) -> AsyncGenerator[bytes, None]:
        """Its responses are already serialized."""
        match = await self._context.open_match(caller, request.match_id)
        if caller.seat is None:
            await self._context.check_unsealed(match)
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
            seat = policy.seat_of(caller, draft.position, draft.record)
            if draft.position.seats[seat].forced_moves != request.enabled:
                draft.add(
                    referee.set_forced_moves(draft.position, draft.now, seat, request.enabled)
                )
                check_seat_changes(self._context.limits, draft.position, seat)

        await (await self._context.open_match(caller, request.match_id)).change(change)
        return v1.SetForcedMovesResponse()

    async def resign(self, caller: Caller, request: v1.ResignRequest) -> v1.ResignResponse:
        def resign(draft: Draft) -> None:
            seat = policy.seat_of(caller, draft.position, draft.record)
            _forfeit_once(draft, seat, v1.SeatForfeited.REASON_RESIGNED)

        await (await self._context.open_match(caller, request.match_id)).change(resign)
        return v1.ResignResponse()

    async def forfeit_seat(
        self, caller: Caller, request: v1.ForfeitSeatRequest
    ) -> v1.ForfeitSeatResponse:
        match = await self._open_as_owner(caller, request.match_id)
        if not request.HasField("seat"):
            raise bad_request("seat", "is required")
        reason = request.reason or v1.SeatForfeited.REASON_DISQUALIFIED
        if reason not in _OWNERS_REASONS:
            raise bad_request("reason", "must be RESIGNED, ABSENT or DISQUALIFIED")
        await match.change(lambda draft: _forfeit_once(draft, request.seat, reason))
        return v1.ForfeitSeatResponse()

    async def abort_match(
        self, caller: Caller, request: v1.AbortMatchRequest
    ) -> v1.AbortMatchResponse:
        match = await self._open_as_owner(caller, request.match_id)

        def abort(draft: Draft) -> None:
            if draft.position.status != v1.MATCH_STATUS_ABORTED:
                draft.add(referee.end(draft.position, draft.now, v1.MATCH_STATUS_ABORTED))

        await match.change(abort)
        return v1.AbortMatchResponse()

    async def _open_as_owner(self, caller: Caller, match_id: str) -> LiveMatch:
        match = await self._context.open_match(caller, match_id)
        if not caller.is_admin and not policy.owns(caller, match.record):
            raise policy.refused(caller, "the match's owner or an admin")
        return match

    # Shared with the Play stream.

    async def note_refused_move(self, caller: Caller, match: LiveMatch, refusal: Refusal) -> None:
        """Record the incident, which in a tournament may forfeit the seat."""
        if caller.seat is None or refusal.reason in (
            Reason.STORE_UNAVAILABLE,
            Reason.BAD_CREDENTIALS,
        ):
            return
        incident = v1.Incident(seat=caller.seat, refused_move=refusal.to_message())
        noted = self._note(match, incident)
        if match.record.max_errors and is_error(incident):
            await self._context.runtime.tasks.finish(self._count_error(match, caller.seat, noted))

    def watcher(self, caller: Caller, match: LiveMatch, options: v1.WatchOptions) -> Watcher:
        check = _let_anybody_watch if caller.seat is None else partial(policy.seat_of, caller)
        return Watcher(match, caller.seat, options, self._context.clock, check)

    def note_disconnection(self, caller: Caller, match: LiveMatch) -> None:
        if caller.seat is not None and match.position.status == v1.MATCH_STATUS_RUNNING:
            left = v1.Incident.Disconnection()
            self._note(match, v1.Incident(seat=caller.seat, disconnection=left))

    async def _count_error(self, match: LiveMatch, seat: int, noted: Awaitable[None]) -> None:
        def forfeit(draft: Draft) -> None:
            reason = v1.SeatForfeited.REASON_ERRORS
            draft.add(referee.forfeit(draft.position, draft.now, seat, reason))

        # The seat must hear why its move was refused, whatever comes of this.
        with suppress(Refusal):
            await noted
            incidents = await self._context.store.incidents(match.id)
            if sum(it.seat == seat and is_error(it) for it in incidents) >= match.record.max_errors:
                await match.change(forfeit)

    def _note(self, match: LiveMatch, incident: v1.Incident) -> Awaitable[None]:
        context = self._context
        incident.time.CopyFrom(timestamp(context.clock.now()))
        incident.move_number = match.position.move_number
        keep = context.limits.incidents_per_seat
        return context.runtime.tasks.spawn(context.store.add_incident(match.id, incident, keep))


def _forfeit_once(draft: Draft, seat: int, reason: v1.SeatForfeited.Reason.ValueType) -> None:
    if not referee.seat_of(draft.position, seat).forfeited:
        draft.add(referee.forfeit(draft.position, draft.now, seat, reason))


def _let_anybody_watch(position: Position, record: Record) -> None:
    """A spectator's right to watch does not change with the position."""


def is_error(incident: v1.Incident) -> bool:
    """Whether the move itself was wrong, and not merely late."""
    return incident.refused_move.reason in ("ILLEGAL_MOVE", "MALFORMED_MOVE", "WRONG_GAME")
