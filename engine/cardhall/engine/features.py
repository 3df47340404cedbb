"""What a game's `encoding` module writes an observation with."""

from collections.abc import MutableSequence
from typing import Any

from cardhall.engine.cards import Card
from cardhall.engine.moves import Notation


class CardCounts:
    """A number for each different card of a game: how many there are, over the most possible."""

    def __init__(self, notation: Notation, most_copies: int) -> None:
        self.size = len(notation.cards)
        self.most_copies = most_copies
        self.shares: list[Any] = [held / most_copies for held in range(most_copies + 1)]
        self.index_of = [0] * (max(notation.cards) + 1)  # By code.
        for index, code in enumerate(sorted(notation.cards)):
            self.index_of[code] = index


class Features:
    """Fills an array of zeros from its start, with numbers from -1 to 1. Most stay zero."""

    def __init__(self, zeros: MutableSequence[float]) -> None:
        self._values = zeros
        self.written = 0

    def number(self, value: float) -> None:
        if value != 0:
            self._values[self.written] = 1.0 if value > 1 else -1.0 if value < -1 else value
        self.written += 1

    def flag(self, value: bool) -> None:
        self.number(1.0 if value else 0.0)

    def one_hot(self, index: int | None, size: int) -> None:
        if index is not None:
            self._values[self.written + index] = 1.0
        self.written += size

    def cards(self, counts: CardCounts, cards: tuple[Card, ...]) -> None:
        copies = bytearray(counts.size)
        for card in cards:
            index = counts.index_of[card.code]
            copies[index] = held = min(copies[index] + 1, counts.most_copies)
            self._values[self.written + index] = counts.shares[held]
        self.written += counts.size
