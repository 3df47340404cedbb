"""Taking, leaving and handing over seats."""

from collections.abc import Callable
from dataclasses import replace

from cardhall import v1
from cardhall.match import referee
from cardhall.match.position import Position
from cardhall.match.record import Occupant, Record
from cardhall.match.refusals import Reason, Refusal, bad_request
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.access.keys import Scope
from cardhall.service.access.tokens import Grant, Role
from cardhall.service.api.checks import check_bot, check_seat_changes, occupant_for
from cardhall.service.api.context import ApiContext, RequestClaim
from cardhall.service.runtime.draft import Draft
from cardhall.service.runtime.live import LiveMatch
from cardhall.service.store import Receipt


class SeatingHandlers:
    def __init__(self, context: ApiContext) -> None:
        self._context = context

    async def join_match(
        self, caller: Caller, request: v1.JoinMatchRequest
    ) -> v1.JoinMatchResponse:
        context = self._context
        match = await context.open_match(caller, request.match_id, Scope.CREATE)
        by_owner = policy.owns(caller, match.record)
        if caller.seat is not None:
            raise policy.refused(caller, "an invitation code or an API key")
        if request.HasField("bot") and not by_owner:
            raise policy.refused(caller, "the match's owner, to seat a bot")
        if match.position.setup.header.origin.rematch_of and not by_owner:
            raise Refusal(Reason.SEAT_TAKEN, "a rematch's seats are kept for their old players")
        if match.record.is_reserved and not by_owner:
            raise Refusal(Reason.SEAT_TAKEN, "this table's seats are kept for its pool's players")

        def join(draft: Draft) -> int:
            seat = request.seat if request.HasField("seat") else None
            if request.HasField("bot"):
                return draft.seat_bot(
                    seat, check_bot(context.limits, request.bot, draft.position.setup.game)
                )
            occupant = occupant_for(context.limits, request.player, caller, by_owner)
            return draft.seat_player(seat, occupant, request.player.forced_moves)

        access = await self._change_once(caller, request, match, join)
        if request.HasField("bot"):
            access.ClearField("token")
        return v1.JoinMatchResponse(seat=access)

    async def leave_match(
        self, caller: Caller, request: v1.LeaveMatchRequest
    ) -> v1.LeaveMatchResponse:
        # As a guest, since a retry comes with a token that its first try made void.
        guest = replace(caller, grant=Grant(Role.GUEST, seat_grant_of(caller).match_id))
        match = await self._context.open_match(guest, request.match_id)
        await match.change(lambda draft: give_up_seat(draft, caller))
        return v1.LeaveMatchResponse()

    async def get_seat_token(
        self, caller: Caller, request: v1.GetSeatTokenRequest
    ) -> v1.GetSeatTokenResponse:
        match = await self._context.open_match(caller, request.match_id, Scope.CREATE)
        if not request.HasField("seat"):
            raise bad_request("seat", "is required")
        _check_took_seat(caller, match.position, match.record, request.seat)
        referee.check_player(match.position, request.seat)
        serial = match.record.token_serial(match.position, request.seat)
        access = self._context.tokens.seat_access(match.id, request.seat, serial)
        return v1.GetSeatTokenResponse(seat=access)

    async def reissue_seat_token(
        self, caller: Caller, request: v1.ReissueSeatTokenRequest
    ) -> v1.ReissueSeatTokenResponse:
        match = await self._context.open_match(caller, request.match_id, Scope.CREATE)
        if not request.HasField("seat"):
            raise bad_request("seat", "is required")

        def reissue(draft: Draft) -> int:
            _check_took_seat(caller, draft.position, draft.record, request.seat)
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
        async def change(claim: RequestClaim) -> None:
            def act(draft: Draft) -> None:
                seat = give_seat(draft)
                check_seat_changes(self._context.limits, draft.position, seat)
                claim.attach_to(draft, seat, draft.issue_token(seat))

            await match.change(act)

        return self._access(await self._context.once(caller, request.request_id, request, change))

    def _access(self, receipt: Receipt) -> v1.SeatAccess:
        return self._context.tokens.seat_access(receipt.match_id, receipt.seat, receipt.generation)


def seat_grant_of(caller: Caller) -> Grant:
    """What the caller's seat token says, whether or not it has been made void since."""
    if caller.grant is None or caller.grant.role is not Role.SEAT:
        raise policy.refused(caller, "the seat's token")
    return caller.grant


def give_up_seat(draft: Draft, caller: Caller) -> None:
    """Nothing happens if this very token has given the seat up already."""
    grant, position, record = seat_grant_of(caller), draft.position, draft.record
    is_taken = referee.seat_of(position, grant.seat).taken
    if is_taken or record.token_serial(position, grant.seat) != grant.serial:
        seat = policy.seat_of(caller, position, record)
        draft.add(referee.leave(position, draft.now, seat))
        nobody = Occupant(serial_offset=record.occupants[seat].serial_offset)
        draft.record = record.seating(seat, nobody)


def _check_took_seat(caller: Caller, position: Position, record: Record, seat: int) -> None:
    referee.seat_of(position, seat)
    if not policy.took_seat(caller, record, seat):
        raise policy.refused(caller, "the owner token or API key that took the seat")
