"""Requests from bytes, as binary protobuf or JSON. One that does not parse is a Refusal."""

import json
import re
import zlib
from collections import Counter
from contextlib import suppress
from typing import Any, Final

from google.protobuf import json_format, message_factory
from google.protobuf.descriptor import Descriptor
from google.protobuf.message import DecodeError, Message

from cardhall import v1
from cardhall.match.proto_json.type_checks import WrongJsonType, check_json_types
from cardhall.match.refusals import Reason, Refusal, bad_request
from cardhall.service.limits import Limits
from cardhall.service.transports.field_count import binary_exceeds, json_exceeds, layout_of

# protobuf searches each JSON string with a pattern, which takes 35 ms a MiB and holds every thread.
_MOST_JSON_BYTES: Final = 2**20
# Its JSON parser is Python, and takes 5 µs an element.
JSON_ELEMENT_WEIGHT: Final = 4
COMPRESSIONS: Final = {"gzip": 31, "deflate": 15}  # As zlib numbers them.
_PLAY_FACTOR: Final = 4  # So that a gateway can send a move for each of 10,000 matches at once.
_UNKNOWN_FIELD: Final = re.compile(
    r'Message type "(?P<type>[\w.]+)" has no field named "(?P<name>.*?)" at "(?P<path>.*?)"', re.S
)


def most_binary_elements(descriptor: Descriptor, limits: Limits) -> int:
    is_play = descriptor is v1.PlayRequest.DESCRIPTOR
    return limits.message_elements * (_PLAY_FACTOR if is_play else 1)


class RequestParser:
    def __init__(self, descriptor: Descriptor, limits: Limits) -> None:
        self._type = message_factory.GetMessageClass(descriptor)
        self._layout = layout_of(descriptor)
        self._limits = limits
        self._most_binary_elements = most_binary_elements(descriptor, limits)
        self._takes_file = "file" in descriptor.fields_by_name

    def from_binary(self, body: bytes) -> Any:
        if binary_exceeds(body, self._layout, self._most_binary_elements):
            raise self._too_many_elements(f", more than {self._most_binary_elements}")
        try:
            return self._type.FromString(body)
        except DecodeError:
            raise bad_request("request", f"is not a valid {self._type.__name__}") from None

    def from_json(self, body: bytes) -> Any:
        if len(body) > _MOST_JSON_BYTES and not self._takes_file:
            raise _too_much_json()
        if json_exceeds(body, self._limits.message_elements // JSON_ELEMENT_WEIGHT):
            raise self._too_many_elements(f", and in JSON each counts as {JSON_ELEMENT_WEIGHT}")
        try:
            text = body.decode().strip() or "{}"
        except UnicodeDecodeError:
            raise bad_request("request", "is not UTF-8 text") from None
        if not text.startswith("{"):
            raise bad_request("request", "must be a JSON object")
        request = self._type()
        try:
            value = json.loads(text, object_pairs_hook=_without_repeats)
        except (ValueError, RecursionError) as error:
            raise _explained(f"Failed to load JSON: {error}.", request) from None
        file = value.get("file")
        if len(text) - (len(file) if isinstance(file, str) else 0) > _MOST_JSON_BYTES:
            raise _too_much_json()
        try:
            check_json_types(request.DESCRIPTOR, value)
            return json_format.ParseDict(value, request)
        except WrongJsonType as error:
            raise bad_request(error.path, error.problem) from None
        except Exception as error:  # ParseDict lets other kinds than ParseError through.
            raise _explained(str(error), request) from None

    def _too_many_elements(self, remark: str) -> Refusal:
        problem = f"the request has too many fields and list items{remark}"
        return self._limits.exceeded("message_elements", problem)


def decompressed(data: bytes | bytearray | memoryview, most: int, compression: str) -> bytes:
    """It stops one byte past `most`. Only one member is read, since a great many would be slow."""
    reader = zlib.decompressobj(wbits=COMPRESSIONS[compression])
    with suppress(zlib.error):
        plain = reader.decompress(data, most + 1)
        if not data or len(plain) > most or (reader.eof and not reader.unused_data):
            return plain
    raise ValueError(f"the body is not exactly one {compression} member")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise ValueError(f"duplicate key {name}")
    return value


def _too_much_json() -> Refusal:
    message = f"a JSON request may have {_MOST_JSON_BYTES} bytes besides a file; send it as binary"
    return Refusal(Reason.LIMIT_EXCEEDED, message, limit="json_bytes", max=_MOST_JSON_BYTES)


def _explained(problem: str, request: Message) -> Refusal:
    if not (unknown := _UNKNOWN_FIELD.search(problem)):
        return bad_request("request", f"is not a valid {request.DESCRIPTOR.name}: {problem}")
    owner = request.DESCRIPTOR.file.pool.FindMessageTypeByName(unknown["type"])
    path = ".".join([*unknown["path"].split(".")[1:], unknown["name"][:100]])
    known = ", ".join(field.json_name for field in owner.fields) or "none"
    return bad_request(path, f"is not a field of {owner.name}, which has {known}")
