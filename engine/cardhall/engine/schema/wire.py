"""Writes protobuf's binary encoding, exactly as the library would.

Building a view as message objects costs many times the move itself. As bytes, a card is a constant
and a part that all viewers share is made once, since joining two encodings merges their messages.
Compiled, b"%b%b%b" makes one object where a chain of + makes several.
"""

from typing import Any, Final

from google.protobuf.descriptor import Descriptor
from google.protobuf.message import Message

from cardhall.engine.hands import code_of
from cardhall.engine.states.piles import Spot, spot_of

_ONE_BYTE: Final = [bytes([number]) for number in range(128)]
_LOW_DIGIT: Final = [bytes([number | 128]) for number in range(128)]
_TWO_DIGITS: Final = 128**2
_SIGNED_LIMIT: Final = 2**31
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
        self.keeps_zero = keeps_zero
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

    def text(self, value: str) -> bytes:
        return self.wrap(value.encode()) if value or self.keeps_zero else b""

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
            if not -_SIGNED_LIMIT <= value < _SIGNED_LIMIT:
                raise OverflowError(f"{value} does not fit in 32 bits")
            value = 2 * value if value >= 0 else -2 * value - 1
        return varint(value)


# Fields that are written alike share their tables, which then stay in the CPU's cache.
_FIELDS: Final[dict[tuple[int, bool, bool], Field]] = {}


def field_of(message: Descriptor | type[Message], name: str) -> Field:
    descriptor: Any = getattr(message, "DESCRIPTOR", message)
    field = descriptor.fields_by_name[name]
    form = field.number, field.has_presence, field.type == field.TYPE_SINT32
    if form not in _FIELDS:
        _FIELDS[form] = Field(*form)
    return _FIELDS[form]


def fields_of(message: type[Message]) -> dict[str, Field]:
    return {field.name: field_of(message, field.name) for field in message.DESCRIPTOR.fields}


class FieldWriter:
    """Writes one attribute of a dataclass. This one is for numbers, flags and enums."""

    def __init__(self, name: str, field: Field, many: bool) -> None:
        self.name = name
        self.field = field
        self.many = many

    def write(self, value: Any, out: list[bytes]) -> None:
        if encoded := self.field.numbers(value) if self.many else self.field.number(value):
            out.append(encoded)


class TextWriter(FieldWriter):
    def write(self, value: Any, out: list[bytes]) -> None:
        if self.many:
            out.extend([self.field.wrap(text.encode()) for text in value])
        elif value is not None:
            out.append(self.field.text(value))


class CardsWriter(FieldWriter):
    def __init__(self, name: str, field: Field, many: bool, cards: dict[int, bytes]) -> None:
        super().__init__(name, field, many)
        self._by_code = [field.wrap(cards.get(code, b"")) for code in range(max(cards) + 1)]

    def write(self, value: Any, out: list[bytes]) -> None:
        cards: tuple[Any, ...] = value if self.many else () if value is None else (value,)
        for card in cards:
            out.append(self._by_code[code_of(card)])


class MessageWriter:
    """Writes a dataclass as the message with the same fields. It takes them in number order."""

    def __init__(self, fields: list[FieldWriter]) -> None:
        self._fields = fields

    def encode(self, value: object) -> bytes:
        out: list[bytes] = []
        for field in self._fields:
            field.write(getattr(value, field.name), out)
        return out[0] if len(out) == 1 else b"".join(out)


class NestedWriter(FieldWriter):
    def __init__(self, name: str, field: Field, many: bool, writer: MessageWriter) -> None:
        super().__init__(name, field, many)
        self._writer = writer

    def write(self, value: Any, out: list[bytes]) -> None:
        items: tuple[object, ...] = value if self.many else () if value is None else (value,)
        for item in items:
            out.append(self.field.wrap(self._writer.encode(item)))


class PilesWriter(NestedWriter):
    """For a view's piles. It keeps each place's last, since most look the same to the next seat."""

    def __init__(self, name: str, field: Field, writer: MessageWriter) -> None:
        super().__init__(name, field, True, writer)
        self._last: dict[Spot, tuple[object, object, bytes]] = {}

    def write(self, value: Any, out: list[bytes]) -> None:
        piles: tuple[Any, ...] = value
        for pile in piles:
            spot, size, cards = spot_of(pile.place), pile.size, pile.cards
            last = self._last.get(spot)
            if last is None or last[0] != size or not _are_the_same(last[1], cards):
                last = self._last[spot] = size, cards, self.field.wrap(self._writer.encode(pile))
            out.append(last[2])


def _are_the_same(cards: object, others: object) -> bool:
    """By identity, since comparing two different cards is slow."""
    if not isinstance(cards, tuple) or not isinstance(others, tuple) or len(cards) != len(others):
        return False
    return all(card is others[at] for at, card in enumerate(cards))
