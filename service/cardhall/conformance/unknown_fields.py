"""Making a response look as if a later release had sent it."""

from typing import Any, Final

from google.protobuf.message import Message

from cardhall import v1

# Field 9999, holding three bytes; and field 9998, holding the number 7.
_NEW_FIELDS: Final = b"\xfa\xf0\x04\x03new" + b"\xf0\xf0\x04\x07"
_NEW_CAUSE: Final = v1.MoveMade.Cause.ValueType(999)


def add_unknown_fields(message: Message) -> None:
    """Add unknown fields at every depth, and unknown kinds where a bot loses nothing by them."""
    if isinstance(message, v1.Event) and message.HasField("seat_joined"):
        message.ClearField("kind")
    elif isinstance(message, v1.MoveMade) and message.cause == v1.MoveMade.CAUSE_BOT:
        message.cause = _NEW_CAUSE
    elif isinstance(message, v1.PlayResponse):
        message.replies.add()
    for part in _parts_of(message):
        add_unknown_fields(part)
    message.MergeFromString(_NEW_FIELDS)


def _parts_of(message: Message) -> list[Any]:
    return [
        part
        for field, value in message.ListFields()
        if field.message_type and not field.message_type.GetOptions().map_entry
        for part in (value if field.is_repeated else [value])
    ]
