"""Shuffles and rolls, derived from a secret seed. Logs depend on every detail of this file."""

from hashlib import sha256, shake_256
from operator import index
from typing import Any, Final, SupportsIndex

from mypy_extensions import i64, mypyc_attr

SEED_BYTES: Final = 32


def as_int(value: SupportsIndex) -> int:
    """Compiled, a parameter declared `int` refuses NumPy's integers, and index() is a slow call."""
    return value if isinstance(value, int) else index(value)


class Stream:
    """Unbiased numbers from the bytes of SHAKE-256(key)."""

    def __init__(self, key: bytes, length: int) -> None:
        self._key = key
        self._bytes = shake_256(key).digest(length)
        self._used: i64 = 0

    def below(self, bound: SupportsIndex) -> int:
        """A number from 0 to bound - 1, read from the fewest bytes that can hold it."""
        limit = as_int(bound)
        return self._below_small(limit) if limit <= 256 else self._below_large(limit)

    def shuffle(self, cards: list[Any]) -> None:
        """Fisher–Yates, in place."""
        for last in range(i64(len(cards)) - 1, 0, -1):
            other = self._below_small(last + 1) if last < 256 else i64(self.below(last + 1))
            cards[last], cards[other] = cards[other], cards[last]

    def _below_small(self, bound: i64) -> i64:
        """Nearly every bound fits one byte, which needs none of the work below."""
        while True:
            byte = i64(self._next_byte())
            number = byte % bound
            if byte - number + bound <= 256:
                return number

    def _below_large(self, bound: int) -> int:
        span = 256
        while span < bound:
            span *= 256
        while True:
            number = self._next_byte()
            reach = 256
            while reach < span:
                number = number * 256 + self._next_byte()
                reach *= 256
            # Numbers past the last whole multiple of the bound would favour the low ones.
            if number < span - span % bound:
                return number % bound

    def _next_byte(self) -> int:
        if self._used == len(self._bytes):
            self._bytes = shake_256(self._key).digest(2 * self._used)
        self._used += 1
        return self._bytes[self._used - 1]


@mypyc_attr(allow_interpreted_subclasses=True)
class Chance:
    """Every use has its own labelled stream, so how the seats play never changes a later deal.

    >>> Chance("demo").shuffled([1, 2, 3, 4], "deal")
    [2, 1, 3, 4]
    """

    def __init__(self, seed: bytes | str | SupportsIndex) -> None:
        self._seed = seed if isinstance(seed, bytes) else bytes_of_seed(seed)
        if len(self._seed) != SEED_BYTES:
            raise ValueError(f"a seed is {SEED_BYTES} bytes, not {len(self._seed)}")

    def stream(self, label: str, expected_draws: SupportsIndex = 8) -> Stream:
        return Stream(self._seed + label.encode(), 2 * as_int(expected_draws) + 2)

    def shuffled(self, cards: list[int], label: str) -> list[int]:
        """The cards in Fisher–Yates order, as a new list."""
        order = cards.copy()
        self.stream(label, len(cards)).shuffle(order)
        return order

    def roll(self, sides: SupportsIndex, label: str) -> int:
        return self.stream(label).below(sides) + 1


def seed_from_text(text: str) -> bytes:
    return sha256(text.encode("utf-8", "surrogateescape")).digest()


def bytes_of_seed(seed: object) -> bytes:
    """A whole number is the same seed as its decimal text."""
    if isinstance(seed, bytes | bytearray):
        return bytes(seed)
    if isinstance(seed, str):
        return seed_from_text(seed)
    if not isinstance(seed, SupportsIndex):
        raise TypeError(f"a seed is text, a whole number or {SEED_BYTES} bytes, not {seed!r}")
    return seed_from_text(str(index(seed)))
