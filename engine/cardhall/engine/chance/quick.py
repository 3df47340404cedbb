"""Chance for simulation. It is fair and fast, but keeps no secret."""

from typing import Final, SupportsIndex

from mypy_extensions import i64, mypyc_attr

from cardhall.engine.chance.secret import Chance, Stream, as_int

_WORD: Final = 0xFFFFFFFF


class QuickStream(Stream):
    """The sfc32 generator. No sum nears 64 bits, so compiled and pure builds agree."""

    def __init__(self, a: i64, b: i64, c: i64, counter: i64) -> None:
        """From four random words of 32 bits."""
        self._a = a
        self._b = b
        self._c = c
        self._counter = counter

    def word(self) -> i64:
        """32 random bits."""
        word = (self._a + self._b + self._counter) & _WORD
        self._counter += 1
        self._a = self._b ^ (self._b >> 9)
        self._b = (self._c + (self._c << 3)) & _WORD
        self._c = (((self._c << 21) | (self._c >> 11)) + word) & _WORD
        return word

    def fraction(self) -> float:
        """From 0 up to, but not including, 1."""
        return float(self.word()) / (_WORD + 1.0)

    def _below_large(self, bound: int) -> int:
        return self._below_small(bound)

    def _below_small(self, bound: i64) -> i64:
        """For a bound of less than 2**31. Its bias is at most bound / 2**32."""
        return (self.word() * bound) >> 32


class QuickChance(Chance):
    """Every use draws from one stream, so clones of a state do not have the same cards to come.

    >>> 1 <= QuickChance(bytes(range(32))).roll(6, "any label") <= 6
    True
    """

    def __init__(self, seed: bytes | str | SupportsIndex) -> None:
        super().__init__(seed)
        self._only_stream = QuickStream(
            *[int.from_bytes(self._seed[at : at + 4]) for at in (0, 4, 8, 12)]
        )

    def stream(self, label: str, expected_draws: SupportsIndex = 8) -> Stream:
        return self._only_stream


@mypyc_attr(serializable=True)
class PlayoutChance(Chance):
    """A label always gives the same, so every move tried in one deal meets the same rolls."""

    def __init__(self, word: i64) -> None:
        self._word = word

    def stream(self, label: str, expected_draws: SupportsIndex = 8) -> Stream:
        return stream_from(self._word_for(label))

    def roll(self, sides: SupportsIndex, label: str) -> int:
        return (int(self._word_for(label)) * as_int(sides) >> 32) + 1

    def _word_for(self, label: str) -> i64:
        word = self._word
        for place in range(i64(len(label))):
            word = (word * 1_000_003 + i64(ord(label[place]))) & _WORD
        return _mixed(word)


def stream_from(word: i64) -> QuickStream:
    return QuickStream(_mixed(word), _mixed(word ^ 1), _mixed(word ^ 2), 1)


def _mixed(word: i64) -> i64:
    """Each of the 32 bits comes to depend on all of them."""
    for _ in range(i64(2)):
        word = (word ^ word >> 16) * 0x45D9F3B & _WORD
    return word ^ word >> 16
