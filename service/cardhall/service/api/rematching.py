"""Rematch. Its id follows from the old match's, so every seat finds the same one."""

from dataclasses import replace

from cardhall import v1
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.access.tokens import Grant, Role, Tokens
from cardhall.service.api.backend import Backend
from cardhall.service.api.checks import check_bot
from cardhall.service.api.creating import first_draft
from cardhall.service.errors import Reason, Refusal
from cardhall.service.hall.draft import Draft
from cardhall.service.hall.live import LiveMatch
from cardhall.service.match.setup import id_from, new_header
from cardhall.service.store import Conflict


def rematch_id(tokens: Tokens, match_id: str) -> str:
    return id_from(tokens.sign("rematch", match_id.encode()))


class Rematching:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    async def rematch(self, caller: Caller, request: v1.RematchRequest) -> v1.RematchResponse:
        backend = self._backend
        old = await backend.visit(caller, request.match_id)
        by_owner = policy.owns(caller, old.record)
        if caller.seat is None and not by_owner:
            raise policy.refused(caller, "a seat's token or the match's owner")
        if not old.position.is_over:
            raise Refusal(Reason.MATCH_NOT_OVER, "a rematch can be had only once the match is over")
        new_id = rematch_id(backend.tokens, old.id)
        if await backend.store.describe(new_id) is None:
            self._check_may_open(caller, old, by_owner)
            await self._open(caller, old, new_id)
        if caller.seat is None:
            owner_token = backend.tokens.token_for(Grant(Role.OWNER, new_id))
            return v1.RematchResponse(match_id=new_id, owner_token=owner_token)
        generation = await self._sit_again(old, await backend.hall.find(new_id), caller.seat)
        access = backend.tokens.seat_access(new_id, caller.seat, generation)
        return v1.RematchResponse(match_id=new_id, seat=access)

    def _check_may_open(self, caller: Caller, old: LiveMatch, by_owner: bool) -> None:
        """A token must not let its holder make matches that nobody else would let them make."""
        gate = self._backend.gate
        if not gate.admits_anybody and not (by_owner and gate.keyring.is_valid(old.record.owner)):
            raise policy.refused(caller, "the match's owner to open the rematch first")

    async def _open(self, caller: Caller, old: LiveMatch, new_id: str) -> None:
        backend, was = self._backend, old.position.setup.header
        header = new_header(
            was.game_id,
            was.seat_count,
            was.options,
            was.timing,
            backend.clock.now(),
            private=was.private,
            origin=v1.Origin(rematch_of=old.id),
        )
        header.match_id = new_id
        draft = first_draft(header, old.record.owner, caller.identity, old.record.labels)
        for number, seat in enumerate(old.position.seats):
            if seat.bot:
                draft.seat_bot(number, check_bot(backend.limits, seat.bot))
        backend.charge_for_match(caller)
        try:
            await backend.hall.create(draft)
        except Conflict:
            return  # Another seat opened it first.

    async def _sit_again(self, old: LiveMatch, new: LiveMatch, seat: int) -> int:
        def sit(draft: Draft) -> int:
            chair = draft.position.seats[seat]
            if chair.taken and draft.record.occupants[seat].returned_as == chair.generation:
                return chair.generation
            occupant = replace(old.record.occupants[seat], returned_as=chair.generation + 1)
            draft.seat_player(seat, occupant, old.position.seats[seat].forced_moves)
            return occupant.returned_as

        return await new.change(sit)
