"""Messages as binary or JSON. Requests are parsed late, to be refused like any bad input."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, Final, TypeAlias

from google.protobuf import json_format
from google.protobuf.message import Message

from cardhall.service.errors import Refusal, bad_request
from cardhall.service.json_types import WrongJsonType, check_json_types
from cardhall.service.transports.calls import Method

Unparsed: TypeAlias = Callable[[Method], Awaitable[Message]]

_SLOW_TO_PARSE_BYTES: Final = 2**14
_UNKNOWN_FIELD: Final = re.compile(
    r'Message type "(?P<type>[\w.]+)" has no field named "(?P<name>.*?)" at "(?P<path>.*?)"', re.S
)


class BinaryCodec:
    def name(self) -> str:
        return "proto"

    def encode(self, message: Message) -> bytes:
        return message.SerializeToString()

    def decode(self, data: bytes | bytearray, message_class: Any) -> Unparsed:
        return partial(Method.from_binary, body=bytes(data))


class JsonCodec:
    def name(self) -> str:
        return "json"

    def encode(self, message: Message) -> bytes:
        value = json_format.MessageToDict(message)
        return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()

    def decode(self, data: bytes | bytearray, message_class: Any) -> Unparsed:
        return partial(_from_json, body=bytes(data))


async def _from_json(method: Method, body: bytes) -> Message:
    if len(body) < _SLOW_TO_PARSE_BYTES:
        return _parse(body, method.request_type())
    return await asyncio.to_thread(_parse, body, method.request_type())


def _parse(body: bytes, request: Message) -> Message:
    try:
        text = body.decode().strip() or "{}"
    except UnicodeDecodeError:
        raise bad_request("request", "is not UTF-8 text") from None
    if not text.startswith("{"):
        raise bad_request("request", "must be a JSON object")
    try:
        with suppress(ValueError, RecursionError):  # Parse says what is wrong with such text.
            check_json_types(request.DESCRIPTOR, json.loads(text))
        return json_format.Parse(text, request)
    except WrongJsonType as error:
        raise bad_request(error.path, error.problem) from None
    except json_format.ParseError as error:
        raise _explained(str(error), request) from None


def _explained(problem: str, request: Message) -> Refusal:
    if not (unknown := _UNKNOWN_FIELD.search(problem)):
        return bad_request("request", f"is not a valid {request.DESCRIPTOR.name}: {problem}")
    owner = request.DESCRIPTOR.file.pool.FindMessageTypeByName(unknown["type"])
    path = ".".join([*unknown["path"].split(".")[1:], unknown["name"][:100]])
    known = ", ".join(field.json_name for field in owner.fields) or "none"
    return bad_request(path, f"is not a field of {owner.name}, which has {known}")
