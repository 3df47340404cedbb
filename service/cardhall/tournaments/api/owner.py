"""The calls that make and steer a tournament."""

import secrets
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial

from cardhall import v1
from cardhall.engine import get_game
from cardhall.engine.chance.secret import SEED_BYTES, seed_from_text
from cardhall.match.milliseconds import millis
from cardhall.match.record import random_serial
from cardhall.match.refusals import bad_request
from cardhall.match.setup import id_from
from cardhall.service.tournament_host import (
    Caller,
    Grant,
    NewTournament,
    Receipt,
    RequestClaim,
    Role,
    Scope,
    TooManyLive,
    TournamentHost,
    check_scope,
    check_text,
)
from cardhall.tournaments.api.access import TournamentAccess, check_entrant, check_entrants
from cardhall.tournaments.reports.standings import summary_of
from cardhall.tournaments.runtime.keeper import Keeper
from cardhall.tournaments.runtime.scheduler import Decision, Scheduler
from cardhall.tournaments.scheduling import decisions
from cardhall.tournaments.scheduling.replays import Outage
from cardhall.tournaments.state import entries
from cardhall.tournaments.state.entries import Entry
from cardhall.tournaments.state.formats import State, new_state
from cardhall.tournaments.state.settings import resolve_settings
from cardhall.workers.slices import at_once

# Gives a request's entries, and the one number that it takes to answer the request again.
_Decision = Callable[[State], Awaitable[tuple[Sequence[Entry], int]]]


class OwnerHandlers:
    def __init__(self, host: TournamentHost, access: TournamentAccess, keeper: Keeper) -> None:
        self._host = host
        self._access = access
        self._keeper = keeper

    async def create(
        self, caller: Caller, request: v1.CreateTournamentRequest
    ) -> v1.CreateTournamentResponse:
        check_scope(caller, Scope.CREATE)
        host, limits = self._host, self._host.limits

        async def create(claim: RequestClaim) -> None:
            settings, chosen = resolve_settings(request.settings, limits), request.HasField("seed")
            seed = seed_from_text(request.seed) if chosen else secrets.token_bytes(SEED_BYTES)
            created = entries.Created(
                host.now(),
                settings.SerializeToString().hex(),
                get_game(settings.game_id).rules_version,
                seed.hex(),
                chosen,
                caller.key_id,
                caller.identity,
            )
            state = new_state(id_from(secrets.token_bytes(10)), created)
            anchor = settings.ladder.anchor
            registered = [entries.Registered(anchor, anchor)] if anchor else []
            at_once(state.apply(registered))
            host.charge(caller)
            new = NewTournament(
                summary_of(state),
                at_once(entries.encode([created, *registered])),
                decisions.due(state, limits),
                created.owner,
                created.creator,
                limits.live_tournaments,
                _receipt_for(claim, state, 0, self._host.now()),
            )
            try:
                await host.tournaments.create(new)
            except TooManyLive:
                raise limits.exceeded("live_tournaments", "too many are unfinished") from None
            host.log.info("tournament created", tournament_id=state.id)

        receipt = await host.once(caller, request.request_id, request, create)
        grant = Grant(Role.ORGANIZER, tournament_id=receipt.match_id)
        return v1.CreateTournamentResponse(
            tournament_id=grant.tournament_id, owner_token=host.tokens.token_for(grant)
        )

    async def register(
        self, caller: Caller, request: v1.RegisterEntrantsRequest
    ) -> v1.RegisterEntrantsResponse:
        register = partial(decisions.register, wanted=request.entrants, limits=self._host.limits)
        state = await self._decide(caller, request.tournament_id, register)
        numbers = {entrant.name: number for number, entrant in enumerate(state.entrants)}
        return v1.RegisterEntrantsResponse(
            entrants=[self._entrant_access(state, numbers[each.name]) for each in request.entrants]
        )

    async def reissue_token(
        self, caller: Caller, request: v1.ReissueEntrantTokenRequest
    ) -> v1.ReissueEntrantTokenResponse:
        async def reissue(state: State) -> tuple[Sequence[Entry], int]:
            entrant = state.entrants[_named_entrant(state, request)]
            if entrant.bot:
                raise bad_request("entrant", "is a built-in bot, which has no token")
            serial = random_serial()
            return [entries.TokenReissued(request.entrant, self._host.now(), serial)], serial

        scheduler, serial = await self._once(caller, request, reissue)
        access = self._entrant_access(scheduler.tournament.state, request.entrant, serial)
        return v1.ReissueEntrantTokenResponse(entrant=access)

    async def start(
        self, caller: Caller, request: v1.StartTournamentRequest
    ) -> v1.StartTournamentResponse:
        await self._decide(caller, request.tournament_id, decisions.start)
        return v1.StartTournamentResponse()

    async def pause(
        self, caller: Caller, request: v1.PauseTournamentRequest
    ) -> v1.PauseTournamentResponse:
        await self._decide(caller, request.tournament_id, decisions.pause)
        return v1.PauseTournamentResponse()

    async def resume(
        self, caller: Caller, request: v1.ResumeTournamentRequest
    ) -> v1.ResumeTournamentResponse:
        await self._decide(caller, request.tournament_id, decisions.resume)
        return v1.ResumeTournamentResponse()

    async def cancel(
        self, caller: Caller, request: v1.CancelTournamentRequest
    ) -> v1.CancelTournamentResponse:
        await self._decide(caller, request.tournament_id, decisions.cancel)
        return v1.CancelTournamentResponse()

    async def replay_forfeits(
        self, caller: Caller, request: v1.ReplayForfeitsRequest
    ) -> v1.ReplayForfeitsResponse:
        async def replay(state: State) -> tuple[Sequence[Entry], int]:
            entrants = check_entrants(state, self._host.limits, request.entrants)
            now = self._host.now()
            work = decisions.replay_forfeits(state, now, entrants, _outage(request, now))
            new_entries = await self._host.in_slices(work)
            deals = sum(isinstance(entry, entries.DealVoided) for entry in new_entries)
            return new_entries, deals * (state.table_size if state.settings.duplicate else 1)

        _, count = await self._once(caller, request, replay)
        return v1.ReplayForfeitsResponse(match_count=count)

    async def report_fault(
        self, caller: Caller, request: v1.ReportFaultRequest
    ) -> v1.ReportFaultResponse:
        async def report(state: State) -> tuple[Sequence[Entry], int]:
            entrant, now = _named_entrant(state, request), self._host.now()
            if not check_text(self._host.limits, "reason", request.reason):
                raise bad_request("reason", "is required")
            return [entries.FaultReported(now, entrant, request.reason, request.disqualify)], 0

        await self._once(caller, request, report)
        return v1.ReportFaultResponse()

    async def delete(
        self, caller: Caller, request: v1.DeleteTournamentRequest
    ) -> v1.DeleteTournamentResponse:
        check_scope(caller, Scope.ADMIN)
        await self._host.tasks.finish(self._keeper.delete(request.tournament_id))
        log = self._host.log
        log.info("tournament deleted", tournament_id=request.tournament_id, key=caller.used_key_id)
        return v1.DeleteTournamentResponse()

    async def _decide(
        self,
        caller: Caller,
        tournament_id: str,
        decide: Callable[[State, int], Sequence[Entry]],
    ) -> State:
        async def without_receipt(state: State) -> Decision:
            return Decision(decide(state, self._host.now()))

        scheduler = await self._access.open_as_owner(caller, tournament_id)
        await scheduler.change(without_receipt)
        return scheduler.tournament.state

    async def _once(
        self,
        caller: Caller,
        request: v1.ReissueEntrantTokenRequest | v1.ReplayForfeitsRequest | v1.ReportFaultRequest,
        decide: _Decision,
    ) -> tuple[Scheduler, int]:
        scheduler = await self._access.open_as_owner(caller, request.tournament_id)

        async def change(claim: RequestClaim) -> None:
            async def with_receipt(
                state: State,
            ) -> Decision:
                new_entries, answer = await decide(state)
                return Decision(new_entries, _receipt_for(claim, state, answer, self._host.now()))

            self._host.charge(caller)  # Each adds to a log, without any other bound.
            await scheduler.change(with_receipt)

        receipt = await self._host.once(caller, request.request_id, request, change)
        return scheduler, receipt.generation

    def _entrant_access(self, state: State, number: int, serial: int = 0) -> v1.EntrantAccess:
        entrant = state.entrants[number]
        grant = Grant(Role.ENTRANT, "", number, serial or entrant.serial, state.id)
        token = "" if entrant.bot else self._host.tokens.token_for(grant)
        return v1.EntrantAccess(entrant=number, name=entrant.name, token=token)


def _receipt_for(claim: RequestClaim, state: State, answer: int, now: int) -> Receipt | None:
    """The receipt to commit, if the request has an id."""
    claim.receipt = replace(claim.receipt, match_id=state.id, generation=answer, created=now)
    return claim.receipt if claim.receipt.id else None


def _outage(request: v1.ReplayForfeitsRequest, now: int) -> Outage | None:
    has_end = request.HasField("outage_end_time")
    if not request.HasField("outage_start_time"):
        if has_end:
            raise bad_request("outage_start_time", "is required beside outage_end_time")
        return None
    outage = Outage(
        millis(request.outage_start_time), millis(request.outage_end_time) if has_end else now
    )
    if outage.start > min(outage.end, now):
        raise bad_request("outage_start_time", "must be in the past, and before the outage's end")
    return outage


def _named_entrant(
    state: State, request: v1.ReissueEntrantTokenRequest | v1.ReportFaultRequest
) -> int:
    if not request.HasField("entrant"):
        raise bad_request("entrant", "is required")
    return check_entrant(state, "entrant", request.entrant)
