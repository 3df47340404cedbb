"""EnterTournament: the stream on which an outside bot is present, and is dealt its seats."""

import secrets
from collections.abc import AsyncGenerator
from itertools import chain

from cardhall import v1
from cardhall.match.refusals import Reason, Refusal, bad_request
from cardhall.service.tournament_host import (
    Caller,
    Role,
    TournamentHost,
    refused,
)
from cardhall.tournaments.api.access import TournamentAccess, entrant_of, handovers, token_fetches
from cardhall.tournaments.runtime.live import unknown_tournament
from cardhall.tournaments.runtime.scheduler import Decision, Scheduler
from cardhall.tournaments.scheduling import decisions
from cardhall.tournaments.state.formats import State


class EntrantHandlers:
    def __init__(self, host: TournamentHost, access: TournamentAccess) -> None:
        self._host = host
        self._access = access

    async def enter(
        self, caller: Caller, request: v1.EnterTournamentRequest
    ) -> AsyncGenerator[v1.EnterTournamentResponse, None]:
        if not caller.holds(Role.ENTRANT):
            raise refused(caller, "an entrant token")
        limits = self._host.limits
        if request.capacity > limits.seats_per_stream:
            raise limits.exceeded("seats_per_stream", f"capacity is {request.capacity}")
        scheduler = await self._access.open(caller, "")
        tournament, stream = scheduler.tournament, secrets.token_hex(8)
        entrant = entrant_of(caller, tournament.state)
        assert entrant is not None

        program = self._program_of(caller, request)

        async def record_arrival(state: State) -> Decision:
            entrant_of(caller, state)
            now = self._host.now()
            arrival = decisions.enter(state, now, entrant, program)
            if new_entries := arrival + state.version_change(entrant, request.version, now, limits):
                # Each adds to a log. It has its own allowance, which dealing cannot use up.
                self._host.charge(Caller(f"entering from {caller.identity}"))
            return Decision(new_entries)

        await scheduler.change(record_arrival)
        sent: set[int] = set()
        told, discards = None, tournament.discards
        with scheduler.held_by_stream():
            try:
                await scheduler.arrive(entrant, stream, request.capacity or 1, request.forced_moves)
                while True:
                    version = tournament.changed.version
                    if tournament.discards != discards or entrant not in tournament.attendance:
                        message = "the store has lost part of the tournament; enter again"
                        raise Refusal(Reason.STORE_UNAVAILABLE, message)
                    self._check_stream_is_current(caller, scheduler, entrant, program, stream)
                    response = self._response(scheduler, entrant, sent)
                    facts = response.status, response.token_fetches.count
                    if response.seats or response.over or facts != told:
                        told = facts
                        yield response
                    if response.over:
                        return
                    await tournament.changed.passed(version)
            finally:
                scheduler.leave(stream)

    def _program_of(self, caller: Caller, request: v1.EnterTournamentRequest) -> str:
        if not request.program_id:
            return caller.identity
        if not 16 <= len(request.program_id) <= 128:
            raise bad_request("program_id", "must be 16 to 128 unguessable characters")
        return self._host.tokens.sign("program", request.program_id.encode())[:8].hex()

    def _check_stream_is_current(
        self, caller: Caller, scheduler: Scheduler, entrant: int, program: str, stream: str
    ) -> None:
        tournament = scheduler.tournament
        if tournament.deleted:
            raise unknown_tournament(tournament.id)
        entrant_of(caller, tournament.state)
        state = tournament.state
        # Attendance comes late from other servers, but the state has the program with the seats.
        is_replaced = state.entrants[entrant].program != program and not state.is_over
        if is_replaced or tournament.attendance[entrant].stream != stream:
            message = "another program has connected with this entrant token"
            raise Refusal(Reason.ENTRANT_REPLACED, message)

    def _response(
        self, scheduler: Scheduler, entrant: int, sent: set[int]
    ) -> v1.EnterTournamentResponse:
        state = scheduler.tournament.state
        disqualified = entrant in state.disqualified
        response = v1.EnterTournamentResponse(
            status=state.status,
            over=state.is_over or disqualified,
            disqualified=disqualified,
            tournament_id=state.id,
            entrant=entrant,
            name=state.entrants[entrant].name,
            token_fetches=token_fetches(state, entrant),
            handovers=handovers(state, entrant) if state.entrants[entrant].took_over else None,
        )
        running = state.running_of[entrant]
        sent.intersection_update(running)
        for match in () if response.over else running.values():
            if match.on_stream and match.number not in sent:
                sent.add(match.number)
                for seat in chain(*map(state.seats_from, match.seats_of(entrant))):
                    response.seats.append(self._host.tokens.seat_access(match.match_id, seat, 1))
        return response
