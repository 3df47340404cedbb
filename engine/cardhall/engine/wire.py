"""Writes protobuf's binary encoding, exactly as the library would.

Building a view as message objects costs many times the move itself. As bytes, a card is a constant
and a part that all viewers share is made once, since joining two encodings merges their messages.
Compiled, b"%b%b%b" makes one object where a chain of + makes several.
"""

from typing import Any, Final

_ONE_BYTE: Final = [bytes([number]) for number in range(128)]
_LOW_DIGIT: Final = [bytes([number | 128]) for number in range(128)]
_TWO_DIGITS: Final = 128**2
_VARINT: Final = 0
_DELIMITED: Final = 2


def varint(number: int) -> bytes:
    if 0 <= number < 128:
        return _ONE_BYTE[number]
    if 0 <= number < _TWO_DIGITS:
        return _LOW_DIGIT[number & 127] + _ONE_BYTE[number >> 7]
    if number < 0:
        number += 2**64
    return _LOW_DIGIT[number & 127] + varint(number >> 7)


class Field:
    """One field of a message type."""

    def __init__(self, number: int, keeps_zero: bool = False, signed: bool = False) -> None:
        self._signed = signed
        self._number_tag = varint(number << 3 | _VARINT)
        self._length_tag = varint(number << 3 | _DELIMITED)
        self._small = [self._number_tag + self._digits(value) for value in range(128)]
        self._short = [self._length_tag + length for length in _ONE_BYTE]
        if not keeps_zero:
            self._small[0] = b""

    def number(self, value: int | None) -> bytes:
        """An integer, a flag or an enum value. None leaves the field unset."""
        if value is None:
            return b""
        return self._small[value] if 0 <= value < 128 else self._number_tag + self._digits(value)

    def numbers(self, values: tuple[int, ...]) -> bytes:
        return self.wrap(b"".join([self._digits(value) for value in values])) if values else b""

    def wrap(self, encoded: bytes) -> bytes:
        """A message or a string, or one more item of a list of them."""
        if len(encoded) < 128:
            return self._short[len(encoded)] + encoded
        return b"%b%b%b" % (self._length_tag, varint(len(encoded)), encoded)

    def head(self, length: int) -> bytes:
        """What wrap() would put before so many bytes."""
        return self._short[length] if length < 128 else self._length_tag + varint(length)

    def _digits(self, value: int) -> bytes:
        if self._signed:
            value = 2 * value if value >= 0 else -2 * value - 1
        return varint(value)


class Part:
    """Writes one attribute of a dataclass. This one is for numbers, flags and enums."""

    def __init__(self, name: str, field: Field, many: bool) -> None:
        self.name = name
        self.field = field
        self.many = many

    def write(self, value: Any, out: list[bytes]) -> None:
        if encoded := self.field.numbers(value) if self.many else self.field.number(value):
            out.append(encoded)


class CardsPart(Part):
    def __init__(self, name: str, field: Field, many: bool, cards: dict[int, bytes]) -> None:
        super().__init__(name, field, many)
        self._by_code = [field.wrap(cards.get(code, b"")) for code in range(max(cards) + 1)]

    def write(self, value: Any, out: list[bytes]) -> None:
        cards: tuple[Any, ...] = value if self.many else (value,)
        for card in cards:
            out.append(self._by_code[card.code])


class Layout:
    """Writes a dataclass as the message with the same fields. Its parts are in field order."""

    def __init__(self, parts: list[Part]) -> None:
        self._parts = parts

    def encode(self, value: object) -> bytes:
        out: list[bytes] = []
        for part in self._parts:
            part.write(getattr(value, part.name), out)
        return out[0] if len(out) == 1 else b"".join(out)


class MessagePart(Part):
    def __init__(self, name: str, field: Field, many: bool, layout: Layout) -> None:
        super().__init__(name, field, many)
        self._layout = layout

    def write(self, value: Any, out: list[bytes]) -> None:
        items: tuple[object, ...] = value if self.many else (value,)
        for item in items:
            out.append(self.field.wrap(self._layout.encode(item)))
