"""The calls that make a match for its owner: CreateMatch and ForkMatch."""

from collections.abc import AsyncIterator, Mapping, Sequence

from cardhall import v1
from cardhall.engine.chance.secret import seed_from_text
from cardhall.match import referee
from cardhall.match.position import Position
from cardhall.match.record import Occupant, Record
from cardhall.match.refusals import Reason, Refusal, bad_request
from cardhall.match.replay.journal import encode
from cardhall.match.replay.paced import replayed
from cardhall.match.setup import new_header, new_secret
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.access.hidden_cards import cards_are_open
from cardhall.service.access.keys import Scope
from cardhall.service.access.tokens import Grant, Role
from cardhall.service.api.checks import check_bot, check_labels, occupant_for
from cardhall.service.api.context import ApiContext, RequestClaim
from cardhall.service.runtime.draft import Draft

_Origin = tuple[Position, AsyncIterator[Position]]  # A fork's: its last position, and all of them.


class CreationHandlers:
    def __init__(self, context: ApiContext) -> None:
        self._context = context

    async def create_match(
        self, caller: Caller, request: v1.CreateMatchRequest
    ) -> v1.CreateMatchResponse:
        policy.check_scope(caller, Scope.CREATE)
        context = self._context

        async def create(claim: RequestClaim) -> None:
            chosen = request.HasField("seed")
            header = new_header(
                request.game_id,
                request.seat_count
                if request.HasField("seat_count")
                else len(request.seating) or None,
                request.options,
                request.timing,
                context.clock.now(),
                private=request.private,
                origin=v1.Origin(chosen_seed=chosen),
                secret=new_secret(seed_from_text(request.seed) if chosen else None),
                table_rules=request.table_rules,
            )
            draft = self._seated(caller, header, request.seating, request.labels)
            context.charge_for_match(caller)
            claim.attach_to(draft)
            await context.registry.create(draft)

        receipt = await context.once(caller, request.request_id, request, create)
        return v1.CreateMatchResponse(match=self._new_match(receipt.match_id, request.seating))

    async def fork_match(
        self, caller: Caller, request: v1.ForkMatchRequest
    ) -> v1.ForkMatchResponse:
        async with self._context.replays.slots.hold(caller.identity):
            return await self._fork(caller, request)

    async def _fork(self, caller: Caller, request: v1.ForkMatchRequest) -> v1.ForkMatchResponse:
        context = self._context
        find = self._opened_origin if request.log_id else self._stored_origin
        final, positions = await find(caller, request)
        _check_fork(final, request)
        _check_seating(request.seating, len(final.seats))
        seating = [*request.seating]
        seating += [v1.Seating()] * (len(final.seats) - len(seating))
        seating = [
            it if it.WhichOneof("occupant") else v1.Seating(player=v1.Player()) for it in seating
        ]

        async def fork(claim: RequestClaim) -> None:
            header = _fork_header(final.setup.header, request, context.clock.now())
            seated = self._seated(caller, header, seating, request.labels)
            context.charge_for_match(caller)
            position, journal = await _copy_play(positions, seated, request)
            draft = Draft(position, seated.record, seated.now)
            claim.attach_to(draft)
            await context.registry.create(draft, journal)

        receipt = await context.once(caller, request.request_id, request, fork)
        return v1.ForkMatchResponse(match=self._new_match(receipt.match_id, seating))

    async def _stored_origin(self, caller: Caller, request: v1.ForkMatchRequest) -> _Origin:
        context = self._context
        match = await context.open_match(caller, request.match_id)
        if not context.authenticator.admits_anybody or caller.key_id:
            policy.check_scope(caller, Scope.CREATE)
        await context.check_may_reveal(caller, match, "a fork")
        final = match.position
        return final, match.journal.replay(Position.opening(final.setup.header), final.number)

    async def _opened_origin(self, caller: Caller, request: v1.ForkMatchRequest) -> _Origin:
        policy.check_scope(caller, Scope.CREATE)
        if request.match_id:
            raise bad_request("log_id", "cannot be given with a match_id")
        opened = self._context.replays.opened_log(request.log_id, caller)
        checkpoints, entries = opened.checkpoints, opened.log.entries
        found = await checkpoints.at_move(opened.match.move_number, len(entries))
        return found.position, replayed(checkpoints.opening, entries)

    def _seated(
        self,
        caller: Caller,
        header: v1.LogHeader,
        seating: Sequence[v1.Seating],
        labels: Mapping[str, str],
    ) -> Draft:
        limits = self._context.limits
        _check_seating(seating, header.seat_count)
        draft = first_draft(header, caller.key_id, caller.identity, check_labels(limits, labels))
        for seat, plan in enumerate(seating):
            if plan.HasField("bot"):
                draft.seat_bot(seat, check_bot(limits, plan.bot, draft.position.setup.game))
            elif plan.HasField("player"):
                occupant = occupant_for(limits, plan.player, caller, by_owner=True)
                draft.seat_player(seat, occupant, plan.player.forced_moves)
        return draft

    def _new_match(self, match_id: str, seating: Sequence[v1.Seating]) -> v1.NewMatch:
        tokens = self._context.tokens
        players = [seat for seat, plan in enumerate(seating) if plan.HasField("player")]
        return v1.NewMatch(
            match_id=match_id,
            seats=[tokens.seat_access(match_id, seat, serial=1) for seat in players],
            owner_token=tokens.token_for(Grant(Role.OWNER, match_id)),
            invitation_code=tokens.token_for(Grant(Role.GUEST, match_id)),
        )


def first_draft(header: v1.LogHeader, owner: str, creator: str, labels: Mapping[str, str]) -> Draft:
    """A new match with every seat open."""
    opening = Position.opening(header)
    record = Record((Occupant(),) * header.seat_count, owner, creator, labels)
    return Draft(opening, record, opening.time)


def _check_seating(seating: Sequence[v1.Seating], seat_count: int) -> None:
    if len(seating) > seat_count:
        raise bad_request("seating", f"lists {len(seating)} for {seat_count} seats")


def _check_fork(source: Position, request: v1.ForkMatchRequest) -> None:
    if source.state is None:
        raise Refusal(Reason.MATCH_NOT_STARTED, "the match never started, so it has no moves")
    if not request.HasField("move_number"):
        raise bad_request("move_number", "is required")
    last = source.move_number - source.state.is_over
    if request.move_number > last:
        message = f"the match can be forked at moves 0 to {last}, not {request.move_number}"
        raise Refusal(Reason.BEYOND_END, message, move_number=last)


def _fork_header(source: v1.LogHeader, request: v1.ForkMatchRequest, now: int) -> v1.LogHeader:
    fork = v1.Origin.Fork(
        match_id=source.match_id, move_number=request.move_number, reseeded=request.reseed
    )
    # Playing on can show cards that the origin keeps hidden.
    is_open = cards_are_open(source.game_id, source.rules_version, source.table_rules)
    return new_header(
        source.game_id,
        source.seat_count,
        source.options,
        request.timing,
        now,
        private=request.private or source.private or not is_open,
        origin=v1.Origin(fork=fork, chosen_seed=source.origin.chosen_seed),
        secret=source.secret,
        rules_version=source.rules_version,
        table_rules=request.table_rules,
    )


async def _copy_play(
    originals: AsyncIterator[Position], seated: Draft, request: v1.ForkMatchRequest
) -> tuple[Position, bytes]:
    """The fork's position once the origin's moves are copied, and its journal up to there."""
    now, position = seated.now, seated.position
    journal = bytearray().join(encode([seated.start, *seated.positions]))
    async for original in originals:
        entry = original.entry
        if original.move_number > request.move_number:
            break
        if original.kind == "start":
            position = referee.start(position, now)
        elif original.kind == "move":
            copied = v1.MoveMade.CAUSE_COPIED
            position = referee.move(position, now, entry.move.seat, original.move_choice, copied)
        elif original.kind == "reseed":
            position = referee.reseed(position, now, entry.secret)
        else:
            continue
        journal += encode([position])[0]
    if request.reseed:
        position = referee.reseed(position, now, new_secret())
        journal += encode([position])[0]
    return position, bytes(journal)
