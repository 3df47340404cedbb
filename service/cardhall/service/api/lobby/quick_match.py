"""QuickMatch, and the calls that follow and cancel its wait."""

from collections.abc import AsyncGenerator
from dataclasses import replace
from functools import partial
from typing import Final

from cardhall import v1
from cardhall.match import referee
from cardhall.match.milliseconds import SECOND, duration
from cardhall.match.record import Occupant, Pool, Rating, Record
from cardhall.match.refusals import bad_request
from cardhall.match.setup import new_header
from cardhall.match.time_control import read_span
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.access.keys import Scope
from cardhall.service.access.tokens import Grant, Role
from cardhall.service.api.checks import check_labels, check_text, occupant_for
from cardhall.service.api.context import ApiContext, RequestClaim
from cardhall.service.api.lobby.matchmaker import Matchmaker, WaitingPlayer
from cardhall.service.api.matches.seating import give_up_seat, seat_grant_of
from cardhall.service.runtime.draft import Draft
from cardhall.service.runtime.live import LiveMatch

_DEFAULT_WAIT: Final = 30 * SECOND
_DEFAULT_TIMING: Final = v1.Timing(move_limit=duration(60 * SECOND))
_DEFAULT_WINDOW: Final = 100
_DEFAULT_WIDENING: Final = 10
_LARGEST_RATING: Final = 1e9


class QuickMatchHandlers:
    def __init__(self, context: ApiContext) -> None:
        self._context = context
        self._matchmaker = Matchmaker(context)
        context.each_second.append(self._matchmaker.merge_tables_if_due)

    async def quick_match(
        self, caller: Caller, request: v1.QuickMatchRequest
    ) -> v1.QuickMatchResponse:
        policy.check_scope(caller, Scope.CREATE)
        context, player = self._context, self._waiting_player(caller, request)

        async def seat(claim: RequestClaim) -> None:
            context.charge_for_match(caller)
            await self._matchmaker.seat(player, claim)

        receipt = await context.once(caller, request.request_id, request, seat)
        access = context.tokens.seat_access(receipt.match_id, receipt.seat, receipt.generation)
        return v1.QuickMatchResponse(seat=access)

    async def watch_quick_match(
        self, caller: Caller, request: v1.WatchQuickMatchRequest
    ) -> AsyncGenerator[v1.WatchQuickMatchResponse, None]:
        match_id, sent = request.match_id, None
        while True:
            caller, match = await self._present_table(caller, match_id)
            match_id, version, position = match.id, match.changed.version, match.position
            seat = policy.seat_of(caller, position, match.record)
            started = position.state is not None
            if not started:
                referee.check_not_over(position)
            serial = match.record.token_serial(position, seat)
            access = self._context.tokens.seat_access(match.id, seat, serial)
            response = v1.WatchQuickMatchResponse(seat=access, started=started)
            if response != sent:
                yield (sent := response)
            if started:
                return
            await match.changed.passed(version)

    async def cancel_quick_match(
        self, caller: Caller, request: v1.CancelQuickMatchRequest
    ) -> v1.CancelQuickMatchResponse:
        caller, match = await self._present_table(caller, request.match_id)
        while not await match.change(partial(_stop_waiting, caller)):
            caller, match = await self._present_table(caller, match.id)
        return v1.CancelQuickMatchResponse()

    async def _present_table(self, caller: Caller, match_id: str) -> tuple[Caller, LiveMatch]:
        """Follow a seat through any merges. The caller returned holds the latest seat's token."""
        context = self._context
        # As a guest, since a repeated cancellation comes with a token that the first made void.
        guest = replace(caller, grant=Grant(Role.GUEST, seat_grant_of(caller).match_id))
        match = await context.open_match(guest, match_id)
        if not match.position.setup.header.origin.quick_match:
            raise bad_request("match_id", "is not that of a quick match")
        while match.record.was_merged and match.position.seats[seat_grant_of(caller).seat].taken:
            seat = policy.seat_of(caller, match.position, match.record)
            moved = await self._matchmaker.seat_after_merge(match, seat)
            grant = Grant(Role.SEAT, moved.match_id, moved.seat, moved.generation)
            caller, match = (
                replace(caller, grant=grant),
                await context.registry.find(moved.match_id),
            )
        return caller, match

    def _waiting_player(self, caller: Caller, request: v1.QuickMatchRequest) -> WaitingPlayer:
        limits, now = self._context.limits, self._context.clock.now()
        if request.labels and not request.pool:
            raise bad_request("labels", "need a pool, since a match of the shared one has no owner")
        if request.labels and not caller.key_id:
            # Only tables with the same labels are joined, so this would be a search by them.
            raise policy.refused(caller, "an API key, to give a quick match labels")
        if request.no_bots and request.HasField("wait"):
            raise bad_request("wait", "cannot be given with no_bots")
        wait = read_span("wait", request.wait) if request.HasField("wait") else _DEFAULT_WAIT
        rating = _read_rating(request.rating, now) if request.HasField("rating") else None
        occupant = occupant_for(limits, request.player, caller, by_owner=False)
        header = new_header(
            request.game_id,
            request.seat_count if request.HasField("seat_count") else None,
            request.options,
            request.timing if request.HasField("timing") else _DEFAULT_TIMING,
            now,
            private=request.private,
            origin=v1.Origin(quick_match=True),
            table_rules=request.table_rules,
        )
        record = Record(
            (Occupant(),) * header.seat_count,
            owner=caller.key_id if request.pool else "",
            creator=caller.identity,
            labels=check_labels(limits, request.labels),
            pool=Pool(check_text(limits, "pool", request.pool), bool(rating), request.no_bots),
        )
        fill_time = None if request.no_bots else now + wait
        return WaitingPlayer(
            replace(occupant, rating=rating), request.player.forced_moves, fill_time, header, record
        )


def _stop_waiting(caller: Caller, draft: Draft) -> bool:
    """False if the player has been moved to another table meanwhile."""
    if draft.record.was_merged and draft.position.seats[seat_grant_of(caller).seat].taken:
        return False
    give_up_seat(draft, caller)
    position = draft.position
    if not position.is_over and len(position.open_seats) == len(position.seats):
        draft.add(referee.end(position, draft.now, v1.MATCH_STATUS_ABORTED))
    return True


def _read_rating(rating: v1.Rating, now: int) -> Rating:
    for field, figure in rating.ListFields():
        least = -_LARGEST_RATING if field.name == "value" else 0
        if not least <= figure <= _LARGEST_RATING:
            problem = f"must be from {least:,.0f} to {_LARGEST_RATING:,.0f}"
            raise bad_request(f"rating.{field.name}", problem)
    return Rating(
        rating.value,
        rating.window if rating.HasField("window") else _DEFAULT_WINDOW,
        rating.widening if rating.HasField("widening") else _DEFAULT_WIDENING,
        rating.max_window if rating.HasField("max_window") else None,
        since=now,
    )
