"""ReviewMatch. Searching is slow, so workers do it, a few choices at a time."""

from time import process_time
from typing import Final, NamedTuple

from cardhall import v1
from cardhall.analysis.review import real_choices, review_decision
from cardhall.match import referee
from cardhall.match.game_faults import GameFailed
from cardhall.match.log.matches import StoredMatch
from cardhall.match.position import Position
from cardhall.match.refusals import Reason, Refusal, bad_request
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.access.hidden_cards import check_sees_all_cards, sees_all_cards
from cardhall.service.access.keys import Scope
from cardhall.service.api.checks import check_workers_have
from cardhall.service.api.context import ApiContext
from cardhall.service.limits import RateLimiter
from cardhall.workers.fair_slots import FairSlots

_CHOICES_IN_A_RESPONSE: Final = 10
_SECONDS_FOR_A_RESPONSE: Final = 2  # Of CPU. It ends with the choice that passes this.
_REVIEWS_AT_ONCE: Final = 2  # For each caller.


class _Subject(NamedTuple):
    log: bytes  # Serialized, without its events.
    opening: Position
    move_count: int
    seat: int | None  # None for every seat.


class ReviewHandlers:
    def __init__(self, context: ApiContext) -> None:
        self._context = context
        self._slots = FairSlots(per_caller=_REVIEWS_AT_ONCE)
        self._allowance = RateLimiter(context.limits, "reviews_per_minute", "calls for a review")
        context.each_second.append(lambda: self._allowance.forget_idle(context.clock.now()))

    async def review_match(
        self, caller: Caller, request: v1.ReviewMatchRequest
    ) -> v1.ReviewMatchResponse:
        context = self._context
        async with self._slots.hold(caller.identity):
            log, opening, moves, seat = await self._find(caller, request)
            check_workers_have(opening.setup.game.id, "match", "a review")
            if seat is not None:
                referee.seat_of(opening, seat)
            if request.from_move >= moves:
                return v1.ReviewMatchResponse()
            self._allowance.spend(caller.identity, context.clock.now())
            return await context.runtime.workers.run(
                _review_some, log, seat, request.from_move, caller=caller.identity, kind="review"
            )

    async def _find(self, caller: Caller, request: v1.ReviewMatchRequest) -> _Subject:
        context, seat = self._context, request.seat if request.HasField("seat") else None
        if request.log_id:
            policy.check_scope(caller, Scope.READ)
            if request.match_id:
                raise bad_request("log_id", "cannot be given with a match_id")
            opened = context.replays.opened_log(request.log_id, caller)
            log, opening = opened.log.SerializeToString(), opened.checkpoints.opening
            return _Subject(log, opening, opened.match.move_number, seat)
        match = await context.open_match(caller, request.match_id)
        if not match.position.is_over:
            message = "the match is not over, and a review would show every seat's moves"
            raise Refusal(Reason.MATCH_NOT_OVER, message)
        await context.check_unsealed(match)
        header = match.position.setup.header
        if caller.seat is None or seat not in (None, caller.seat):
            check_sees_all_cards(caller, header, match.record, "a review of others' moves")
        elif not sees_all_cards(caller, header, match.record):
            seat = caller.seat
        context.replays.keep_loaded(match, caller)
        opening = context.replays.timeline_of(match).opening
        return _Subject(bytes(match.journal), opening, match.position.move_number, seat)


def _review_some(log: bytes, seat: int | None, first: int) -> v1.ReviewMatchResponse:
    choices = real_choices(StoredMatch(v1.Log.FromString(log)), seat)
    response, deadline = v1.ReviewMatchResponse(), process_time() + _SECONDS_FOR_A_RESPONSE
    for decision in (it for it in choices if it.move_number >= first):
        late = decision.move_number > first and process_time() > deadline
        if late or len(response.moves) == _CHOICES_IN_A_RESPONSE:
            response.next_move = decision.move_number
            break
        try:
            move = review_decision(decision)
        except GameFailed as fault:
            raise Refusal(Reason.SERVER_FAULT, f"there is no review, because {fault}") from None
        if move is None:
            continue
        response.moves.add(
            move_number=move.move_number,
            seat=move.seat,
            choice=move.choice,
            suggestion=move.suggestion,
            cost=move.cost,
            standard_error=move.standard_error,
            mistake=move.is_mistake,
        )
    return response
