"""The calls that make and steer a tournament."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace

from cardhall import v1
from cardhall.arena import entries, rulings, terms
from cardhall.arena.api.access import Door, check_entrant
from cardhall.arena.entries import Entry
from cardhall.arena.ledger import Ledger
from cardhall.arena.play.director import Director
from cardhall.arena.standings import summary_of
from cardhall.engine import get_game
from cardhall.engine.chance import SEED_BYTES, seed_from_text
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.access.keys import Scope
from cardhall.service.access.tokens import Grant, Role
from cardhall.service.api.backend import Backend, Ticket
from cardhall.service.api.checks import check_text
from cardhall.service.errors import Reason, Refusal, bad_request
from cardhall.service.match.setup import id_from
from cardhall.service.store import NewTournament, Receipt, TooManyLive

# Gives a request's entries, and the one number that it takes to answer the request again.
_Decision = Callable[[Ledger], tuple[Sequence[Entry], int]]


class Organizing:
    def __init__(self, backend: Backend, door: Door) -> None:
        self._backend = backend
        self._door = door

    async def create(
        self, caller: Caller, request: v1.CreateTournamentRequest
    ) -> v1.CreateTournamentResponse:
        policy.check_scope(caller, Scope.CREATE)
        backend, limits = self._backend, self._backend.limits

        async def create(ticket: Ticket) -> None:
            settings, chosen = terms.resolve(request.settings, limits), request.HasField("seed")
            seed = seed_from_text(request.seed) if chosen else secrets.token_bytes(SEED_BYTES)
            created = entries.Created(
                backend.clock.now(),
                settings.SerializeToString().hex(),
                get_game(settings.game_id).rules_version,
                seed.hex(),
                chosen,
                caller.key_id,
                caller.identity,
            )
            ledger = Ledger(id_from(secrets.token_bytes(10)), created)
            backend.charge_for_match(caller)
            new = NewTournament(
                summary_of(ledger),
                entries.encode([created]),
                rulings.due(ledger, limits),
                created.owner,
                created.creator,
                limits.live_tournaments,
                _stamped(ticket, ledger, 0),
            )
            try:
                await backend.store.tournaments.create(new)
            except TooManyLive:
                raise limits.exceeded("live_tournaments", "too many are unfinished") from None
            backend.house.log.info("tournament created", tournament_id=ledger.id)

        receipt = await backend.once(caller, request.request_id, request, create)
        grant = Grant(Role.ORGANIZER, tournament_id=receipt.match_id)
        return v1.CreateTournamentResponse(
            tournament_id=grant.tournament_id, owner_token=backend.tokens.token_for(grant)
        )

    async def register(
        self, caller: Caller, request: v1.RegisterEntrantsRequest
    ) -> v1.RegisterEntrantsResponse:
        director = await self._door.visit_as_owner(caller, request.tournament_id)
        limits = self._backend.limits
        await director.change(lambda it: (rulings.register(it, request.entrants, limits), None))
        ledger = director.tournament.ledger
        numbers = {entrant.name: number for number, entrant in enumerate(ledger.entrants)}
        return v1.RegisterEntrantsResponse(
            entrants=[self._access(ledger, numbers[each.name]) for each in request.entrants]
        )

    async def reissue_token(
        self, caller: Caller, request: v1.ReissueEntrantTokenRequest
    ) -> v1.ReissueEntrantTokenResponse:
        def reissue(ledger: Ledger) -> tuple[Sequence[Entry], int]:
            entrant = ledger.entrants[_named_entrant(ledger, request)]
            if entrant.bot:
                raise bad_request("entrant", "is a built-in bot, which has no token")
            return [entries.TokenReissued(request.entrant)], entrant.generation + 1

        director, generation = await self._once(caller, request, reissue)
        access = self._access(director.tournament.ledger, request.entrant, generation)
        return v1.ReissueEntrantTokenResponse(entrant=access)

    async def start(
        self, caller: Caller, request: v1.StartTournamentRequest
    ) -> v1.StartTournamentResponse:
        await self._rule(caller, request.tournament_id, rulings.start)
        return v1.StartTournamentResponse()

    async def pause(
        self, caller: Caller, request: v1.PauseTournamentRequest
    ) -> v1.PauseTournamentResponse:
        await self._rule(caller, request.tournament_id, rulings.pause)
        return v1.PauseTournamentResponse()

    async def resume(
        self, caller: Caller, request: v1.ResumeTournamentRequest
    ) -> v1.ResumeTournamentResponse:
        await self._rule(caller, request.tournament_id, rulings.resume)
        return v1.ResumeTournamentResponse()

    async def cancel(
        self, caller: Caller, request: v1.CancelTournamentRequest
    ) -> v1.CancelTournamentResponse:
        await self._rule(caller, request.tournament_id, rulings.cancel)
        return v1.CancelTournamentResponse()

    async def replay_forfeits(
        self, caller: Caller, request: v1.ReplayForfeitsRequest
    ) -> v1.ReplayForfeitsResponse:
        def replay(ledger: Ledger) -> tuple[Sequence[Entry], int]:
            entrants = {check_entrant(ledger, "entrants", each) for each in request.entrants}
            made = rulings.replay_forfeits(ledger, self._backend.clock.now(), entrants)
            deals = sum(isinstance(entry, entries.StruckOut) for entry in made)
            return made, deals * ledger.matches_per_deal

        _, count = await self._once(caller, request, replay)
        return v1.ReplayForfeitsResponse(match_count=count)

    async def report_fault(
        self, caller: Caller, request: v1.ReportFaultRequest
    ) -> v1.ReportFaultResponse:
        def report(ledger: Ledger) -> tuple[Sequence[Entry], int]:
            entrant, now = _named_entrant(ledger, request), self._backend.clock.now()
            if not check_text(self._backend.limits, "reason", request.reason):
                raise bad_request("reason", "is required")
            return [entries.FaultReported(now, entrant, request.reason, request.disqualify)], 0

        await self._once(caller, request, report)
        return v1.ReportFaultResponse()

    async def delete(
        self, caller: Caller, request: v1.DeleteTournamentRequest
    ) -> v1.DeleteTournamentResponse:
        policy.check_operator(caller)
        backend, director = self._backend, await self._door.circuit.find(request.tournament_id)

        async def delete() -> None:
            async with director.tournament.turn() as ledger:
                if not ledger.is_over:
                    message = "the tournament is not over; cancel it first"
                    raise Refusal(Reason.TOURNAMENT_NOT_OVER, message)
                await backend.store.tournaments.delete(ledger.id, list(ledger.by_match_id))
                backend.hall.forget(ledger.by_match_id)
                director.tournament.forget()

        await backend.house.tasks.finish(delete())
        log = backend.house.log
        log.info("tournament deleted", tournament_id=request.tournament_id, key=caller.key_id)
        return v1.DeleteTournamentResponse()

    async def _rule(
        self, caller: Caller, tournament_id: str, ruling: Callable[[Ledger, int], Sequence[Entry]]
    ) -> None:
        director = await self._door.visit_as_owner(caller, tournament_id)
        await director.change(lambda ledger: (ruling(ledger, self._backend.clock.now()), None))

    async def _once(
        self,
        caller: Caller,
        request: v1.ReissueEntrantTokenRequest | v1.ReplayForfeitsRequest | v1.ReportFaultRequest,
        decide: _Decision,
    ) -> tuple[Director, int]:
        director = await self._door.visit_as_owner(caller, request.tournament_id)

        async def change(ticket: Ticket) -> None:
            def stamped(ledger: Ledger) -> tuple[Sequence[Entry], Receipt | None]:
                made, answer = decide(ledger)
                return made, _stamped(ticket, ledger, answer)

            self._backend.charge_for_match(caller)  # Each adds to a log, without any other bound.
            await director.change(stamped)

        receipt = await self._backend.once(caller, request.request_id, request, change)
        return director, receipt.generation

    def _access(self, ledger: Ledger, number: int, generation: int = 0) -> v1.EntrantAccess:
        entrant = ledger.entrants[number]
        grant = Grant(Role.ENTRANT, "", number, generation or entrant.generation, ledger.id)
        token = "" if entrant.bot else self._backend.tokens.token_for(grant)
        return v1.EntrantAccess(entrant=number, name=entrant.name, token=token)


def _stamped(ticket: Ticket, ledger: Ledger, answer: int) -> Receipt | None:
    """The receipt to commit, if the request has an id."""
    ticket.receipt = replace(ticket.receipt, match_id=ledger.id, generation=answer)
    return ticket.receipt if ticket.receipt.id else None


def _named_entrant(
    ledger: Ledger, request: v1.ReissueEntrantTokenRequest | v1.ReportFaultRequest
) -> int:
    if not request.HasField("entrant"):
        raise bad_request("entrant", "is required")
    return check_entrant(ledger, "entrant", request.entrant)
