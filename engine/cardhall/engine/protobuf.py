"""Carries a game's options, moves, views, events and result to and from cardhall.v1 messages.

No game has a mapping of its own: the dataclasses of its `model` module have the same names and
fields as its messages, and its enums the same numbers.
"""

from collections.abc import Callable, Iterable
from dataclasses import asdict, fields, is_dataclass
from enum import IntEnum
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from google.protobuf.message import Message

from cardhall import v1
from cardhall.engine import events as shared_events
from cardhall.engine.cards import Card
from cardhall.engine.errors import EngineError, MalformedMove
from cardhall.engine.events import Event
from cardhall.engine.game import Game
from cardhall.engine.moves import Move
from cardhall.engine.options import Options
from cardhall.engine.registry import game_module
from cardhall.engine.state import Result, View

Convert = Callable[[Any], Any]


class WrongGame(EngineError):
    """The message holds another game's options or move."""


class Codec:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._field = game.id.replace("-", "_")
        self._model = game_module(game, "model")
        self._converters: dict[tuple[Any, bool], Convert] = {}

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

        self._event_types = {}
        for field in getattr(v1.GameEvent(), self._field).DESCRIPTOR.fields:
            name = field.message_type.name
            module = self._model if hasattr(self._model, name) else shared_events
            self._event_types[field.name] = getattr(module, name)
        self._event_fields = {kind: name for name, kind in self._event_types.items()}

    def encode_options(self, options: Options) -> v1.GameOptions:
        return v1.GameOptions(**self._wrap(asdict(options)))

    def decode_options(self, message: v1.GameOptions) -> Options:
        chosen = self._unwrap(message, "the options are").ListFields()
        return self._game.resolve_options({field.name: value for field, value in chosen})

    def encode_move(self, move: Move) -> v1.GameMove:
        parts = {"kind": self._kind_numbers[move.kind], "cards": self._encode_cards(move.cards)}
        if move.number:
            parts["number"] = move.number
        return v1.GameMove(**self._wrap(parts))

    def decode_move(self, message: v1.GameMove) -> Move:
        move = self._unwrap(message, "the move is")
        if move.kind not in self._kinds:
            kinds = ", ".join(f"KIND_{kind.upper()}" for kind in self._kind_numbers)
            raise MalformedMove(f"the move needs a kind, one of {kinds}")
        cards = self._decode_cards(move.cards)
        return self._game.notation.move(self._kinds[move.kind], cards, getattr(move, "number", 0))

    def encode_view(self, view: View) -> v1.GameView:
        return v1.GameView(**self._wrap(self._converter(type(view), encode=True)(view)))

    def decode_view(self, message: v1.GameView) -> View:
        decode = self._converter(self._model.View, encode=False)
        view: View = decode(self._unwrap(message, "the view is"))
        return view

    def encode_event(self, event: Event) -> v1.GameEvent:
        parts = self._converter(type(event), encode=True)(event)
        return v1.GameEvent(**self._wrap({self._event_fields[type(event)]: parts}))

    def decode_event(self, message: v1.GameEvent) -> Event:
        holder = self._unwrap(message, "the event is")
        name = holder.WhichOneof("kind")
        event: Event = self._converter(self._event_types[name], encode=False)(getattr(holder, name))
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
                name: self._converter(hints[name], encode=False)(getattr(own, name))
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

    def _encode_cards(self, cards: Iterable[Card]) -> list[Message]:
        return [self._card_messages[card.code] for card in cards]

    def _decode_cards(self, messages: Iterable[Message]) -> tuple[Card, ...]:
        try:
            return tuple([self._cards[self._card_key(message)] for message in messages])
        except KeyError as error:
            parts = zip(self._card_fields, error.args[0], strict=True)
            given = ", ".join(f"{name} {value}" for name, value in parts)
            raise MalformedMove(f"{self._game.id} has no card with {given}") from None

    def _converter(self, hint: Any, encode: bool) -> Convert:
        """Turns values of this type into constructor arguments for a message, or back."""
        if (hint, encode) not in self._converters:
            self._converters[hint, encode] = self._make_converter(hint, encode)
        return self._converters[hint, encode]

    def _make_converter(self, hint: Any, encode: bool) -> Convert:
        if get_origin(hint) is tuple:
            item = get_args(hint)[0]
            if issubclass(item, Card):
                return self._encode_cards if encode else self._decode_cards
            convert = self._converter(item, encode)
            return tuple if convert is _same else lambda items: tuple(map(convert, items))
        if isinstance(hint, UnionType):
            return _same
        if issubclass(hint, Card):
            convert_many = self._converter(tuple[Card, ...], encode)
            return lambda card: convert_many([card])[0]
        if is_dataclass(hint):
            return self._make_encoder(hint) if encode else self._make_decoder(hint)
        return hint if issubclass(hint, IntEnum) and not encode else _same

    def _make_encoder(self, kind: Any) -> Convert:
        hints = get_type_hints(kind)
        parts = [(each.name, self._converter(hints[each.name], True)) for each in fields(kind)]
        return lambda value: {name: convert(getattr(value, name)) for name, convert in parts}

    def _make_decoder(self, kind: Any) -> Convert:
        hints = get_type_hints(kind)

        def decode(message: Message, name: str) -> object:
            if isinstance(hints[name], UnionType) and not message.HasField(name):
                return None
            return self._converter(hints[name], encode=False)(getattr(message, name))

        return lambda message: kind(**{name: decode(message, name) for name in hints})


def _same(value: object) -> object:
    return value


@cache
def codec_for(game: Game) -> Codec:
    return Codec(game)
