"""Who may do what. The table in docs/hosting.md says the same."""

from cardhall.match.position import Position
from cardhall.match.record import Record
from cardhall.match.refusals import Reason, Refusal, unknown_match
from cardhall.service.access.callers import Caller
from cardhall.service.access.keys import Scope
from cardhall.service.access.tokens import Role


def refused(caller: Caller, needs: str) -> Refusal:
    if caller.is_anonymous:
        return Refusal(Reason.NO_CREDENTIALS, f"this call needs {needs}")
    has = caller.grant.role.value if caller.grant else "API key" if caller.key_id else "local key"
    return Refusal(Reason.NOT_ALLOWED, f"this call needs {needs}; this {has} is not enough")


def check_scope(caller: Caller, scope: Scope) -> None:
    if scope not in caller.scopes:
        raise refused(caller, f"an API key with the scope {scope}")


def owns(caller: Caller, record: Record) -> bool:
    """For a caller that has been admitted to the match."""
    if caller.organizes(record.tournament_id):
        return True
    return caller.holds(Role.OWNER) or (bool(caller.key_id) and caller.key_id == record.owner)


def took_seat(caller: Caller, record: Record, seat: int) -> bool:
    """Whether the caller has held the seat's token, so that a new one shows it nothing new."""
    occupant = record.occupants[seat]
    if occupant.by_owner:
        return owns(caller, record)
    return bool(caller.key_id) and caller.key_id == occupant.key_id


def reads_notes(caller: Caller, record: Record) -> bool:
    """Whether labels, player ids and every seat's incidents are the caller's business."""
    return caller.is_admin or owns(caller, record)


def admit(caller: Caller, position: Position, record: Record, scope: Scope = Scope.READ) -> None:
    """Refuse a caller who has no business with a match. `scope` is what a stranger needs."""
    match_id, private = position.setup.match_id, position.setup.header.private
    if caller.organizes(record.tournament_id):
        return
    if caller.grant is not None and caller.grant.match_id == match_id:
        if caller.seat is not None:
            seat_of(caller, position, record)
    elif caller.grant is not None or not (
        caller.is_admin or owns(caller, record) or _has_a_player_in(caller, record, scope)
    ):
        if private:
            raise unknown_match(match_id)
        if caller.grant is not None:
            raise Refusal(
                Reason.NOT_ALLOWED, f"that {caller.grant.role.value} is for another match"
            )
        check_scope(caller, scope)


def _has_a_player_in(caller: Caller, record: Record, scope: Scope) -> bool:
    """Such a key was given a seat's token, with which it could read the match anyway."""
    has_scope = scope is Scope.READ or scope in caller.scopes
    return has_scope and any(
        it.key_id == caller.key_id for it in record.occupants if it.key_id and not it.by_owner
    )


def seat_of(caller: Caller, position: Position, record: Record) -> int:
    """The seat that the caller's token holds in this position."""
    grant = caller.grant
    if grant is None or grant.role is not Role.SEAT:
        raise refused(caller, "the seat's token")
    is_taken = grant.seat < len(position.seats) and position.seats[grant.seat].taken
    if not is_taken or record.token_serial(position, grant.seat) != grant.serial:
        raise Refusal(Reason.BAD_CREDENTIALS, "that seat token has been replaced or given up")
    return grant.seat
