"""What the handlers work with."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from google.protobuf.message import Message

from cardhall.service.access import policy
from cardhall.service.access.callers import Caller, Gate
from cardhall.service.access.keys import Scope
from cardhall.service.api.streams import Streams
from cardhall.service.errors import Reason, Refusal, bad_request
from cardhall.service.hall.draft import Draft
from cardhall.service.hall.hall import Hall
from cardhall.service.hall.house import House
from cardhall.service.hall.live import LiveMatch
from cardhall.service.limits import Rate
from cardhall.service.match.record import Record
from cardhall.service.store import Receipt


class Ticket:
    """A request's claim to be carried out once."""

    def __init__(self, blank: Receipt) -> None:
        self.receipt = blank

    def stamp(self, draft: Draft, seat: int = 0) -> None:
        """Have the request's outcome committed with the draft."""
        position = draft.position
        generation = position.seats[seat].generation
        self.receipt = replace(
            self.receipt, match_id=position.setup.match_id, seat=seat, generation=generation
        )
        if self.receipt.id:
            draft.receipt = self.receipt


class Backend:
    def __init__(self, house: House, gate: Gate) -> None:
        self.house = house
        self.gate = gate
        self.tokens = gate.tokens
        self.store = house.store
        self.limits = house.limits
        self.clock = house.clock
        self.hall = Hall(house)
        self.streams = Streams(house.limits, house.clock)
        self.creations = Rate(house.limits, "creations_per_minute", "new matches")
        self.uploads = Rate(house.limits, "uploads_per_minute", "uploads")
        # Whatever runs tournaments sets this. Without it, no duplicate match is ever unsealed.
        self.seal_keeper: Callable[[str, Record], Awaitable[bool]] | None = None

    async def visit(
        self, caller: Caller, match_id: str, scope: Scope = Scope.READ, *, hurried: bool = False
    ) -> LiveMatch:
        """A match that the caller has business with. A token's match is the default.

        A hurried visit may miss other servers' latest changes, unless they decide who is let in.
        """
        if caller.grant is not None:
            match_id = match_id or caller.grant.match_id
        elif not caller.scopes:
            raise policy.refused(caller, "an API key or a token")
        if not match_id:
            raise bad_request("match_id", "is required")
        match = await self.hall.find(match_id, hurried)
        try:
            policy.admit(caller, match.position, match.record, scope)
        except Refusal:
            if hurried and self.house.peers:
                return await self.visit(caller, match_id, scope)
            raise
        return match

    async def is_sealed(self, match_id: str, record: Record) -> bool:
        """Whether the match's cards are still to be played in another."""
        keeper = self.seal_keeper
        return record.duplicate and (keeper is None or await keeper(match_id, record))

    async def check_unsealed(self, match: LiveMatch) -> None:
        if await self.is_sealed(match.id, match.record):
            message = "the match is sealed until every match with the same cards has ended"
            raise Refusal(Reason.MATCH_SEALED, message)

    def charge_for_match(self, caller: Caller) -> None:
        self.creations.spend(caller.identity, self.clock.now())

    async def once(
        self,
        caller: Caller,
        request_id: str,
        request: Message,
        act: Callable[[Ticket], Awaitable[object]],
    ) -> Receipt:
        """Act on a request, unless its id shows that it was done. `act` stamps the ticket."""
        if not request_id:
            ticket = Ticket(Receipt(b"", b""))
            await act(ticket)
            return ticket.receipt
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
        ticket = Ticket(blank)
        try:
            await act(ticket)
        except Refusal:
            # A twin of this request may have won the race, or a commit in doubt may have landed.
            if earlier := await self._earlier(blank):
                return earlier
            raise
        return ticket.receipt

    async def _earlier(self, blank: Receipt) -> Receipt | None:
        receipt = await self.store.receipt(blank.id)
        if receipt is not None and receipt.fingerprint != blank.fingerprint:
            raise Refusal(Reason.REQUEST_ID_REUSED, "that request_id was used for another request")
        return receipt
