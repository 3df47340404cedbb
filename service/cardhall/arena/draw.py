"""Everything that a tournament's seed decides: the cards, the seating and the order of play."""

import hmac
from dataclasses import dataclass
from typing import Final

from cardhall.arena.pairings import Table
from cardhall.engine import Chance

_DEALS_MIXED: Final = 16


@dataclass(frozen=True, slots=True)
class Draw:
    """A table's matches are its slots, from 0. In duplicate, consecutive slots share a deal."""

    seed: bytes

    def deal_seed(self, table: int, deal: int, attempt: int) -> bytes:
        """One-way, so a finished log gives away no other deal."""
        return self._derive(f"table {table} deal {deal} attempt {attempt}")

    def seating(self, table: int, entrants: Table, slot: int) -> Table:
        """The entrants by seat. In each lap of slots, everybody has every seat once.

        Who follows whom can matter too, so laps come in pairs: a drawn order, and its mirror.
        """
        lap, turn = divmod(slot, len(entrants))
        order = self._shuffled(list(entrants), f"table {table} laps {lap // 2}")
        if lap % 2:
            order.reverse()
        return (*order[turn:], *order[:turn])

    def playing_order(self, table: int, deals: int, matches_per_deal: int) -> list[int]:
        """Nearly in order, yet mixed so that matches dealt together seldom share their cards."""
        count, stride = deals * matches_per_deal, _DEALS_MIXED * matches_per_deal
        if matches_per_deal == 1:
            return list(range(count))
        order = []
        for first in range(0, count, stride):
            slots = list(range(first, min(first + stride, count)))
            order += self._shuffled(slots, f"table {table} slots {first}")
        return order

    def lots(self, entrant_count: int, round: int) -> list[int]:
        """An order of the entrants, to settle ties."""
        return self._shuffled(list(range(entrant_count)), f"round {round}")

    def _shuffled(self, numbers: list[int], label: str) -> list[int]:
        return Chance(self._derive(label)).shuffled(numbers, "")

    def _derive(self, label: str) -> bytes:
        return hmac.digest(self.seed, label.encode(), "sha256")
