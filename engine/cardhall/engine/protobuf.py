"""Carries a game's options, moves, views, events and result to and from cardhall.v1 messages.

No game has a mapping of its own: the dataclasses of its `model` module have the same names and
fields as its messages, and its enums the same numbers.
"""

from collections.abc import Callable, Iterable
from dataclasses import asdict, is_dataclass
from enum import IntEnum
from functools import cache
from types import UnionType
from typing import Any, Final, get_args, get_origin, get_type_hints

from google.protobuf.descriptor import Descriptor
from google.protobuf.message import Message

from cardhall import v1
from cardhall.engine import events as shared_events
from cardhall.engine.cards import Card, Place
from cardhall.engine.errors import EngineError, MalformedMove
from cardhall.engine.events import CardsMoved, Event
from cardhall.engine.game import Game
from cardhall.engine.model import Result, View
from cardhall.engine.moves import Move
from cardhall.engine.options import Options
from cardhall.engine.places import MOST_SEATS
from cardhall.engine.registry import game_module
from cardhall.engine.wire import CardsPart, Field, Layout, MessagePart, Part

Decode = Callable[[Any], Any]


class WrongGame(EngineError):
    """The message holds another game's options or move."""


def field_of(message: Descriptor | type[Message], name: str) -> Field:
    descriptor: Any = getattr(message, "DESCRIPTOR", message)
    field = descriptor.fields_by_name[name]
    return Field(field.number, field.has_presence, signed=field.type == field.TYPE_SINT32)


_LEGAL_MOVE: Final = {name: field_of(v1.LegalMove, name) for name in ("move", "label")}
_MOVES_REMEMBERED: Final = 4096


class _Known:
    def __init__(self, move: Move, encoded: bytes, listed: bytes) -> None:
        self.move = move
        self.encoded = encoded
        self.listed = listed


class Codec:
    """The methods that end in _bytes are the quick way to the same messages, serialized."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._field = game.id.replace("-", "_")
        self._model = game_module(game, "model")
        self._decoders: dict[Any, Decode] = {}
        self._moves: dict[int, _Known] = {}
        self._single_cards: dict[int, bytes] = {}

        move_type = type(getattr(v1.GameMove(), self._field))
        self._kind_numbers = {
            kind: move_type.Kind.Value(f"KIND_{kind.upper()}") for kind in game.notation.kinds
        }
        self._kinds = {number: kind for kind, number in self._kind_numbers.items()}

        card_type = type(move_type().cards.add())
        self._card_fields = [field.name for field in card_type.DESCRIPTOR.fields]
        cards = game.notation.cards.values()
        self._cards = {self._card_key(card): card for card in cards}
        self._card_messages = {
            card.code: card_type(**{name: getattr(card, name) for name in self._card_fields})
            for card in cards
        }

        view = getattr(v1.GameView(), self._field).DESCRIPTOR
        self._view_field = field_of(v1.GameView, self._field)
        self._hand, *table = self._parts(view, self._model.View)
        self._table = Layout(table)

        self._event_field = field_of(v1.GameEvent, self._field)
        self._event_types: dict[str, Any] = {}
        self._event_layouts: dict[type, tuple[Field, Layout]] = {}
        event = getattr(v1.GameEvent(), self._field).DESCRIPTOR
        for field in event.fields:
            name = field.message_type.name
            kind = getattr(self._model if hasattr(self._model, name) else shared_events, name)
            layout = Layout(self._parts(field.message_type, kind))
            self._event_types[field.name] = kind
            self._event_layouts[kind] = field_of(event, field.name), layout

    def encode_options(self, options: Options) -> v1.GameOptions:
        return v1.GameOptions(**self._wrap(asdict(options)))

    def decode_options(self, message: v1.GameOptions) -> Options:
        chosen = self._unwrap(message, "the options are").ListFields()
        return self._game.resolve_options({field.name: value for field, value in chosen})

    def encode_move(self, move: Move) -> v1.GameMove:
        cards = [self._card_messages[card.code] for card in move.cards]
        parts = {"kind": self._kind_numbers[move.kind], "cards": cards}
        if move.number:
            parts["number"] = move.number
        return v1.GameMove(**self._wrap(parts))

    def move_bytes(self, move: Move) -> bytes:
        return (self._moves.get(id(move)) or self._learn(move)).encoded

    def legal_move_bytes(self, move: Move) -> bytes:
        """A LegalMove, less its index."""
        return (self._moves.get(id(move)) or self._learn(move)).listed

    def _learn(self, move: Move) -> _Known:
        """By identity, as most moves are constants. Keeping the move keeps its id its own."""
        if len(self._moves) == _MOVES_REMEMBERED:
            self._moves.clear()
        encoded, label = self.encode_move(move).SerializeToString(), str(move).encode()
        listed = _LEGAL_MOVE["move"].wrap(encoded) + _LEGAL_MOVE["label"].wrap(label)
        known = self._moves[id(move)] = _Known(move, encoded, listed)
        return known

    def decode_move(self, message: v1.GameMove) -> Move:
        move = self._unwrap(message, "the move is")
        if move.kind not in self._kinds:
            kinds = ", ".join(f"KIND_{kind.upper()}" for kind in self._kind_numbers)
            raise MalformedMove(f"the move needs a kind, one of {kinds}")
        cards = self._decode_cards(move.cards)
        return self._game.notation.move(self._kinds[move.kind], cards, getattr(move, "number", 0))

    def encode_view(self, view: View) -> v1.GameView:
        return v1.GameView.FromString(self.view_bytes(view.hand, self.table_bytes(view)))

    def table_bytes(self, view: View) -> bytes:
        """All of a view but the hand, which is the same for every seat and spectator."""
        return self._table.encode(view)

    def view_bytes(self, hand: tuple[Card, ...], table: bytes) -> bytes:
        out = [b""]
        self._hand.write(hand, out)
        out.append(table)
        out[0] = self._view_field.head(sum(len(part) for part in out))
        return b"".join(out)

    def decode_view(self, message: v1.GameView) -> View:
        decode = self._decoder(self._model.View)
        view: View = decode(self._unwrap(message, "the view is"))
        return view

    def encode_event(self, event: Event) -> v1.GameEvent:
        return v1.GameEvent.FromString(self.event_bytes(event))

    def event_bytes(self, event: Event) -> bytes:
        if not isinstance(event, CardsMoved) or event.count != 1:
            return self._write_event(event)
        # Most events move one card, and there are only so many of those.
        cards = event.cards
        key = (_number_of(event.source) << 8 | _number_of(event.target)) << 9
        key |= cards[0].code + 1 if cards else 0
        encoded = self._single_cards.get(key)
        if encoded is None:
            encoded = self._single_cards[key] = self._write_event(event)
        return encoded

    def _write_event(self, event: Event) -> bytes:
        field, layout = self._event_layouts[type(event)]
        return self._event_field.wrap(field.wrap(layout.encode(event)))

    def decode_event(self, message: v1.GameEvent) -> Event:
        holder = self._unwrap(message, "the event is")
        name = holder.WhichOneof("kind")
        event: Event = self._decoder(self._event_types[name])(getattr(holder, name))
        return event

    def encode_result(self, result: Result) -> v1.GameResult:
        own = asdict(result)
        shared = {name: own.pop(name) for name in ("scores", "ranks")}
        rounds = [v1.GameResult.Round(scores=scores) for scores in own.pop("rounds")]
        return v1.GameResult(**shared, rounds=rounds, **self._wrap(own))

    def decode_result(self, message: v1.GameResult) -> Result:
        own = self._unwrap(message, "the result is")
        hints = get_type_hints(self._model.Result)
        result: Result = self._model.Result(
            scores=tuple(message.scores),
            ranks=tuple(message.ranks),
            rounds=tuple(tuple(each.scores) for each in message.rounds),
            **{
                name: self._decoder(hints[name])(getattr(own, name))
                for name in own.DESCRIPTOR.fields_by_name
            },
        )
        return result

    def _wrap(self, parts: object) -> dict[str, Any]:
        return {self._field: parts}

    def _unwrap(self, message: Message, subject: str) -> Any:
        field = message.WhichOneof("game")
        if field not in (None, self._field):
            other = str(field).replace("_", "-")
            raise WrongGame(f"{subject} for {other}, but the game is {self._game.id}")
        return getattr(message, self._field)

    def _card_key(self, card: object) -> tuple[int, ...]:
        return tuple([getattr(card, name) for name in self._card_fields])

    def _decode_cards(self, messages: Iterable[Message]) -> tuple[Card, ...]:
        return tuple([self._decode_card(message) for message in messages])

    def _decode_card(self, message: Message) -> Card:
        key = self._card_key(message)
        if (card := self._cards.get(key)) is None:
            parts = zip(self._card_fields, key, strict=True)
            given = ", ".join([f"{name} {value}" for name, value in parts])
            raise MalformedMove(f"{self._game.id} has no card with {given}")
        return card

    def _parts(self, message: Descriptor, kind: Any) -> list[Part]:
        hints, parts = get_type_hints(kind), []
        for described in sorted(message.fields, key=lambda field: field.number):
            name, many = described.name, described.is_repeated
            field, item = field_of(message, name), get_args(hints[name])[0] if many else hints[name]
            if described.message_type is None:
                parts.append(Part(name, field, many))
            elif issubclass(item, Card):
                cards = {code: it.SerializeToString() for code, it in self._card_messages.items()}
                parts.append(CardsPart(name, field, many, cards))
            else:
                layout = Layout(self._parts(described.message_type, item))
                parts.append(MessagePart(name, field, many, layout))
        return parts

    def _decoder(self, hint: Any) -> Decode:
        if hint not in self._decoders:
            self._decoders[hint] = self._make_decoder(hint)
        return self._decoders[hint]

    def _make_decoder(self, hint: Any) -> Decode:
        if get_origin(hint) is tuple:
            item = get_args(hint)[0]
            if issubclass(item, Card):
                return self._decode_cards
            decode = self._decoder(item)
            return lambda items: tuple(map(decode, items))
        if isinstance(hint, UnionType):
            return _same
        if issubclass(hint, Card):
            return self._decode_card
        if is_dataclass(hint):
            return self._make_dataclass_decoder(hint)
        return hint if issubclass(hint, IntEnum) else _same

    def _make_dataclass_decoder(self, kind: Any) -> Decode:
        hints = get_type_hints(kind)

        def decode(message: Message, name: str) -> object:
            if isinstance(hints[name], UnionType) and not message.HasField(name):
                return None
            return self._decoder(hints[name])(getattr(message, name))

        return lambda message: kind(**{name: decode(message, name) for name in hints})


def _number_of(place: Place) -> int:
    """A different one for each place, below 256."""
    zone: int = place.zone
    seat = place.seat
    return zone * (MOST_SEATS + 1) + (0 if seat is None else seat + 1)


def _same(value: object) -> object:
    return value


@cache
def codec_for(game: Game) -> Codec:
    return Codec(game)
