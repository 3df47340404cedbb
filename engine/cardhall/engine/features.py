"""What a game's `encoding` module writes an observation with."""

from struct import pack
from typing import Any, Final, SupportsIndex

from mypy_extensions import i64

from cardhall.engine.cards import Card
from cardhall.engine.chance.secret import as_int
from cardhall.engine.moves.notation import Notation

_ONE: Final = pack("f", 1)


class CardCounts:
    """A number for each different card of a game: how many there are, over the most possible.

    >>> CardCounts(Notation([Card(0, "low", "red"), Card(1, "high", "red")], {}), 4).size
    2
    """

    def __init__(self, notation: Notation, most_copies: SupportsIndex) -> None:
        most = as_int(most_copies)
        self.size = len(notation.cards)
        self.most_copies: i64 = most
        shares = [pack("f", held / most) for held in range(most + 1)]
        self.shares = b"".join(shares)
        # Halves and quarters have two bytes that are always zero, and need not be written.
        used = [byte for byte in range(4) if any(share[byte] for share in shares)]
        self.first_byte: i64 = used[0]
        self.last_byte: i64 = used[-1]
        self.index_of = [0] * (max(notation.cards) + 1)  # By code.
        for index, code in enumerate(sorted(notation.cards)):
            self.index_of[code] = index


class Features:
    """Fills an array of 32-bit zeros from its start, with numbers from -1 to 1. Most stay zero.

    >>> out = Features(4)
    >>> out.number(0.5)
    >>> out.one_hot(2, size=3)
    >>> list(memoryview(out.buffer).cast("f"))
    [0.5, 0.0, 0.0, 1.0]
    """

    def __init__(self, size: SupportsIndex) -> None:
        self.buffer = bytearray(4 * as_int(size))
        self.written = 0
        self._values: Any = memoryview(self.buffer).cast("f")
        self._copies = bytearray(256)  # By code, and all zero between calls.

    def number(self, value: float) -> None:
        if value != 0:
            self._values[self.written] = 1.0 if value > 1 else -1.0 if value < -1 else value
        self.written += 1

    def flag(self, value: object) -> None:
        if value:
            self._put_one(self.written)
        self.written += 1

    def one_hot(self, index: SupportsIndex | None, size: SupportsIndex) -> None:
        if index is not None:
            self._put_one(self.written + as_int(index))
        self.written += as_int(size)

    def cards(self, counts: CardCounts, cards: tuple[Card, ...]) -> None:
        self.codes(counts, [card.code for card in cards])

    def codes(self, counts: CardCounts, codes: list[int]) -> None:
        """As cards(), for cards as a state holds them."""
        buffer, copies, shares, start = self.buffer, self._copies, counts.shares, i64(self.written)
        for code in codes:
            held = i64(copies[code]) + 1
            if held <= counts.most_copies:
                copies[code] = held
                cell = 4 * (start + i64(counts.index_of[code]))
                for byte in range(counts.first_byte, counts.last_byte + 1):
                    buffer[cell + byte] = shares[4 * held + byte]
        for code in codes:
            copies[code] = 0
        self.written += counts.size

    def _put_one(self, index: i64) -> None:
        """Compiled, copying four bytes is quicker than setting one number."""
        for byte in range(i64(4)):
            self.buffer[4 * index + byte] = _ONE[byte]
