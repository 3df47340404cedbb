"""Chance for simulation. It is fair and fast, but keeps no secret and ignores labels."""

from typing import Final, SupportsIndex

from mypy_extensions import i64

from cardhall.engine.chance import Chance, Stream

_WORD: Final = 0xFFFFFFFF


class QuickStream(Stream):
    """The sfc32 generator. No sum nears 64 bits, so compiled and pure builds agree."""

    def __init__(self, seed: bytes) -> None:
        self._a: i64 = int.from_bytes(seed[0:4])
        self._b: i64 = int.from_bytes(seed[4:8])
        self._c: i64 = int.from_bytes(seed[8:12])
        self._counter: i64 = int.from_bytes(seed[12:16])

    def _below_large(self, bound: int) -> int:
        return self._below_small(bound)

    def _below_small(self, bound: i64) -> i64:
        """For a bound of less than 2**31. Its bias is at most bound / 2**32."""
        word = (self._a + self._b + self._counter) & _WORD
        self._counter += 1
        self._a = self._b ^ (self._b >> 9)
        self._b = (self._c + (self._c << 3)) & _WORD
        self._c = (((self._c << 21) | (self._c >> 11)) + word) & _WORD
        return (word * bound) >> 32


class QuickChance(Chance):
    """Every use draws from one stream, so clones of a state do not have the same cards to come.

    >>> 1 <= QuickChance(bytes(range(32))).roll(6, "any label") <= 6
    True
    """

    def __init__(self, seed: bytes | str | SupportsIndex) -> None:
        super().__init__(seed)
        self._only_stream = QuickStream(self._seed)

    def stream(self, label: str, expected_draws: SupportsIndex = 8) -> Stream:
        return self._only_stream
