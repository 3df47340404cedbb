"""What a game's `encoding` module writes an observation with."""

from struct import pack
from typing import Any, Final

from mypy_extensions import i64

from cardhall.engine.cards import Card
from cardhall.engine.moves import Notation

_ONE: Final = pack("f", 1)


class CardCounts:
    """A number for each different card of a game: how many there are, over the most possible."""

    def __init__(self, notation: Notation, most_copies: int) -> None:
        self.size = len(notation.cards)
        self.most_copies = most_copies
        self.shares = [pack("f", held / most_copies) for held in range(most_copies + 1)]
        self.index_of = [0] * (max(notation.cards) + 1)  # By code.
        for index, code in enumerate(sorted(notation.cards)):
            self.index_of[code] = index


class Features:
    """Fills an array of 32-bit zeros from its start, with numbers from -1 to 1. Most stay zero."""

    def __init__(self, size: int) -> None:
        self.buffer = bytearray(4 * size)
        self.written = 0
        self._values: Any = memoryview(self.buffer).cast("f")

    def number(self, value: float) -> None:
        if value != 0:
            self._values[self.written] = 1.0 if value > 1 else -1.0 if value < -1 else value
        self.written += 1

    def flag(self, value: bool) -> None:
        self.one_hot(0 if value else None, 1)

    def one_hot(self, index: int | None, size: int) -> None:
        if index is not None:
            self._put(self.written + index, _ONE)
        self.written += size

    def cards(self, counts: CardCounts, cards: tuple[Card, ...]) -> None:
        if not cards:
            self.written += counts.size
            return
        copies = bytearray(counts.size)
        for card in cards:
            index = counts.index_of[card.code]
            copies[index] = held = min(copies[index] + 1, counts.most_copies)
            self._put(self.written + index, counts.shares[held])
        self.written += counts.size

    def _put(self, index: i64, packed: bytes) -> None:
        """Compiled, copying four bytes is quicker than setting one number."""
        for byte in range(i64(4)):
            self.buffer[4 * index + byte] = packed[byte]
