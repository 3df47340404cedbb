"""ReportThinking: what the owner has measured of the programs that it runs."""

from typing import Final

from cardhall import v1
from cardhall.match.refusals import bad_request
from cardhall.service.tournament_host import Caller, TournamentHost
from cardhall.tournaments.api.access import TournamentAccess, check_entrants
from cardhall.tournaments.runtime.scheduler import Decision
from cardhall.tournaments.state.entries import ThinkingReported
from cardhall.tournaments.state.formats import State

_LARGEST: Final = 2**31 - 1


class ThinkingHandlers:
    def __init__(self, host: TournamentHost, access: TournamentAccess) -> None:
        self._host = host
        self._access = access

    async def report(
        self, caller: Caller, request: v1.ReportThinkingRequest
    ) -> v1.ReportThinkingResponse:
        async def decide(state: State) -> Decision:
            changed = []
            for entrant in sorted(check_entrants(state, self._host.limits, list(request.thinking))):
                given = request.thinking[entrant]
                totals = given.moves, given.cpu_seconds, given.timeouts
                if not all(0 <= total <= _LARGEST for total in totals):
                    raise bad_request("thinking", f"must hold totals from 0 to {_LARGEST}")
                if totals != tuple(state.entrants[entrant].thinking):
                    changed.append(ThinkingReported(entrant, *totals))
            return Decision(changed)

        scheduler = await self._access.open_as_owner(caller, request.tournament_id)
        self._host.charge(caller)  # Each adds to a log, without any other bound.
        await scheduler.change(decide)
        return v1.ReportThinkingResponse()
