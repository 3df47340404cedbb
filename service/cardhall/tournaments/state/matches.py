"""One match, as its tournament knows it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cardhall.tournaments.state.entries import NO_ENTRANT, Ended


class Deal(NamedTuple):
    table: int
    number: int


class Fixture(NamedTuple):
    """A match that has yet to be dealt."""

    table: int
    slot: int
    attempt: int  # How often its deal has been voided.


@dataclass(slots=True)
class DealtMatch:
    number: int
    deal: Deal
    first_of_deal: int  # The number of the first match with these cards.
    match_id: str
    entrants: Sequence[int]  # By seat.
    result: Ended | None = None
    voided: bool = False
    versions: Sequence[int] = ()  # In a ladder, by seat.
    on_stream: bool = True  # Its seats are sent to the entrants' connected bots.
    time: int = 0  # When it was dealt. Releases before 0.3 stored no times.

    @property
    def is_practice(self) -> bool:
        return NO_ENTRANT in self.entrants

    @property
    def luck(self) -> dict[int, int]:
        """By entrant. Empty if it was not measured."""
        return dict(zip(self.entrants, self.result.luck if self.result else (), strict=False))

    def forfeit_of(self, entrant: int) -> int:
        """A SeatForfeited.Reason, or 0."""
        forfeits = self.result.forfeits if self.result else ()
        return forfeits[self.entrants.index(entrant)] if forfeits else 0

    def has_fault_by(self, entrant: int) -> bool:
        result, seat = self.result, self.entrants.index(entrant)
        if not (result and result.ranks):
            return False
        return bool(result.timeouts[seat] or result.errors[seat] or result.forfeits[seat])
