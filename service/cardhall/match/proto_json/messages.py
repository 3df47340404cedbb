"""JSON for messages that hold a plug-in game's, which protobuf writes only if it has the type."""

from contextlib import suppress
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from cardhall.engine import EngineError
from cardhall.engine.protobuf import codec_for, game_in
from cardhall.engine.schema.oneofs import PLUG_IN
from cardhall.match.proto_json.writer import json_writer


def to_json(message_type: type[Message], serialized: bytes) -> bytes:
    """The compact UTF-8 of message_to_dict(), many times as fast."""
    message = message_type.FromString(serialized)
    writer = json_writer(message.DESCRIPTOR, ascii_only=False)
    try:  # Serialized again, since an update's parts are joined in any order.
        return writer.write_once(message.SerializeToString()).encode()
    except TypeError:
        _load_or_drop_games(message)
        return writer.write_once(message.SerializeToString()).encode()


def message_to_dict(message: Message, **options: Any) -> dict[str, Any]:
    """Without the messages of any game that is not installed, so that its matches still list."""
    try:
        return json_format.MessageToDict(message, **options)
    except TypeError:
        known = type(message).FromString(message.SerializeToString())
        _load_or_drop_games(known)
        return json_format.MessageToDict(known, **options)


def _load_or_drop_games(message: Any) -> None:
    for field, value in message.ListFields():
        if field.name == PLUG_IN:
            with suppress(EngineError):
                codec_for(game_in(message))
                continue
            message.ClearField(PLUG_IN)
        elif field.message_type and not field.message_type.GetOptions().map_entry:
            for inner in value if field.is_repeated else [value]:
                _load_or_drop_games(inner)
