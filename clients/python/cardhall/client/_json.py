"""Messages as json_format writes them with their own field names and defaults, but much faster."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any, Final

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.json_format import MessageToDict
from google.protobuf.message_factory import GetMessageClass

_Write = Callable[[Any], str]

_LONGEST_REMEMBERED: Final = 100  # Bytes.
_MOST_REMEMBERED: Final = 8192  # For each type of message.

as_json: Final = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

_SCALARS: Final[dict[int, _Write]] = {
    FieldDescriptor.CPPTYPE_INT32: str,
    FieldDescriptor.CPPTYPE_UINT32: str,
    FieldDescriptor.CPPTYPE_BOOL: ("false", "true").__getitem__,
}


class MessageWriter:
    """Turns repeat the same few cards, moves and events, so it remembers each short message."""

    def __init__(self) -> None:
        self._plug_in_types = DescriptorPool()
        self._writers: dict[Any, _Write] = {}

    def learn(self, schema: bytes) -> None:
        """A plug-in game's messages, from Game.schema."""
        for file in FileDescriptorSet.FromString(schema).file:
            self._plug_in_types.Add(file)

    def write(self, message: Any) -> str:
        return self._writer(message.DESCRIPTOR)(message)

    def write_all(self, messages: Any) -> str:
        return _as_list(self._writer(messages[0].DESCRIPTOR), messages) if messages else "[]"

    def _writer(self, descriptor: Any) -> _Write:
        if descriptor not in self._writers:
            self._writers[descriptor] = self.write  # Meanwhile, for a type that holds itself.
            self._writers[descriptor] = _remembering(self._new_writer(descriptor))
        return self._writers[descriptor]

    def _new_writer(self, descriptor: Any) -> _Write:
        if descriptor.full_name == "google.protobuf.Any":
            return self._write_any
        if descriptor.full_name in ("google.protobuf.Timestamp", "google.protobuf.Duration"):
            return lambda message: f'"{message.ToJsonString()}"'
        if _is_well_known(descriptor) or not all(map(_is_plain, descriptor.fields)):
            return self._write_slowly
        fields = {it: (f'"{it.name}":', self._field_writer(it)) for it in descriptor.fields}
        defaults = {
            field: key + write(field.default_value)
            for field, (key, write) in fields.items()
            if not field.has_presence
        }

        def write_fields(message: Any) -> str:
            parts = defaults.copy()
            for field, value in message.ListFields():
                key, write = fields[field]
                parts[field] = key + write(value)
            return f"{{{','.join(parts.values())}}}"

        return write_fields

    def _field_writer(self, field: Any) -> _Write:
        write = _SCALARS.get(field.cpp_type, as_json)
        if field.message_type:
            write = self._writer(field.message_type)
        elif field.enum_type:
            names = {it.number: f'"{it.name}"' for it in reversed(field.enum_type.values)}
            write = lambda number: names.get(number) or str(number)  # noqa: E731
        return partial(_as_list, write) if field.is_repeated else write

    def _write_any(self, message: Any) -> str:
        descriptor = self._plug_in_types.FindMessageTypeByName(message.TypeName())
        if _is_well_known(descriptor):
            return self._write_slowly(message)
        fields = self.write(GetMessageClass(descriptor).FromString(message.value))[1:]
        return f'{{"@type":{as_json(message.type_url)}{"," * (fields != "}")}{fields}'

    def _write_slowly(self, message: Any) -> str:
        value = MessageToDict(
            message,
            always_print_fields_with_no_presence=True,
            preserving_proto_field_name=True,
            descriptor_pool=self._plug_in_types,
        )
        return as_json(value)


def _is_well_known(descriptor: Any) -> bool:
    return bool(descriptor.file.package == "google.protobuf")


def _is_plain(field: Any) -> bool:
    if field.message_type:
        return not field.message_type.GetOptions().map_entry
    if field.enum_type:
        return not _is_well_known(field.enum_type)
    return field.cpp_type in _SCALARS or field.type == FieldDescriptor.TYPE_STRING


def _as_list(write: _Write, values: Any) -> str:
    return f"[{','.join(map(write, values))}]"


def _remembering(write: _Write) -> _Write:
    remembered: dict[bytes, str] = {}

    def write_once(message: Any) -> str:
        data = message.SerializeToString()
        if (text := remembered.get(data)) is None:
            text = write(message)
            if len(remembered) == _MOST_REMEMBERED:
                remembered.clear()
            if len(data) <= _LONGEST_REMEMBERED:
                remembered[data] = text
        return text

    return write_once
