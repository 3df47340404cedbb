"""Rematches. The id of one follows from the old match's, so every seat finds the same."""

from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import replace
from typing import Final

from cardhall import v1
from cardhall.match.milliseconds import SECOND
from cardhall.match.record import Pool, Record
from cardhall.match.refusals import Reason, Refusal
from cardhall.match.setup import header_like, id_from
from cardhall.match.updates.encoding import summary_of
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.access.keys import Scope
from cardhall.service.access.tokens import Grant, Role
from cardhall.service.api.checks import check_bot, check_seat_changes
from cardhall.service.api.context import ApiContext
from cardhall.service.api.matches.creating import first_draft
from cardhall.service.runtime.draft import Draft
from cardhall.service.runtime.live import LiveMatch
from cardhall.service.store import Conflict

_MOST_OFFERS: Final = 20


async def find_rematch(context: ApiContext, match_id: str) -> tuple[str, v1.RematchOffer | None]:
    """The id that the rematch has or will have, and its offer if there is one.

    A rematch that was closed before its start is passed over. The id is empty after too many.
    """
    for closed_count in range(_MOST_OFFERS):
        name = f"{match_id} {closed_count}" if closed_count else match_id
        rematch_id = id_from(context.tokens.sign("rematch", name.encode()))
        listing = await context.store.describe(rematch_id)
        if listing is None:
            return rematch_id, None
        if offer := _offer(listing.summary, listing.record):
            return rematch_id, offer
    return "", None


class RematchHandlers:
    def __init__(self, context: ApiContext) -> None:
        self._context = context

    async def rematch(self, caller: Caller, request: v1.RematchRequest) -> v1.RematchResponse:
        context = self._context
        old = await self._open_old_match(caller, request.match_id)
        if not old.position.is_over:
            raise Refusal(Reason.MATCH_NOT_OVER, "a rematch can be had only once the match is over")
        new_id, offer = await find_rematch(context, old.id)
        if not new_id:
            message = f"{_MOST_OFFERS} rematches of this match have been closed; create a new match"
            raise Refusal(Reason.MATCH_OVER, message)
        if offer is None:
            if not self._may_open(caller, old):
                return await self._ask_owner(caller, old, request.ask_owner)
            await self._open(caller, old, new_id)
        if caller.seat is not None:
            serial = await self._sit_again(old, await context.registry.find(new_id), caller.seat)
            access = context.tokens.seat_access(new_id, caller.seat, serial)
            return v1.RematchResponse(match_id=new_id, seat=access)
        if not policy.owns(caller, old.record):
            return v1.RematchResponse(match_id=new_id)
        owner_token = context.tokens.token_for(Grant(Role.OWNER, new_id))
        return v1.RematchResponse(match_id=new_id, owner_token=owner_token)

    async def watch_rematch(
        self, caller: Caller, request: v1.WatchRematchRequest
    ) -> AsyncGenerator[v1.WatchRematchResponse, None]:
        context, sent = self._context, None
        while True:
            watched = old = await context.open_match(caller, request.match_id)
            version, offer = old.changed.version, None
            if old.position.is_over and (found := (await find_rematch(context, old.id))[1]):
                watched = await context.registry.find(found.match_id)
                version = watched.changed.version
                if (offer := _offer(summary_of(watched.position), watched.record)) is None:
                    continue  # It has just been closed.
            response = v1.WatchRematchResponse(offer=offer or request_to_owner(old.record))
            if response != sent:
                yield (sent := response)
            if response.offer.started:
                return
            # Nothing tells this server that another has opened the rematch, so it looks again.
            polls = context.runtime.peers is not None and watched is old and old.position.is_over
            timer = (
                context.clock.call_at(context.clock.now() + SECOND, old.changed.fire)
                if polls
                else None
            )
            try:
                await watched.changed.passed(version)
            finally:
                if timer is not None:
                    timer.cancel()

    async def _open_old_match(self, caller: Caller, match_id: str) -> LiveMatch:
        context = self._context
        if caller.key_id and match_id:  # Such a key may have no other right to see the match.
            match = await context.registry.find(match_id)
            if _is_shared(match) and any(
                it.key_id == caller.key_id for it in match.record.occupants
            ):
                policy.check_scope(caller, Scope.CREATE)
                return match
        match = await context.open_match(caller, match_id)
        if caller.seat is None and not (caller.is_admin or policy.owns(caller, match.record)):
            raise policy.refused(caller, "a seat's token, the match's owner or an admin")
        return match

    def _may_open(self, caller: Caller, old: LiveMatch) -> bool:
        """A token may make a match only on behalf of an API key that is still valid."""
        authenticator = self._context.authenticator
        if authenticator.admits_anybody or caller.key_id or caller.is_admin:
            return True
        is_own_key = caller.seat is not None and _is_shared(old)
        key_id = old.record.occupants[caller.seat or 0].key_id if is_own_key else old.record.owner
        if not authenticator.keyring.is_valid(key_id):
            message = "a rematch needs the API key behind this match, which is revoked or missing"
            raise Refusal(Reason.NOT_ALLOWED, message)
        return is_own_key or caller.seat is None

    async def _ask_owner(self, caller: Caller, old: LiveMatch, asks: bool) -> v1.RematchResponse:
        if not asks:
            raise policy.refused(caller, "the match's owner to open the rematch first")
        if old.record.rematch_asked_by is None:
            await self._note_asked_by(old, caller.seat)
        return v1.RematchResponse()

    async def _note_asked_by(self, old: LiveMatch, seat: int | None) -> None:
        if old.record.rematch_asked_by != seat:
            await old.rewrite(lambda record: replace(record, rematch_asked_by=seat))

    async def _open(self, caller: Caller, old: LiveMatch, new_id: str) -> None:
        context, origin = self._context, v1.Origin(rematch_of=old.id)
        header = header_like(old.position.setup.header, context.clock.now(), origin)
        header.match_id = new_id
        draft = first_draft(header, old.record.owner, caller.identity, old.record.labels)
        pool = old.record.pool or (Pool() if _is_shared(old) else None)
        draft.record = replace(draft.record, pool=pool and Pool(pool.name))
        for number, seat in enumerate(old.position.seats):
            if seat.bot:
                draft.seat_bot(
                    number, check_bot(context.limits, seat.bot, draft.position.setup.game)
                )
        context.charge_for_match(caller)
        await self._note_asked_by(old, None)
        with suppress(Conflict):  # Another seat opened it first.
            await context.registry.create(draft)
        old.changed.fire()

    async def _sit_again(self, old: LiveMatch, new: LiveMatch, seat: int) -> int:
        def sit(draft: Draft) -> int:
            generation = draft.position.seats[seat].generation
            is_taken = draft.position.seats[seat].taken
            if is_taken and draft.record.occupants[seat].rematch_generation == generation:
                return draft.record.token_serial(draft.position, seat)
            occupant = old.record.occupants[seat]
            occupant = replace(occupant, rematch_generation=generation + 1, rating=None)
            draft.seat_player(seat, occupant, old.position.seats[seat].forced_moves)
            check_seat_changes(self._context.limits, draft.position, seat)
            offered_by = draft.record.offered_by
            if offered_by is None or not draft.start.seats[offered_by].taken:
                draft.record = replace(draft.record, offered_by=seat)
            return draft.issue_token(seat)

        return await new.change(sit)


def request_to_owner(old: Record) -> v1.RematchOffer | None:
    return None if (seat := old.rematch_asked_by) is None else v1.RematchOffer(offered_by=seat)


def _is_shared(match: LiveMatch) -> bool:
    """Whether it is a quick match with no owner, or descends from one by rematches."""
    is_quick = match.position.setup.header.origin.quick_match or match.record.pool is not None
    return is_quick and not match.record.owner


def _offer(rematch: v1.Match, record: Record) -> v1.RematchOffer | None:
    """None if the rematch was closed before its start."""
    started = all(seat.taken for seat in rematch.seats)
    if not started and rematch.status != v1.MATCH_STATUS_WAITING:
        return None
    accepted = [seat.seat for seat in rematch.seats if seat.taken and not seat.bot]
    return v1.RematchOffer(
        match_id=rematch.match_id,
        offered_by=record.offered_by if record.offered_by in accepted else None,
        accepted_seats=accepted,
        started=started,
    )
