"""Counts the fields and list items of a request without parsing it.

Bytes alone do not bound the cost of parsing: two of them can make an object of a hundred.
"""

from typing import Any, Final

_VARINT: Final = 0
_FIXED_64: Final = 1
_DELIMITED: Final = 2
_FIXED_32: Final = 5
_LONGEST_VARINT: Final = 10


class Layout:
    """Which of a message type's fields hold more elements."""

    def __init__(self) -> None:
        self.messages: dict[int, Layout] = {}
        self.packed: set[int] = set()  # Each of their bytes may be an element.


_LAYOUTS: Final[dict[Any, Layout]] = {}


def layout_of(descriptor: Any) -> Layout:
    if descriptor not in _LAYOUTS:
        layout = _LAYOUTS[descriptor] = Layout()
        for field in descriptor.fields:
            is_text = field.type in (field.TYPE_STRING, field.TYPE_BYTES)
            if field.message_type:
                layout.messages[field.number] = layout_of(field.message_type)
            elif (field.is_repeated and not is_text) or field.full_name == _ANY_VALUE:
                layout.packed.add(field.number)
    return _LAYOUTS[descriptor]


_ANY_VALUE: Final = "google.protobuf.Any.value"  # A message that is parsed later.


def binary_exceeds(data: bytes, layout: Layout, most: int) -> bool:
    """It stops counting at the limit. What is malformed is left for the parser to refuse."""
    if len(data) <= most:
        return False
    count, reader, unread = 0, _Reader(data), [(layout, 0, len(data))]
    while unread:
        layout, reader.at, end = unread.pop()
        while reader.at < end:
            tag = reader.varint(end)
            wire_type = tag & 7
            count += 1
            if wire_type == _VARINT:
                reader.varint(end)
            elif wire_type == _DELIMITED:
                length, number = reader.varint(end), tag >> 3 & 0x1FFFFFFF
                stop = min(end, reader.at + length)
                if number in layout.packed:
                    count += stop - reader.at
                elif length and number in layout.messages:
                    unread.append((layout.messages[number], reader.at, stop))
                reader.at = stop
            elif wire_type in (_FIXED_32, _FIXED_64):
                reader.at += 4 if wire_type == _FIXED_32 else 8
            if count > most:
                return True
    return False


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0

    def varint(self, end: int) -> int:
        value = shift = 0
        while self.at < end and shift < 7 * _LONGEST_VARINT:
            byte = self.data[self.at]
            self.at += 1
            value |= (byte & 127) << shift
            if byte < 128:
                break
            shift += 7
        return value


def json_exceeds(text: bytes, most: int) -> bool:
    """An element follows each comma, and each bracket that opens something, outside strings."""
    if len(text) <= most:
        return False
    if b"\\" in text:
        text = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    most_quotes = 4 * most  # An element has two strings at most, its name and its value.
    pieces = text.split(b'"', most_quotes + 1)
    if len(pieces) > most_quotes + 1:
        return True
    marks = b"0".join(pieces[::2]).translate(None, b" \t\r\n")
    if (commas := marks.count(b",")) > most:
        return True
    opened = marks.count(b"[") + marks.count(b"{")
    return opened > 2 * most or commas + opened - marks.count(b"[]") - marks.count(b"{}") > most
