"""Who may do what with a tournament."""

from cardhall.arena.ledger import Ledger
from cardhall.arena.play.circuit import Circuit
from cardhall.arena.play.director import Director
from cardhall.arena.play.live import unknown_tournament
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.access.keys import Scope
from cardhall.service.access.tokens import Role
from cardhall.service.errors import Reason, Refusal, bad_request


class Door:
    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit

    async def visit(self, caller: Caller, tournament_id: str) -> Director:
        """A tournament that the caller has business with. A token's own is the default."""
        if caller.grant is not None:
            tournament_id = tournament_id or caller.grant.tournament_id
        elif not caller.scopes:
            raise policy.refused(caller, "an API key or a token")
        if not tournament_id:
            raise bad_request("tournament_id", "is required")
        director = await self.circuit.find(tournament_id)
        admit(caller, director.tournament.ledger)
        return director

    async def visit_as_owner(self, caller: Caller, tournament_id: str) -> Director:
        director = await self.visit(caller, tournament_id)
        if not owns(caller, director.tournament.ledger):
            raise policy.refused(caller, "the tournament's owner token, or the key that made it")
        return director


def admit(caller: Caller, ledger: Ledger) -> None:
    grant = caller.grant
    if grant is not None and grant.tournament_id == ledger.id:
        entrant_of(caller, ledger)
    elif not owns(caller, ledger):
        if ledger.settings.private:
            raise unknown_tournament(ledger.id)
        if grant is not None:
            message = f"that {grant.role.value} is not for this tournament"
            raise Refusal(Reason.NOT_ALLOWED, message)
        policy.check_scope(caller, Scope.READ)


def owns(caller: Caller, ledger: Ledger) -> bool:
    if caller.grant is not None:
        return caller.organizes(ledger.id)
    return caller.is_admin or (bool(caller.key_id) and caller.key_id == ledger.created.owner)


def entrant_of(caller: Caller, ledger: Ledger) -> int | None:
    """For a caller that has been admitted. A token that has been replaced is refused."""
    grant = caller.grant
    if grant is None or grant.role is not Role.ENTRANT:
        return None
    entrants = ledger.entrants
    if grant.seat >= len(entrants) or entrants[grant.seat].generation != grant.generation:
        raise Refusal(Reason.BAD_CREDENTIALS, "that entrant token has been replaced")
    return grant.seat


def check_entrant(ledger: Ledger, field: str, entrant: int) -> int:
    if entrant >= len(ledger.entrants):
        raise bad_request(field, f"names entrant {entrant}, and there are {len(ledger.entrants)}")
    return entrant
