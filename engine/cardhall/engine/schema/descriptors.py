"""A plug-in game's protobuf messages, derived from its dataclasses.

Fields are numbered in the order of their declaration, and there are no maps, so equal values have
equal bytes. Logs depend on every detail of this file.
"""

from collections.abc import Iterable
from dataclasses import is_dataclass
from enum import IntEnum
from functools import cache
from typing import Any, Final

from google.protobuf import descriptor_pool
from google.protobuf.descriptor import FileDescriptor
from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
)

from cardhall import v1
from cardhall.engine.cards import Card, Place
from cardhall.engine.errors import BadGame
from cardhall.engine.events import SHARED_EVENTS
from cardhall.engine.game import Game
from cardhall.engine.schema.attributes import Attribute, attributes_of, words_of

PACKAGE_PREFIX: Final = "cardhall.games."

_Field = FieldDescriptorProto
_SCALARS: Final = {bool: _Field.TYPE_BOOL, int: _Field.TYPE_SINT32, str: _Field.TYPE_STRING}
_FIRST_OWN_EVENT: Final = 16  # Lower numbers are kept for the events that all games share.
_PLACE_FILE: Final = v1.Place.DESCRIPTOR.file


@cache
def schema_of(game: Game) -> FileDescriptor:
    """The game's file, added to protobuf's default pool so that JSON and reflection find it."""
    try:
        return descriptor_pool.Default().AddSerializedFile(_file_of(game).SerializeToString())
    except (TypeError, NameError) as error:
        raise BadGame(f"the types of {game.id} make no protobuf schema: {error}") from error


def descriptor_set(games: Iterable[Game]) -> bytes:
    """A FileDescriptorSet of these games' files, after the one that they import."""
    files = [_PLACE_FILE, *map(schema_of, games)]
    protos = [FileDescriptorProto.FromString(file.serialized_pb) for file in files]
    return FileDescriptorSet(file=protos).SerializeToString()


def add_descriptor_set(serialized: bytes) -> None:
    """Learn the messages of a game that is not installed, from a server's Game.schema."""
    for file in FileDescriptorSet.FromString(serialized).file:
        if file.package.startswith(PACKAGE_PREFIX):
            descriptor_pool.Default().AddSerializedFile(file.SerializeToString())


def _file_of(game: Game) -> FileDescriptorProto:
    package = f"{PACKAGE_PREFIX}{game.id.replace('-', '_')}.v{game.rules_version}"
    builder = _FileBuilder(package)
    builder.add_options(game)
    builder.add_card(game)
    builder.add_move(game)
    builder.add_dataclass("View", game.view_type)
    builder.add_events(game)
    in_every_result = "scores", "ranks", "rounds", "team_won"
    builder.add_dataclass("Result", game.result_type, skip=in_every_result)
    return builder.file


class _FileBuilder:
    def __init__(self, package: str) -> None:
        self.file = FileDescriptorProto(
            name=f"{package.replace('.', '/')}/game.proto",
            package=package,
            dependency=[_PLACE_FILE.name],
            syntax="proto3",
        )
        self._added: set[type] = set()
        self._unfinished: set[type] = set()

    def add_options(self, game: Game) -> None:
        message = self.file.message_type.add(name="Options")
        for option in game.options:
            self._add_field(message, Attribute(option.name, type(option.default), optional=True))

    def add_card(self, game: Game) -> None:
        kinds = {card.__class__ for card in game.notation.cards.values()}
        if len(kinds) > 1:
            raise TypeError("its cards must all be of one class")
        self.add_dataclass("Card", kinds.pop(), skip=("code", "ink"))

    def add_move(self, game: Game) -> None:
        message = self.file.message_type.add(name="Move")
        kinds = message.enum_type.add(name="Kind")
        for number, kind in enumerate(["unspecified", *game.notation.kinds]):
            kinds.value.add(name=f"KIND_{kind.upper()}", number=number)
        _check_members(kinds, "kind")
        message.field.add(
            name="kind",
            number=1,
            label=_Field.LABEL_OPTIONAL,
            type=_Field.TYPE_ENUM,
            type_name=f".{self.file.package}.Move.Kind",
        )
        self._add_field(message, Attribute("cards", Card, many=True))
        for name, item in (("number", int), ("choice", str), ("concealed", bool)):
            self._add_field(message, Attribute(name, item))

    def add_events(self, game: Game) -> None:
        message = self.file.message_type.add(name="Event")
        message.oneof_decl.add(name="kind")
        own = [kind for kind in game.event_types if kind not in SHARED_EVENTS]
        taken = {kind.__name__ for kind in own}  # These replace the shared events of their names.
        shared = [it for it in enumerate(SHARED_EVENTS, 1) if it[1].__name__ not in taken]
        for number, kind in [*shared, *enumerate(own, _FIRST_OWN_EVENT)]:
            self._add_field(message, Attribute(_snake_case(kind.__name__), kind))
            message.field[-1].number, message.field[-1].oneof_index = number, 0

    def add_dataclass(self, name: str, kind: Any, skip: tuple[str, ...] = ()) -> None:
        message = self.file.message_type.add(name=name)
        self._unfinished.add(kind)
        for attribute in attributes_of(kind):
            if attribute.item in self._unfinished:
                raise TypeError(
                    f"{attribute.item.__name__} holds itself, in {name}.{attribute.name}"
                )
            if attribute.name not in skip:
                self._add_field(message, attribute)
        self._unfinished.remove(kind)

    def _add_field(self, message: DescriptorProto, attribute: Attribute) -> None:
        label = _Field.LABEL_REPEATED if attribute.many else _Field.LABEL_OPTIONAL
        field = message.field.add(name=attribute.name, number=len(message.field) + 1, label=label)
        item = attribute.item
        if item in _SCALARS:
            field.type = _SCALARS[item]
        elif isinstance(item, type) and (issubclass(item, IntEnum) or is_dataclass(item)):
            field.type = _Field.TYPE_ENUM if issubclass(item, IntEnum) else _Field.TYPE_MESSAGE
            field.type_name = self._name_of(item)
        else:
            raise TypeError(
                f"{message.name}.{attribute.name} holds {item}. A field can be a bool, an int, a "
                "str, an IntEnum, a card or a dataclass; one of those or None; or a tuple of them"
            )
        # JSON leaves out a zero unless its field is optional, and seat 0 matters.
        if attribute.optional or (item is int and not attribute.many):
            field.proto3_optional, field.oneof_index = True, len(message.oneof_decl)
            message.oneof_decl.add(name=f"_{attribute.name}")

    def _name_of(self, kind: type) -> str:
        """Adds the type to the file when it is first used."""
        if kind is Place:
            return f".{v1.Place.DESCRIPTOR.full_name}"
        if issubclass(kind, Card):
            return f".{self.file.package}.Card"
        if kind not in self._added:
            self._added.add(kind)
            if issubclass(kind, IntEnum):
                self._add_enum(kind)
            else:
                self.add_dataclass(kind.__name__, kind)
        return f".{self.file.package}.{kind.__name__}"

    def _add_enum(self, kind: type[IntEnum]) -> None:
        enum, prefix = self.file.enum_type.add(name=kind.__name__), _snake_case(kind.__name__)
        for number, name in ({0: "unspecified"} | {it.value: it.name for it in kind}).items():
            enum.value.add(name=f"{prefix}_{name}".upper(), number=number)
        _check_members(enum, prefix)


def _check_members(enum: EnumDescriptorProto, prefix: str) -> None:
    """Protoc refuses two names that are one in PascalCase, although Python's library takes them."""
    taken: dict[str, str] = {}
    for value in enum.value:
        name = value.name[len(prefix) + 1 :]
        other = taken.setdefault("".join(map(str.capitalize, name.split("_"))), name)
        if other != name:
            raise TypeError(f"protoc cannot tell {other} from {name} in {enum.name}; rename one")


def _snake_case(name: str) -> str:
    return words_of(name).replace(" ", "_")
