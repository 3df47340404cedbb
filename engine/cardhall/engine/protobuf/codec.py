"""Carries a game's options, moves, views, events and result to and from cardhall.v1 messages.

No game has a mapping of its own: its dataclasses have the same names and fields as its messages,
and its enums the same numbers.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, is_dataclass
from enum import IntEnum
from functools import cache
from typing import Any, Final, cast

from google.protobuf.descriptor import Descriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.struct_pb2 import Struct

from cardhall import v1
from cardhall.engine.cards import Card
from cardhall.engine.errors import BadGame, MalformedMove
from cardhall.engine.events import SHARED_EVENTS, CardsMoved, Event
from cardhall.engine.game import Game
from cardhall.engine.model import PileView, Result, View
from cardhall.engine.moves.families import MoveFamily
from cardhall.engine.moves.notation import MOST_CODES, Move, NumberRange
from cardhall.engine.moves.ranges import label_of, name_of, with_sizes, without_sizes
from cardhall.engine.options import Options
from cardhall.engine.protobuf.visibility import route_of
from cardhall.engine.registry import get_game
from cardhall.engine.schema.attributes import Attribute, attributes_of
from cardhall.engine.schema.oneofs import GameField, WrongGame, game_named_in
from cardhall.engine.schema.wire import (
    CardsWriter,
    Field,
    FieldWriter,
    MessageWriter,
    NestedWriter,
    PilesWriter,
    TextWriter,
    field_of,
    fields_of,
)

_LEGAL_MOVE: Final = fields_of(v1.LegalMove)
_RANGE: Final = fields_of(v1.NumberRange)
_MOVES_REMEMBERED: Final = 4096
_VALUES_REMEMBERED: Final = 32_768
_EVENTS_REMEMBERED: Final = 65_536


class _EncodedMove:
    def __init__(self, move: Move, encoded: bytes, listed: bytes) -> None:
        self.move = move
        self.encoded = encoded
        self.listed = listed


class Codec:
    """Converts one game's values to and from messages. The _bytes methods give them serialized.

    >>> game = get_game("junipoak")
    >>> message = codec_for(game).encode_move(game.notation.parse("play 2 5"))
    >>> [card.value for card in message.junipoak.cards], codec_for(game).decode_move(message)
    ([2, 5], <play 2 5>)
    """

    def __init__(self, game: Game) -> None:
        self._game = game
        self._options = GameField(game, v1.GameOptions, "the options are")
        self._move = GameField(game, v1.GameMove, "the move is")
        self._view = GameField(game, v1.GameView, "the view is")
        self._event = GameField(game, v1.GameEvent, "the event is")
        self._result = GameField(game, v1.GameResult, "the result is")
        self._moves: dict[int, _EncodedMove] = {}
        self._equal_moves: dict[object, _EncodedMove] = {}
        self._single_cards: dict[int, bytes] = {}

        move_type = self._move.message_type
        self._kind_numbers = {
            kind: move_type.Kind.Value(f"KIND_{kind.upper()}") for kind in game.notation.kinds
        }
        self._move_fields = fields_of(move_type)
        self._kinds = {number: kind for kind, number in self._kind_numbers.items()}

        card_type = type(move_type().cards.add())
        self._card_fields = [field.name for field in card_type.DESCRIPTOR.fields]
        cards = game.notation.cards.values()
        messages = {
            card.code: card_type(**{name: getattr(card, name) for name in self._card_fields})
            for card in cards
        }
        self._cards = {self._card_key(messages[card.code]): card for card in cards}
        self._card_bytes: dict[int, bytes] = {
            code: message.SerializeToString() for code, message in messages.items()
        }

        self._hand, *table = self._field_writers(self._view.descriptor, game.view_type)
        self._table = MessageWriter(table)
        self._result_writer = MessageWriter(
            self._field_writers(self._result.descriptor, game.result_type)
        )

        self._event_types: dict[str, Any] = {}
        self._event_writers: dict[type, tuple[Field, MessageWriter]] = {}
        kinds = {kind.__name__: kind for kind in (*SHARED_EVENTS, *game.event_types)}
        for field in self._event.descriptor.fields:
            kind = kinds[field.message_type.name]
            writer = MessageWriter(self._field_writers(field.message_type, kind))
            self._event_types[field.name] = kind
            self._event_writers[kind] = field_of(self._event.descriptor, field.name), writer

    def encode_options(self, options: Options) -> v1.GameOptions:
        encoded = self._options.message_type(**asdict(options)).SerializeToString()
        return v1.GameOptions.FromString(self._options.wrap(encoded))

    def decode_options(self, message: v1.GameOptions) -> Options:
        if message.plug_in.Is(Struct.DESCRIPTOR):
            return self._game.resolve_options(_options_by_name(message.plug_in.value))
        chosen = self._options.unwrap(message).ListFields()
        return self._game.resolve_options({field.name: value for field, value in chosen})

    def encode_move(self, move: Move) -> v1.GameMove:
        return v1.GameMove.FromString(self._write_move(move))

    def move_bytes(self, move: Move) -> bytes:
        return (self._moves.get(id(move)) or self._remember(move)).encoded

    def legal_move_bytes(self, move: Move) -> bytes:
        """A LegalMove, less its index."""
        if move.range is not None:
            return _LEGAL_MOVE["move"].wrap(self.move_bytes(move)) + label_and_range_bytes(move)
        return (self._moves.get(id(move)) or self._remember(move)).listed

    def legal_moves_bytes(self, moves: Sequence[Move]) -> list[bytes]:
        """Those of a family have only their labels, which are a fifth of the bytes."""
        if isinstance(moves, tuple):
            return [self.legal_move_bytes(move) for move in without_sizes(moves)]
        label = _LEGAL_MOVE["label"]
        return [label.wrap(text.encode()) for text in cast(MoveFamily, moves).labels()]

    def _remember(self, move: Move) -> _EncodedMove:
        """By identity, as most moves are constants. Keeping the move keeps its id its own.

        And by value, for rules that make their moves afresh each turn.
        """
        if len(self._moves) >= _MOVES_REMEMBERED:
            self._moves.clear()
        number = move.number if move.has_number else None
        key = move.kind, move.bundle, number, move.choice, move.concealed
        if (equal := self._equal_moves.get(key)) is None:
            if len(self._equal_moves) >= _VALUES_REMEMBERED:
                self._equal_moves.clear()
            encoded, label = self._write_move(move), str(move).encode()
            listed = _LEGAL_MOVE["move"].wrap(encoded) + _LEGAL_MOVE["label"].wrap(label)
            equal = self._equal_moves[key] = _EncodedMove(move, encoded, listed)
        known = self._moves[id(move)] = _EncodedMove(move, equal.encoded, equal.listed)
        return known

    def _write_move(self, move: Move) -> bytes:
        """A game's own Move message has only the fields that its moves can fill."""
        fields = self._move_fields
        parts = [fields["kind"].number(self._kind_numbers[move.kind])]
        for code in move.codes:
            parts.append(fields["cards"].wrap(self._card_bytes[code]))
        if move.number or (move.has_number and "number" in fields):
            parts.append(fields["number"].number(move.number))
        if move.choice:
            parts.append(fields["choice"].text(move.choice))
        if move.concealed:
            parts.append(fields["concealed"].number(1))
        return self._move.wrap(b"".join(parts))

    def decode_move(self, message: v1.GameMove) -> Move:
        move = self._move.unwrap(message)
        if move.kind not in self._kinds:
            kinds = ", ".join(f"KIND_{kind.upper()}" for kind in self._kind_numbers)
            raise MalformedMove(f"the move needs a kind, one of {kinds}")
        kind, cards = self._kinds[move.kind], self._decode_cards(move.cards)
        given = {field.name: value for field, value in move.ListFields()}
        number, choice = given.get("number"), given.get("choice", "")
        if "concealed" in given:
            return Move(kind, cards, number, choice, concealed=True)
        return self._game.notation.move(kind, cards, number, choice)

    def decode_legal_moves(self, update: v1.Update) -> list[Move]:
        """As State.legal_moves() gives them."""
        moves = [self._decode_legal_move(it) for it in update.legal_moves]
        return list(with_sizes(tuple(moves))) if self._game.notation.has_ranges else moves

    def _decode_legal_move(self, legal: v1.LegalMove) -> Move:
        if not legal.HasField("move"):
            return self._game.notation.parse(legal.label)
        move = self.decode_move(legal.move)
        if legal.HasField("range"):
            sizes = zip(legal.range.suggested, legal.range.suggested_names, strict=True)
            move.range = NumberRange(dict(sizes))
        return move

    def encode_view(self, view: View) -> v1.GameView:
        return v1.GameView.FromString(self.view_bytes(view.hand, self.table_bytes(view)))

    def table_bytes(self, view: View) -> bytes:
        """All of a view but the hand."""
        if type(view) is not self._game.view_type:
            raise BadGame(f"the view is a {type(view).__name__}, which is not Game.view_type")
        return self._table.encode(view)

    def view_bytes(self, hand: tuple[Card, ...], table: bytes) -> bytes:
        out = [b""]
        self._hand.write(hand, out)
        out.append(table)
        out[0] = self._view.head(sum(len(part) for part in out))
        return b"".join(out)

    def decode_view(self, message: v1.GameView) -> View:
        view: View = self._decode(self._view.unwrap(message), self._game.view_type)
        return view

    def encode_event(self, event: Event) -> v1.GameEvent:
        return v1.GameEvent.FromString(self.event_bytes(event))

    def event_bytes(self, event: Event) -> bytes:
        if type(event) is not CardsMoved or event.count != 1:
            return self._write_event(event)
        # Most events move one card, and there are only so many of those.
        cards = event.cards
        code: int = cards[0].code if cards else MOST_CODES
        key = route_of(event).number * (MOST_CODES + 1) + code
        encoded = self._single_cards.get(key)
        if encoded is None:
            if len(self._single_cards) >= _EVENTS_REMEMBERED:
                self._single_cards.clear()
            encoded = self._single_cards[key] = self._write_event(event)
        return encoded

    def _write_event(self, event: Event) -> bytes:
        if type(event) not in self._event_writers:
            raise BadGame(f"the event {type(event).__name__} is not in Game.event_types")
        field, writer = self._event_writers[type(event)]
        return self._event.wrap(field.wrap(writer.encode(event)))

    def decode_event(self, message: v1.GameEvent) -> Event:
        holder = self._event.unwrap(message)
        name = holder.WhichOneof("kind")
        event: Event = self._decode(getattr(holder, name), self._event_types[name])
        return event

    def encode_result(self, result: Result) -> v1.GameResult:
        rounds = [v1.GameResult.Round(scores=scores) for scores in result.rounds]
        message = v1.GameResult(
            scores=result.scores, ranks=result.ranks, rounds=rounds, team_won=result.team_won
        )
        message.MergeFromString(self._result.wrap(self._result_writer.encode(result)))
        return message

    def decode_result(self, message: v1.GameResult) -> Result:
        kind: Any = self._game.result_type
        own = self._result.unwrap(message)
        attributes = [it for it in attributes_of(kind) if it.name in own.DESCRIPTOR.fields_by_name]
        result: Result = kind(
            scores=tuple(message.scores),
            ranks=tuple(message.ranks),
            rounds=tuple(tuple(each.scores) for each in message.rounds),
            team_won=message.team_won if message.HasField("team_won") else None,
            **{it.name: self._decode_field(own, it) for it in attributes},
        )
        return result

    def _card_key(self, message: Message) -> tuple[object, ...]:
        return tuple([getattr(message, name) for name in self._card_fields])

    def _decode_cards(self, messages: Iterable[Message]) -> tuple[Card, ...]:
        return tuple([self._decode_card(message) for message in messages])

    def _decode_card(self, message: Any) -> Card:
        if "name" in self._card_fields:
            return self._game.notation.card(message.name[:80])
        key = self._card_key(message)
        if (card := self._cards.get(key)) is None:
            parts = zip(self._card_fields, key, strict=True)
            given = ", ".join([f"{name} {value}" for name, value in parts])
            raise MalformedMove(f"{self._game.id} has no card with {given}")
        return card

    def _field_writers(self, message: Descriptor, kind: Any) -> list[FieldWriter]:
        items, writers = {it.name: it.item for it in attributes_of(kind)}, []
        for described in sorted(message.fields, key=lambda field: field.number):
            name, many = described.name, described.is_repeated
            field, item = field_of(message, name), items[name]
            if described.message_type is None:
                writers.append(
                    TextWriter(name, field, many) if item is str else FieldWriter(name, field, many)
                )
            elif issubclass(item, Card):
                writers.append(CardsWriter(name, field, many, self._card_bytes))
            else:
                writer = MessageWriter(self._field_writers(described.message_type, item))
                if item is PileView and many:
                    writers.append(PilesWriter(name, field, writer))
                else:
                    writers.append(NestedWriter(name, field, many, writer))
        return writers

    def _decode(self, value: Any, kind: Any) -> Any:
        if kind is int:
            return value
        if issubclass(kind, Card):
            return self._decode_card(value)
        if is_dataclass(kind):
            make: Any = kind
            return make(**{it.name: self._decode_field(value, it) for it in attributes_of(make)})
        return kind(value) if issubclass(kind, IntEnum) else value

    def _decode_field(self, message: Message, attribute: Attribute) -> Any:
        if attribute.optional and not message.HasField(attribute.name):
            return None
        value = getattr(message, attribute.name)
        if attribute.many:
            return tuple([self._decode(item, attribute.item) for item in value])
        return self._decode(value, attribute.item)


def label_and_range_bytes(listed: Move) -> bytes:
    """Those fields of its LegalMove."""
    label, numbers = _LEGAL_MOVE["label"].text(label_of(listed)), listed.range
    if numbers is None:
        return label
    return label + _LEGAL_MOVE["range"].wrap(
        _RANGE["lowest"].number(numbers.lowest)
        + _RANGE["highest"].number(numbers.highest)
        + _RANGE["suggested"].numbers(tuple(numbers.sizes))
        + _RANGE["name"].text(name_of(listed))
        + b"".join([_RANGE["suggested_names"].text(name) for name in numbers.sizes.values()])
    )


def _options_by_name(struct: bytes) -> dict[str, object]:
    try:
        chosen: dict[str, object] = dict(Struct.FromString(struct).items())
    except (DecodeError, ValueError):
        raise WrongGame("the options are not a valid google.protobuf.Struct") from None
    # A Struct's numbers are all floats.
    return {
        name: int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in chosen.items()
    }


@cache
def codec_for(game: Game) -> Codec:
    return Codec(game)


def game_in(holder: Message) -> Game:
    """The game whose options, move, view, event or result this is."""
    game_id, rules_version = game_named_in(holder)
    return get_game(game_id, rules_version)
