"""Where a game's messages sit in GameOptions, GameMove, GameView, GameEvent and GameResult."""

from typing import Any, Final

from google.protobuf import any_pb2, message_factory
from google.protobuf.message import DecodeError, Message

from cardhall import v1
from cardhall.engine.errors import EngineError
from cardhall.engine.game import Game
from cardhall.engine.schema.descriptors import PACKAGE_PREFIX, schema_of
from cardhall.engine.schema.wire import field_of

PLUG_IN: Final = "plug_in"

_TYPE_URL: Final = field_of(any_pb2.Any, "type_url")
_VALUE: Final = field_of(any_pb2.Any, "value")


class WrongGame(EngineError):
    """The message holds another game's options or move."""


def is_built_in(game_id: str) -> bool:
    """A built-in game has fields of its own, and the others share an `Any`."""
    field = v1.GameView.DESCRIPTOR.fields_by_name.get(game_id.replace("-", "_"))
    return field is not None and field.name != PLUG_IN and field.containing_oneof is not None


def game_named_in(holder: Any) -> tuple[str, int | None]:
    """The id of the game whose message this holds, and its rules version if the message tells."""
    name_set = str(holder.WhichOneof("game"))
    if name_set != PLUG_IN:
        return name_set.replace("_", "-"), None
    name = holder.plug_in.TypeName()
    parts = name.removeprefix(PACKAGE_PREFIX).split(".")
    if len(parts) != 3 or not parts[1][1:].isdecimal():
        return f"the type {name[:80]!r}", None
    return parts[0].replace("_", "-"), int(parts[1][1:10])


class GameField:
    """One game's field in the `oneof` in one of those messages: its own, or else the `Any`."""

    def __init__(self, game: Game, holder: Any, subject: str) -> None:
        self._game_id = game.id
        self._subject = subject
        self._name = game.id.replace("-", "_") if is_built_in(game.id) else PLUG_IN
        self._field = field_of(holder, self._name)
        self.descriptor: Any = holder.DESCRIPTOR.fields_by_name[self._name].message_type
        self._type_url = b""
        if self._name == PLUG_IN:
            name = holder.DESCRIPTOR.name.removeprefix("Game")
            self.descriptor = schema_of(game).message_types_by_name[name]
            url = f"type.googleapis.com/{self.descriptor.full_name}"
            self._type_url = _TYPE_URL.wrap(url.encode())
        self.message_type: Any = message_factory.GetMessageClass(self.descriptor)

    def head(self, length: int) -> bytes:
        """What goes before so many bytes of the game's message, to make its holder."""
        if not self._type_url:
            return self._field.head(length)
        start = self._type_url + (_VALUE.head(length) if length else b"")
        return self._field.head(len(start) + length) + start

    def wrap(self, encoded: bytes) -> bytes:
        return self.head(len(encoded)) + encoded

    def unwrap(self, holder: Message) -> Any:
        """The game's message. An empty holder gives an empty one."""
        name_set = holder.WhichOneof("game")
        if name_set is None:
            return self.message_type()
        held = getattr(holder, name_set)
        if name_set != self._name or (name_set == PLUG_IN and not held.Is(self.descriptor)):
            other, _ = game_named_in(holder)
            if other == self._game_id:
                raise WrongGame(f"{self._subject} not a {self.descriptor.full_name}")
            raise WrongGame(f"{self._subject} for {other}, but the game is {self._game_id}")
        if name_set != PLUG_IN:
            return held
        try:
            return self.message_type.FromString(held.value)
        except DecodeError:
            raise WrongGame(f"{self._subject} not a valid {self.descriptor.full_name}") from None
