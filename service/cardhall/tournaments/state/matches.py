"""One match, as its tournament knows it."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from cardhall.tournaments.state.entries import NO_ENTRANT, Ended
from cardhall.tournaments.statistics.scoring import Played, Scoring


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

    def played(self, scoring: Scoring, disqualified: Set[int] = frozenset()) -> Played:
        """With a disqualified entrant it was not decided by the cards, so it has no luck."""
        result = self.result
        assert result is not None
        barred = [entrant in disqualified for entrant in self.entrants]
        results = scoring.results(result.ranks, result.scores, result.forfeits, barred)
        return Played(self.entrants, results, () if any(barred) else result.luck)

    def seats_of(self, entrant: int) -> list[int]:
        """More than one only in a co-operative game."""
        return [seat for seat, it in enumerate(self.entrants) if it == entrant]

    def forfeit_of(self, entrant: int) -> int:
        """A SeatForfeited.Reason, or 0."""
        forfeits = self.result.forfeits if self.result else ()
        return max(forfeits[seat] for seat in self.seats_of(entrant)) if forfeits else 0

    def has_fault_by(self, entrant: int) -> bool:
        result = self.result
        if not (result and result.ranks):
            return False
        faults = result.timeouts, result.errors, result.forfeits
        return any(by_seat[seat] for by_seat in faults for seat in self.seats_of(entrant))
