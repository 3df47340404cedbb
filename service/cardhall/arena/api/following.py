"""Getting, listing and watching tournaments and their matches."""

import asyncio
from collections.abc import AsyncGenerator, Collection, Iterator
from itertools import islice
from typing import Final

from cardhall import v1
from cardhall.arena.api.access import Door, admit, check_entrant, entrant_of, owns
from cardhall.arena.bout import Bout
from cardhall.arena.ledger import OVER, Ledger
from cardhall.arena.play.live import unknown_tournament
from cardhall.service.access.callers import Caller
from cardhall.service.api.backend import Backend
from cardhall.service.api.finding import query_for
from cardhall.service.clock import timestamp
from cardhall.service.errors import bad_request

_DEFAULT_PAGE: Final = 50
_LARGEST_PAGE: Final = 500
_SECONDS_BETWEEN_UPDATES: Final = 0.25


class Following:
    def __init__(self, backend: Backend, door: Door) -> None:
        self._backend = backend
        self._door = door

    async def get(
        self, caller: Caller, request: v1.GetTournamentRequest
    ) -> v1.GetTournamentResponse:
        director = await self._door.visit(caller, request.tournament_id)
        return v1.GetTournamentResponse(tournament=await director.tournament.shown())

    async def list_tournaments(
        self, caller: Caller, request: v1.ListTournamentsRequest
    ) -> v1.ListTournamentsResponse:
        backend, size = self._backend, min(request.page_size or _DEFAULT_PAGE, _LARGEST_PAGE)
        query = query_for(backend.limits, caller, v1.MatchFilter(), request.page_token, size + 1)
        found = await backend.store.tournaments.find(query)
        return v1.ListTournamentsResponse(
            tournaments=[summary for summary, _ in found[:size]],
            next_page_token="{}_{}".format(*found[size - 1][1]) if len(found) > size else "",
        )

    async def watch(
        self, caller: Caller, request: v1.WatchTournamentRequest
    ) -> AsyncGenerator[v1.WatchTournamentResponse, None]:
        director, sent = await self._door.visit(caller, request.tournament_id), None
        tournament = director.tournament
        with director.followed():
            while True:
                version = tournament.changed.version
                if tournament.deleted:
                    raise unknown_tournament(tournament.id)
                admit(caller, tournament.ledger)
                if (shown := await tournament.shown()) != sent:
                    yield v1.WatchTournamentResponse(tournament=(sent := shown))
                if shown.status in OVER:
                    return
                await asyncio.sleep(_SECONDS_BETWEEN_UPDATES)
                await tournament.changed.passed(version)

    async def list_matches(
        self, caller: Caller, request: v1.ListTournamentMatchesRequest
    ) -> v1.ListTournamentMatchesResponse:
        ledger = (await self._door.visit(caller, request.tournament_id)).tournament.ledger
        me, token = entrant_of(caller, ledger), request.page_token
        if token and not (token.isascii() and token.isdecimal() and len(token) <= 9):
            raise bad_request("page_token", "did not come from this server")
        wanted = {check_entrant(ledger, "entrants", each) for each in request.entrants}
        wanted |= set() if me is None else {me}
        size = min(request.page_size or _DEFAULT_PAGE, _LARGEST_PAGE)
        bouts = _bouts(ledger, int(token or 0), wanted, request.faults_only)
        found = list(islice(bouts, size + 1))
        response = v1.ListTournamentMatchesResponse(
            matches=[self._shown(ledger, bout, me) for bout in found[:size]],
            next_page_token=str(found[size].number) if len(found) > size else "",
            entrant=me,
        )
        if not token and (me is not None or owns(caller, ledger)):
            whose = [me] if me is not None else sorted(wanted or range(len(ledger.entrants)))
            response.reported_faults.extend(self._reported_faults(ledger, whose))
        return response

    def _shown(self, ledger: Ledger, bout: Bout, me: int | None) -> v1.TournamentMatch:
        result, sealed = bout.result, ledger.is_sealed(bout)
        shown = v1.TournamentMatch(match_id=bout.match_id, sealed=sealed)
        if bout.struck_out:
            shown.status = v1.MATCH_STATUS_ABORTED
        else:
            shown.status = v1.MATCH_STATUS_RUNNING if result is None else v1.MATCH_STATUS_FINISHED
        if not sealed:
            shown.deal = bout.first_of_deal + 1
        for seat, entrant in enumerate(bout.entrants):
            place = shown.places.add(entrant=entrant)
            if result is not None and result.ranks:
                place.rank, place.timeouts = result.ranks[seat], result.timeouts[seat]
                place.errors = result.errors[seat]
                place.forfeit = v1.SeatForfeited.Reason.ValueType(result.forfeits[seat])
            if entrant == me and bout.match_id:
                shown.seat.CopyFrom(self._backend.tokens.seat_access(bout.match_id, seat, 1))
        return shown

    def _reported_faults(self, ledger: Ledger, whose: list[int]) -> Iterator[v1.ReportedFault]:
        for entrant in whose:
            faults = ledger.entrants[entrant].reported_faults
            for time, _, reason, disqualified in faults[-self._backend.limits.incidents_per_seat :]:
                yield v1.ReportedFault(
                    entrant=entrant, time=timestamp(time), reason=reason, disqualified=disqualified
                )


def _bouts(
    ledger: Ledger, first: int, entrants: Collection[int], faults_only: bool
) -> Iterator[Bout]:
    for bout in islice(ledger.bouts, first, None):
        if all(entrant in bout.entrants for entrant in entrants) and (
            not faults_only or any(map(bout.has_fault_by, entrants or bout.entrants))
        ):
            yield bout
