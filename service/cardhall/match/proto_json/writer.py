"""Serialized messages as compact JSON, exactly as protobuf's json_format would write them.

json_format is pure Python, and visits every card of every event. This works from the bytes, and
remembers the text of short messages, since logs and updates repeat the same few moves and events.
It follows the descriptors, and leaves to json_format any message that holds something unusual.
"""

import json
from typing import Any, Final

from google.protobuf import descriptor_pool, json_format, message_factory
from google.protobuf.descriptor import FieldDescriptor

_LONGEST_REMEMBERED: Final = 80  # Bytes.
_MOST_REMEMBERED: Final = 8192  # For each type of message.

_VARINT: Final = 0
_DELIMITED: Final = 2

_UNSIGNED: Final = 0
_SIGNED: Final = 1
_ZIGZAG: Final = 2
_BOOL: Final = 3
_ENUM: Final = 4
_STRING: Final = 5
_MESSAGE: Final = 6
_KIND_OF_TYPE: Final[dict[int, int]] = {
    FieldDescriptor.TYPE_UINT32: _UNSIGNED,
    FieldDescriptor.TYPE_INT32: _SIGNED,
    FieldDescriptor.TYPE_SINT32: _ZIGZAG,
    FieldDescriptor.TYPE_BOOL: _BOOL,
    FieldDescriptor.TYPE_ENUM: _ENUM,
    FieldDescriptor.TYPE_STRING: _STRING,
    FieldDescriptor.TYPE_MESSAGE: _MESSAGE,
}

_ASCII: Final = json.JSONEncoder(separators=(",", ":"))
_UNICODE: Final = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False)


def _dumps(value: object, ascii_only: bool) -> str:
    return (_ASCII if ascii_only else _UNICODE).encode(value)


class _Unusual(Exception):
    """The message has a field, a value or an order of fields that is left to json_format."""


class _Cursor:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0
        self.end = len(data)

    def varint(self) -> int:
        value = shift = 0
        while self.at < self.end:
            digit = self.data[self.at]
            self.at += 1
            if digit < 128:
                return value | digit << shift if shift else digit
            value |= (digit & 127) << shift
            shift += 7
        raise _Unusual

    def delimited(self) -> bytes:
        length = self.varint()
        start = self.at
        self.at += length
        if self.at > self.end:
            raise _Unusual
        return self.data[start : self.at]


class _FieldWriter:
    def __init__(self, field: Any, ascii_only: bool) -> None:
        self._ascii_only = ascii_only
        self.kind = _KIND_OF_TYPE[field.type]
        self.repeated: bool = field.is_repeated
        self.may_be_empty: bool = field.has_presence or field.is_repeated
        self.oneof: int = field.containing_oneof.index if field.containing_oneof else -1
        self.wire_type = _DELIMITED if self.repeated or self.kind >= _STRING else _VARINT
        self.key = json.dumps(field.json_name) + (":[" if self.repeated else ":")
        values = field.enum_type.values if field.enum_type else ()
        self._names: dict[int, str] = {it.number: f'"{it.name}"' for it in reversed(values)}
        self._message_type = field.message_type
        self._message_writer: JsonWriter | None = None  # Found late, as a type can hold itself.

    def read(self, cursor: _Cursor) -> str:
        if self.wire_type == _VARINT:
            return self._number(cursor.varint())
        data = cursor.delimited()
        if self.kind == _MESSAGE:
            if self._message_writer is None:
                self._message_writer = json_writer(self._message_type, self._ascii_only)
            return self._message_writer.write(data)
        if self.kind == _STRING and (data or self.may_be_empty):
            return _dumps(data.decode(), self._ascii_only)
        if not data:
            raise _Unusual
        packed, numbers = _Cursor(data), []
        while packed.at < packed.end:
            numbers.append(self._number(packed.varint()))
        return ",".join(numbers)

    def _number(self, value: int) -> str:
        kind = self.kind
        if kind == _SIGNED and 2**64 - 2**31 <= value < 2**64:
            return str(value - 2**64)
        if value >= 2**31 or not (value or self.may_be_empty):
            raise _Unusual
        if kind == _ENUM:
            return self._names.get(value) or str(value)
        if kind == _BOOL:
            return "true" if value else "false"
        if kind == _ZIGZAG:
            return str(-(value + 1) // 2 if value & 1 else value // 2)
        return str(value)


class JsonWriter:
    """Writes one type of message. Get one from json_writer()."""

    def __init__(self, descriptor: Any, ascii_only: bool) -> None:
        self._ascii_only = ascii_only
        self._name: str = descriptor.full_name
        self._type: Any = message_factory.GetMessageClass(descriptor)
        self._is_well_known = descriptor.file.package == "google.protobuf"
        self._remembered: dict[bytes, str] = {}
        self._by_tag: dict[int, _FieldWriter] = {}
        for field in descriptor.fields:
            is_map = field.message_type and field.message_type.GetOptions().map_entry
            is_null = field.enum_type and field.enum_type.file.package == "google.protobuf"
            if field.type in _KIND_OF_TYPE and not (is_map or is_null):
                writer = _FieldWriter(field, ascii_only)
                self._by_tag[field.number << 3 | writer.wire_type] = writer

    def write(self, data: bytes) -> str:
        if len(data) > _LONGEST_REMEMBERED:
            return self.write_once(data)
        text = self._remembered.get(data)
        if text is None:
            if len(self._remembered) == _MOST_REMEMBERED:
                self._remembered.clear()
            text = self._remembered[data] = self.write_once(data)
        return text

    def write_once(self, data: bytes) -> str:
        """For a message that will not come again, and so is not worth remembering."""
        try:
            return self._well_known(data) if self._is_well_known else self._fields(data)
        except _Unusual:
            value = json_format.MessageToDict(self._type.FromString(data))
            return _dumps(value, self._ascii_only)

    def _fields(self, data: bytes) -> str:
        cursor, parts = _Cursor(data), ["{"]
        last_tag = oneofs_seen = 0
        in_list = False
        while cursor.at < cursor.end:
            tag = cursor.varint()
            field = self._by_tag.get(tag)
            if field is None or tag < last_tag or (tag == last_tag and not in_list):
                raise _Unusual
            if field.oneof >= 0:
                if oneofs_seen >> field.oneof & 1:
                    raise _Unusual
                oneofs_seen |= 1 << field.oneof
            if last_tag:
                parts.append("]," if in_list and tag != last_tag else ",")
            if tag != last_tag:
                parts.append(field.key)
            parts.append(field.read(cursor))
            last_tag, in_list = tag, field.repeated
        parts.append("]}" if in_list else "}")
        return "".join(parts)

    def _well_known(self, data: bytes) -> str:
        message = self._type.FromString(data)
        if self._name in ("google.protobuf.Timestamp", "google.protobuf.Duration"):
            return f'"{message.ToJsonString()}"'
        if self._name != "google.protobuf.Any":
            raise _Unusual
        try:
            held = descriptor_pool.Default().FindMessageTypeByName(message.TypeName())
        except KeyError:
            raise _Unusual from None
        inner = json_writer(held, self._ascii_only)
        if inner._is_well_known:
            raise _Unusual
        fields = inner.write(message.value)[1:]
        url = _dumps(message.type_url, self._ascii_only)
        return '{"@type":' + url + ("" if fields == "}" else ",") + fields


_WRITERS: Final[dict[Any, JsonWriter]] = {}


def json_writer(descriptor: Any, ascii_only: bool = True) -> JsonWriter:
    key = descriptor, ascii_only
    if key not in _WRITERS:
        _WRITERS[key] = JsonWriter(descriptor, ascii_only)
    return _WRITERS[key]
