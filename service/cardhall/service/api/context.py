"""What the handlers work with."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from google.protobuf.message import Message

from cardhall.match.record import Record
from cardhall.match.refusals import Reason, Refusal, bad_request
from cardhall.service.access import policy
from cardhall.service.access.callers import Authenticator, Caller
from cardhall.service.access.hidden_cards import check_sees_all_cards
from cardhall.service.access.keys import Scope
from cardhall.service.api.resources.replays import Replays
from cardhall.service.api.resources.request_memory import RequestMemory
from cardhall.service.api.resources.streams import Streams
from cardhall.service.limits import RateLimiter
from cardhall.service.runtime.context import Runtime
from cardhall.service.runtime.draft import Draft
from cardhall.service.runtime.live import LiveMatch
from cardhall.service.runtime.registry import MatchRegistry
from cardhall.service.store import Receipt
from cardhall.workers.fair_slots import FairSlots


class RequestClaim:
    """A request's claim to be carried out once."""

    def __init__(self, blank: Receipt) -> None:
        self.receipt = blank

    def attach_to(self, draft: Draft, seat: int = 0, serial: int = 0) -> None:
        """Have the request's outcome committed with the draft."""
        match_id = draft.position.setup.match_id
        self.receipt = replace(self.receipt, match_id=match_id, seat=seat, generation=serial)
        if self.receipt.id:
            draft.receipt = self.receipt


class ApiContext:
    def __init__(self, runtime: Runtime, authenticator: Authenticator) -> None:
        self.runtime = runtime
        self.authenticator = authenticator
        self.tokens = authenticator.tokens
        self.store = runtime.store
        self.limits = runtime.limits
        self.clock = runtime.clock
        self.registry = MatchRegistry(runtime)
        self.streams = Streams(runtime.limits, runtime.clock)
        self.request_memory = RequestMemory(runtime.limits)
        self.parsing_slots = FairSlots(per_caller=1)
        self.replays = Replays(runtime.limits, runtime.clock)
        self.creations = RateLimiter(runtime.limits, "creations_per_minute", "new matches")
        self.uploads = RateLimiter(runtime.limits, "uploads_per_minute", "uploads")
        self.hints = RateLimiter(runtime.limits, "hints_per_minute", "hints")
        self.each_second: list[Callable[[], None]] = [self._forget_idle_callers]
        # Whatever runs tournaments sets this. Without it, no duplicate match is ever unsealed.
        self.seal_check: Callable[[str, Record], Awaitable[bool]] | None = None
        # It also sets this, which gives a match's deal number and whether the match counts.
        self.deal_lookup: Callable[[str, Record], Awaitable[tuple[int, bool] | None]] | None = None

    async def open_match(
        self, caller: Caller, match_id: str, scope: Scope = Scope.READ, *, allow_stale: bool = False
    ) -> LiveMatch:
        """A match that the caller has business with. A token's match is the default.

        `allow_stale` may miss other servers' latest changes, unless they decide who is let in.
        """
        if caller.grant is not None:
            match_id = match_id or caller.grant.match_id
        elif not caller.scopes:
            raise policy.refused(caller, "an API key or a token")
        if not match_id:
            raise bad_request("match_id", "is required")
        match = await self.registry.find(match_id, allow_stale)
        try:
            policy.admit(caller, match.position, match.record, scope)
        except Refusal:
            if allow_stale and self.runtime.peers:
                return await self.open_match(caller, match_id, scope)
            raise
        return match

    async def is_sealed(self, match_id: str, record: Record) -> bool:
        """Whether the match's cards are still to be played in another."""
        check = self.seal_check
        return record.duplicate and (check is None or await check(match_id, record))

    async def check_unsealed(self, match: LiveMatch) -> None:
        if await self.is_sealed(match.id, match.record):
            message = "the match is sealed until every match with the same cards has ended"
            raise Refusal(Reason.MATCH_SEALED, message)

    async def check_may_reveal(self, caller: Caller, match: LiveMatch, what: str) -> None:
        """Call it before anything that shows more than the caller saw at the table."""
        if not match.position.is_over:
            message = f"the match is not over, and {what} would show hidden cards"
            raise Refusal(Reason.MATCH_NOT_OVER, message)
        await self.check_unsealed(match)
        check_sees_all_cards(caller, match.position.setup.header, match.record, what)

    def _forget_idle_callers(self) -> None:
        for limiter in (self.creations, self.uploads, self.hints):
            limiter.forget_idle(self.clock.now())

    def charge_for_match(self, caller: Caller) -> None:
        self.creations.spend(caller.identity, self.clock.now())

    async def once(
        self,
        caller: Caller,
        request_id: str,
        request: Message,
        act: Callable[[RequestClaim], Awaitable[object]],
    ) -> Receipt:
        """Act on a request, unless its id shows that it was done. `act` attaches the claim."""
        if not request_id:
            claim = RequestClaim(Receipt(b"", b""))
            await act(claim)
            return claim.receipt
        if not 16 <= len(request_id) <= 128:
            raise bad_request("request_id", "must be 16 to 128 unguessable characters")
        subject = (caller.grant.match_id or caller.grant.tournament_id) if caller.grant else ""
        purpose = f"{request.DESCRIPTOR.name} {subject}"
        blank = Receipt(
            id=self.tokens.sign(f"request by {caller.key_id}", request_id.encode())[:16],
            fingerprint=self.tokens.sign(purpose, request.SerializeToString(deterministic=True))[
                :16
            ],
        )
        if earlier := await self._earlier(blank):
            return earlier
        claim = RequestClaim(blank)
        try:
            await act(claim)
        except Refusal:
            # A twin of this request may have won the race, or a commit in doubt may have landed.
            if earlier := await self._earlier(blank):
                return earlier
            raise
        return claim.receipt

    async def _earlier(self, blank: Receipt) -> Receipt | None:
        receipt = await self.store.receipt(blank.id)
        if receipt is not None and receipt.fingerprint != blank.fingerprint:
            raise Refusal(Reason.REQUEST_ID_REUSED, "that request_id was used for another request")
        return receipt
