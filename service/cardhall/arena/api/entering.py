"""EnterTournament: the stream on which an outside bot is present, and is dealt its seats."""

import secrets
from collections.abc import AsyncGenerator

from cardhall import v1
from cardhall.arena.api.access import Door, entrant_of
from cardhall.arena.play.director import Director
from cardhall.arena.play.live import unknown_tournament
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.access.tokens import Role
from cardhall.service.api.backend import Backend
from cardhall.service.errors import Reason, Refusal


class Entering:
    def __init__(self, backend: Backend, door: Door) -> None:
        self._backend = backend
        self._door = door

    async def enter(
        self, caller: Caller, request: v1.EnterTournamentRequest
    ) -> AsyncGenerator[v1.EnterTournamentResponse, None]:
        if not caller.holds(Role.ENTRANT):
            raise policy.refused(caller, "an entrant token")
        limits = self._backend.limits
        if request.capacity > limits.seats_per_stream:
            raise limits.exceeded("seats_per_stream", f"capacity is {request.capacity}")
        director = await self._door.visit(caller, "")
        tournament, stream = director.tournament, secrets.token_hex(8)
        entrant = entrant_of(caller, tournament.ledger)
        assert entrant is not None
        sent: set[int] = set()
        status = None
        with director.followed():
            try:
                await director.arrive(entrant, stream, request.capacity or 1, request.forced_moves)
                while True:
                    version = tournament.changed.version
                    self._check_still_welcome(caller, director, entrant, stream)
                    news = self._news(director, entrant, sent)
                    if news.seats or news.over or news.status != status:
                        status = news.status
                        yield news
                    if news.over:
                        return
                    await tournament.changed.passed(version)
            finally:
                director.leave(stream)

    def _check_still_welcome(
        self, caller: Caller, director: Director, entrant: int, stream: str
    ) -> None:
        tournament = director.tournament
        if tournament.deleted:
            raise unknown_tournament(tournament.id)
        entrant_of(caller, tournament.ledger)
        if tournament.attendance[entrant].stream != stream:
            message = "another program has connected with this entrant token"
            raise Refusal(Reason.ENTRANT_REPLACED, message)

    def _news(self, director: Director, entrant: int, sent: set[int]) -> v1.EnterTournamentResponse:
        ledger = director.tournament.ledger
        disqualified = entrant in ledger.disqualified
        news = v1.EnterTournamentResponse(
            status=ledger.status,
            over=ledger.is_over or disqualified,
            disqualified=disqualified,
            tournament_id=ledger.id,
            entrant=entrant,
            name=ledger.entrants[entrant].name,
        )
        sent.intersection_update(ledger.running)
        for bout in () if news.over else ledger.running.values():
            if entrant in bout.entrants and bout.number not in sent:
                sent.add(bout.number)
                seat = bout.entrants.index(entrant)
                news.seats.append(self._backend.tokens.seat_access(bout.match_id, seat, 1))
        return news
