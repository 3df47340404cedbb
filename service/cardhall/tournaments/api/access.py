"""Who may do what with a tournament."""

from collections.abc import Sequence
from copy import deepcopy

from cardhall import v1
from cardhall.match.milliseconds import timestamp
from cardhall.match.refusals import Reason, Refusal, bad_request
from cardhall.service.tournament_host import (
    Caller,
    Limits,
    Role,
    Scope,
    cards_are_open,
    check_scope,
    refused,
)
from cardhall.tournaments.runtime.live import unknown_tournament
from cardhall.tournaments.runtime.registry import TournamentRegistry
from cardhall.tournaments.runtime.scheduler import Scheduler
from cardhall.tournaments.state.base import BaseState


class TournamentAccess:
    def __init__(self, registry: TournamentRegistry) -> None:
        self.registry = registry

    async def open(self, caller: Caller, tournament_id: str) -> Scheduler:
        """A tournament that the caller has business with. A token's own is the default."""
        if caller.grant is not None:
            tournament_id = tournament_id or caller.grant.tournament_id
        elif not caller.scopes:
            raise refused(caller, "an API key or a token")
        if not tournament_id:
            raise bad_request("tournament_id", "is required")
        scheduler = await self.registry.find(tournament_id)
        admit(caller, scheduler.tournament.state)
        return scheduler

    async def open_as_owner(self, caller: Caller, tournament_id: str) -> Scheduler:
        scheduler = await self.open(caller, tournament_id)
        if not owns(caller, scheduler.tournament.state):
            raise refused(caller, "the tournament's owner token, or the key that made it")
        return scheduler


def admit(caller: Caller, state: BaseState) -> None:
    grant = caller.grant
    if grant is not None and grant.tournament_id == state.id:
        entrant_of(caller, state)
    elif not owns(caller, state):
        if state.settings.private:
            raise unknown_tournament(state.id)
        if grant is not None:
            message = f"that {grant.role.value} is not for this tournament"
            raise Refusal(Reason.NOT_ALLOWED, message)
        check_scope(caller, Scope.READ)


def owns(caller: Caller, state: BaseState) -> bool:
    if caller.grant is not None:
        return caller.organizes(state.id)
    return caller.is_admin or (bool(caller.key_id) and caller.key_id == state.created.owner)


def as_seen_by(caller: Caller, state: BaseState, tournament: v1.Tournament) -> v1.Tournament:
    """Luck is the worth of the cards, so its change after a match would tell of hidden ones."""
    settings, rules_version = state.settings, state.created.rules_version
    if owns(caller, state) or cards_are_open(settings.game_id, rules_version, settings.table_rules):
        return tournament
    seen = deepcopy(tournament)
    for standing in seen.standings:
        standing.ClearField("adjusted")
    if settings.sprt.adjusted:
        seen.sprt.ClearField("llr")
    return seen


def entrant_of(caller: Caller, state: BaseState) -> int | None:
    """For a caller that has been admitted. A token that has been replaced is refused."""
    grant = caller.grant
    if grant is None or grant.role is not Role.ENTRANT:
        return None
    entrants = state.entrants
    if grant.seat >= len(entrants) or entrants[grant.seat].serial != grant.serial:
        raise Refusal(Reason.BAD_CREDENTIALS, "that entrant token has been replaced")
    return grant.seat


def check_entrant(state: BaseState, field: str, entrant: int) -> int:
    if entrant >= len(state.entrants):
        raise bad_request(field, f"names entrant {entrant}, and there are {len(state.entrants)}")
    return entrant


def check_entrants(state: BaseState, limits: Limits, entrants: Sequence[int]) -> set[int]:
    if len(entrants) > limits.tournament_entrants:
        raise limits.exceeded("tournament_entrants", f"the request names {len(entrants)} entrants")
    return {check_entrant(state, "entrants", each) for each in entrants}


def handovers(state: BaseState, entrant: int) -> v1.Handovers | None:
    count, time = state.entrants[entrant].handovers, state.entrants[entrant].handover_time
    return v1.Handovers(count=count, time=timestamp(time)) if count else None


def token_fetches(state: BaseState, entrant: int) -> v1.TokenFetches | None:
    count, time = state.entrants[entrant].token_fetches, state.entrants[entrant].token_fetch_time
    return v1.TokenFetches(count=count, time=timestamp(time) if time else None) if count else None
