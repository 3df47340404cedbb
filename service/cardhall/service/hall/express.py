"""The short way to commit plain moves: those that arrive together share one task and one write.

A move comes here only if it needs no waiting and is accepted. Any other takes LiveMatch.change(),
which alone refuses, retries and relists.
"""

from typing import TYPE_CHECKING

from cardhall.service.hall.draft import Draft
from cardhall.service.store import Append

if TYPE_CHECKING:
    from cardhall.service.hall.house import House
    from cardhall.service.hall.live import LiveMatch


class Rider:
    """Is told what came of a move."""

    def accepted(self, sequence: int) -> None:
        raise NotImplementedError

    def failed(self, error: Exception) -> None:
        raise NotImplementedError


class _Ticket:
    def __init__(self, match: "LiveMatch", draft: Draft, change: Append, rider: Rider) -> None:
        self.match = match
        self.draft = draft
        self.change = change
        self.rider = rider


class Express:
    def __init__(self, house: "House") -> None:
        self._house = house
        self._waiting: list[_Ticket] = []

    def add(self, match: "LiveMatch", draft: Draft, change: Append, rider: Rider) -> None:
        """Commit a draft that holds its match's turnstile."""
        if not self._waiting:
            self._house.tasks.spawn(self._commit_all())
        self._waiting.append(_Ticket(match, draft, change, rider))

    async def _commit_all(self) -> None:
        tickets, self._waiting = self._waiting, []
        errors = await self._house.commit_moves([ticket.change for ticket in tickets])
        moves = 0
        for index, ticket in enumerate(tickets):
            if (error := errors[index]) is not None:
                self._house.tasks.spawn(self._recover(ticket, error))
                continue
            moves += len(ticket.draft.positions)
            # The mover first, so that its stream is the first to be written to.
            ticket.rider.accepted(ticket.draft.start.sequence + 1)
            try:
                ticket.match.conclude(ticket.draft)
            except Exception:  # The other matches must not be left holding their turnstiles.
                self._house.log.exception("publishing failed", match_id=ticket.match.id)
        self._house.metrics.moves.inc(moves)

    async def _recover(self, ticket: _Ticket, error: Exception) -> None:
        try:
            await ticket.match.abandon(error)
        except Exception as worse:
            error = worse
        ticket.rider.failed(error)
