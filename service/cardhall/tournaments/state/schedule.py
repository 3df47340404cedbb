"""Everything that a tournament's seed decides: the cards, the seating and the order of play."""

import hmac
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from cardhall.engine import Chance

Table = tuple[int, ...]  # The entrants that play each other, as numbers from 0.

_DEALS_MIXED: Final = 16


@dataclass(frozen=True, slots=True)
class Schedule:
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

    def playing_order(self, table: int, deals: int, matches_per_deal: int) -> Iterator[list[int]]:
        """The slots in blocks, mixed so that matches dealt together seldom share their cards."""
        count, stride = deals * matches_per_deal, _DEALS_MIXED * matches_per_deal
        for first in range(0, count, stride):
            slots = list(range(first, min(first + stride, count)))
            label = f"table {table} slots {first}"
            yield self._shuffled(slots, label) if matches_per_deal > 1 else slots

    def tie_break_order(self, entrant_count: int, round: int) -> list[int]:
        """An order of the entrants, to settle ties."""
        return self._shuffled(list(range(entrant_count)), f"round {round}")

    def _shuffled(self, numbers: list[int], label: str) -> list[int]:
        return Chance(self._derive(label)).shuffled(numbers, "")

    def _derive(self, label: str) -> bytes:
        return hmac.digest(self.seed, label.encode(), "sha256")
