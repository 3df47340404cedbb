"""One match, as its tournament knows it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cardhall.arena.entries import Ended


class Deal(NamedTuple):
    table: int
    number: int


class Fixture(NamedTuple):
    """A match that has yet to be dealt."""

    table: int
    slot: int
    attempt: int  # How often its deal has been struck out.


@dataclass(slots=True)
class Bout:
    number: int
    deal: Deal
    first_of_deal: int  # The number of the first bout with these cards.
    match_id: str
    entrants: Sequence[int]  # By seat.
    result: Ended | None = None
    struck_out: bool = False

    def forfeited_by(self, entrant: int) -> bool:
        result = self.result
        return bool(result and result.ranks and result.forfeits[self.entrants.index(entrant)])

    def has_fault_by(self, entrant: int) -> bool:
        result, seat = self.result, self.entrants.index(entrant)
        if not (result and result.ranks):
            return False
        return bool(result.timeouts[seat] or result.errors[seat] or result.forfeits[seat])
