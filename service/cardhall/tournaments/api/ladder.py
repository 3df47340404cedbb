"""The calls that only a ladder has."""

import secrets
from dataclasses import replace
from typing import Final

from cardhall import v1
from cardhall.engine import get_game
from cardhall.match.milliseconds import timestamp
from cardhall.match.refusals import Reason, Refusal, bad_request
from cardhall.service.tournament_host import (
    Caller,
    RequestClaim,
    Role,
    TooManyLive,
    TournamentHost,
    check_bot,
    refused,
)
from cardhall.tournaments.api.access import TournamentAccess, check_entrants, entrant_of
from cardhall.tournaments.api.reading import page_start
from cardhall.tournaments.runtime.scheduler import Decision
from cardhall.tournaments.scheduling.assignment import Assignment
from cardhall.tournaments.scheduling.decisions import check_not_over
from cardhall.tournaments.state.entries import NO_ENTRANT, PracticeDealt, RateChanged
from cardhall.tournaments.state.formats import State
from cardhall.tournaments.state.ladder import LadderState, RatingPoint
from cardhall.tournaments.state.settings import check_rate
from cardhall.workers.slices import Sliced

_MOST_PRACTICE_MATCHES: Final = 4  # Under way, for each entrant.
_VERSIONS_IN_A_PAGE: Final = 100


class LadderHandlers:
    def __init__(self, host: TournamentHost, access: TournamentAccess) -> None:
        self._host = host
        self._access = access

    async def start_practice(
        self, caller: Caller, request: v1.StartPracticeMatchRequest
    ) -> v1.StartPracticeMatchResponse:
        if not caller.holds(Role.ENTRANT):
            raise refused(caller, "an entrant token")
        host, scheduler = self._host, await self._access.open(caller, request.tournament_id)
        ladder = _as_ladder(scheduler.tournament.state)
        bots = self._opponents(ladder, request)

        async def start(claim: RequestClaim) -> None:
            async def decide(state: State) -> Decision:
                return self._practice(caller, _as_ladder(state), bots, request.on_stream, claim)

            host.charge(caller)
            try:
                await scheduler.change(decide)
            except TooManyLive:
                raise host.limits.exceeded("live_matches", "the ladder is full for now") from None

        receipt = await host.once(caller, request.request_id, request, start)
        seats = ladder.seats_from(receipt.seat)
        return v1.StartPracticeMatchResponse(
            seats=[host.tokens.seat_access(receipt.match_id, seat, 1) for seat in seats]
        )

    async def set_rate(
        self, caller: Caller, request: v1.SetLadderRateRequest
    ) -> v1.SetLadderRateResponse:
        async def decide(state: State) -> Decision:
            check_not_over(_as_ladder(state))
            rate = check_rate("matches_per_minute", request.matches_per_minute)
            is_new = rate != state.settings.ladder.matches_per_minute
            return Decision([RateChanged(self._host.now(), rate)] if is_new else [])

        await (await self._access.open_as_owner(caller, request.tournament_id)).change(decide)
        return v1.SetLadderRateResponse()

    async def list_history(
        self, caller: Caller, request: v1.ListRatingHistoryRequest
    ) -> v1.ListRatingHistoryResponse:
        state = _as_ladder(
            (await self._access.open(caller, request.tournament_id)).tournament.state
        )
        wanted = check_entrants(state, self._host.limits, request.entrants)
        response, first = v1.ListRatingHistoryResponse(), page_start(request.page_token)

        def fill() -> Sliced[None]:
            for number, version in enumerate(state.versions[first:], first):
                if version.history and (not wanted or version.entrant in wanted):
                    if len(response.versions) == _VERSIONS_IN_A_PAGE:
                        response.next_page_token = str(number)
                        return
                    points = list(map(_point, version.history))
                    response.versions.add(
                        entrant=version.entrant,
                        version=version.name,
                        latest=points[-1],
                        history=points,
                    )
                yield

        await self._host.in_slices(fill())
        return response

    def _opponents(self, ladder: LadderState, request: v1.StartPracticeMatchRequest) -> list[str]:
        count, game = ladder.table_size - 1, get_game(ladder.settings.game_id)
        if len(request.bots) not in (0, 1, count):
            message = (
                f"must name one bot or one for each opponent ({count}), not {len(request.bots)}"
            )
            raise bad_request("bots", message)
        names = request.bots or [ladder.settings.ladder.anchor]
        return [check_bot(self._host.limits, name, game) for name in names] * (count // len(names))

    def _practice(
        self,
        caller: Caller,
        state: LadderState,
        bots: list[str],
        on_stream: bool,
        claim: RequestClaim,
    ) -> Decision:
        check_not_over(state)
        entrant = entrant_of(caller, state)
        assert entrant is not None
        if entrant in state.disqualified:
            raise Refusal(Reason.NOT_ALLOWED, "this entrant has been disqualified")
        running = state.running_of[entrant].values()
        if sum(match.is_practice for match in running) >= _MOST_PRACTICE_MATCHES:
            message = f"this entrant has {_MOST_PRACTICE_MATCHES} practice matches to finish first"
            most = _MOST_PRACTICE_MATCHES
            raise Refusal(Reason.LIMIT_EXCEEDED, message, limit="practice_matches", max=most)
        seat = secrets.randbelow(state.table_size)
        entrants, versions = [NO_ENTRANT] * state.table_size, [NO_ENTRANT] * state.table_size
        entrants[seat], versions[seat] = entrant, state.version_of[entrant]
        assignment = Assignment.in_ladder(
            state, state.dealt_count, entrants, self._host.now(), bots
        )
        match = self._host.new_match(assignment.started({}, set()))
        claim.receipt = replace(claim.receipt, match_id=match.match_id, seat=seat)
        dealt = PracticeDealt(match.match_id, versions, on_stream)
        return Decision([dealt], claim.receipt if claim.receipt.id else None, [match])


def _as_ladder(state: State) -> LadderState:
    if not isinstance(state, LadderState):
        raise bad_request("tournament_id", "names a tournament that is not a ladder")
    return state


def _point(point: RatingPoint) -> v1.RatedVersion.Point:
    time, matches, rating, low, high = point
    return v1.RatedVersion.Point(
        time=timestamp(time), matches=matches, rating=rating, low=low, high=high
    )
