"""Getting, listing and watching tournaments and their matches."""

import asyncio
import sys
from collections.abc import AsyncGenerator, Iterator, Set
from typing import Final

from cardhall import v1
from cardhall.match.milliseconds import timestamp
from cardhall.match.refusals import bad_request
from cardhall.service.tournament_host import Caller, TournamentHost
from cardhall.tournaments.api.access import (
    TournamentAccess,
    admit,
    as_seen_by,
    check_entrants,
    entrant_of,
    handovers,
    owns,
    token_fetches,
)
from cardhall.tournaments.reports.standings import with_entrants
from cardhall.tournaments.runtime.live import unknown_tournament
from cardhall.tournaments.state.base import OVER, BaseState
from cardhall.tournaments.state.entries import NO_ENTRANT
from cardhall.tournaments.state.matches import DealtMatch
from cardhall.workers.slices import Sliced

_DEFAULT_PAGE: Final = 50
_LARGEST_PAGE: Final = 500
_SECONDS_BETWEEN_UPDATES: Final = 0.25


class ReadingHandlers:
    def __init__(self, host: TournamentHost, access: TournamentAccess) -> None:
        self._host = host
        self._access = access

    async def get(
        self, caller: Caller, request: v1.GetTournamentRequest
    ) -> v1.GetTournamentResponse:
        tournament = (await self._access.open(caller, request.tournament_id)).tournament
        if request.omit_results:
            shown = with_entrants(tournament.state, tournament.present.keys())
        else:
            shown = await tournament.shown()
        return v1.GetTournamentResponse(tournament=as_seen_by(caller, tournament.state, shown))

    async def list_tournaments(
        self, caller: Caller, request: v1.ListTournamentsRequest
    ) -> v1.ListTournamentsResponse:
        host, size = self._host, min(request.page_size or _DEFAULT_PAGE, _LARGEST_PAGE)
        query = host.listing_query(caller, request.page_token, size + 1)
        found = await host.tournaments.find(query)
        return v1.ListTournamentsResponse(
            tournaments=[summary for summary, _ in found[:size]],
            next_page_token="{}_{}".format(*found[size - 1][1]) if len(found) > size else "",
        )

    async def watch(
        self, caller: Caller, request: v1.WatchTournamentRequest
    ) -> AsyncGenerator[v1.WatchTournamentResponse, None]:
        scheduler, sent = await self._access.open(caller, request.tournament_id), None
        tournament = scheduler.tournament
        with scheduler.held_by_stream():
            while True:
                version = tournament.changed.version
                if tournament.deleted:
                    raise unknown_tournament(tournament.id)
                admit(caller, tournament.state)
                shown = as_seen_by(caller, tournament.state, await tournament.shown())
                if shown is not sent and shown != sent:
                    yield v1.WatchTournamentResponse(tournament=(sent := shown))
                if shown.status in OVER:
                    return
                await asyncio.sleep(_SECONDS_BETWEEN_UPDATES)
                await tournament.changed.passed(version)

    async def list_matches(
        self, caller: Caller, request: v1.ListTournamentMatchesRequest
    ) -> v1.ListTournamentMatchesResponse:
        state = (await self._access.open(caller, request.tournament_id)).tournament.state
        me, token = entrant_of(caller, state), request.page_token
        if request.newest_first:
            matches = state.matches_back_from(page_start(token) if token else sys.maxsize)
        else:
            matches = state.matches_from(page_start(token))
        if request.versions and len(request.versions) != len(request.entrants):
            raise bad_request("versions", "must have one for each of the entrants")
        wanted = check_entrants(state, self._host.limits, request.entrants)
        wanted |= set() if me is None else {me}
        size = min(request.page_size or _DEFAULT_PAGE, _LARGEST_PAGE)
        response = v1.ListTournamentMatchesResponse(
            entrant=me,
            token_fetches=None if me is None else token_fetches(state, me),
            handovers=None if me is None else handovers(state, me),
        )

        def fill() -> Sliced[None]:
            versions = dict(zip(request.entrants, request.versions, strict=False))
            for match in matches:
                if _is_wanted(match, wanted, request.faults_only) and all(
                    state.version_name(match, match.entrants.index(entrant)) == version
                    for entrant, version in versions.items()
                ):
                    if len(response.matches) == size:
                        response.next_page_token = str(match.number)
                        break
                    response.matches.append(self._shown(state, match, me))
                yield
            if not token and (me is not None or owns(caller, state)):
                whose = [me] if me is not None else sorted(wanted or range(len(state.entrants)))
                for fault in self._reported_faults(state, whose):
                    response.reported_faults.append(fault)
                    yield

        await self._host.in_slices(fill())
        return response

    def _shown(self, state: BaseState, match: DealtMatch, me: int | None) -> v1.TournamentMatch:
        result, sealed = match.result, state.is_sealed(match)
        shown = v1.TournamentMatch(
            match_id=match.match_id, sealed=sealed, practice=match.is_practice
        )
        if match.voided:
            shown.status = v1.MATCH_STATUS_ABORTED
        else:
            shown.status = v1.MATCH_STATUS_RUNNING if result is None else v1.MATCH_STATUS_FINISHED
        if not sealed:
            shown.deal = match.first_of_deal + 1
        for seat, entrant in enumerate(match.entrants):
            place = shown.places.add(entrant=None if entrant == NO_ENTRANT else entrant)
            place.version = state.version_name(match, seat)
            if result is not None and result.ranks:
                place.rank, place.timeouts = result.ranks[seat], result.timeouts[seat]
                place.errors = result.errors[seat]
                if result.scores and not sealed:
                    place.score = result.scores[seat]
                place.forfeit = v1.SeatForfeited.Reason.ValueType(result.forfeits[seat])
            # The owner has held every entrant's token, so cards in play must stay out of its reach.
            if entrant == me and match.match_id and result is not None and not sealed:
                shown.seat.CopyFrom(self._host.tokens.seat_access(match.match_id, seat, 1))
        return shown

    def _reported_faults(self, state: BaseState, whose: list[int]) -> Iterator[v1.ReportedFault]:
        for entrant in whose:
            faults = state.entrants[entrant].reported_faults
            for time, _, reason, disqualified in faults[-self._host.limits.incidents_per_seat :]:
                yield v1.ReportedFault(
                    entrant=entrant, time=timestamp(time), reason=reason, disqualified=disqualified
                )


def page_start(token: str) -> int:
    if token and not (token.isascii() and token.isdecimal() and len(token) <= 12):
        raise bad_request("page_token", "did not come from this server")
    return int(token or 0)


def _is_wanted(match: DealtMatch, entrants: Set[int], faults_only: bool) -> bool:
    if not entrants <= set(match.entrants):
        return False
    return not faults_only or any(map(match.has_fault_by, entrants or match.entrants))
