"""Moves, and how a game writes and reads them."""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from typing import Any, Final

from mypy_extensions import mypyc_attr

from cardhall.engine.cards import Card
from cardhall.engine.errors import MalformedMove
from cardhall.engine.hands import bundle_of, unbundled

_KEYBOARD_SUITS: Final = str.maketrans("♥♦♣♠★", "hdcs*")
_MOVES_KEPT: Final = 8191  # A prime, which spreads bundles evenly.


@mypyc_attr(serializable=True)
class Move:
    """A kind with its cards or number. The order of the cards makes no difference to equality."""

    __slots__ = ("bundle", "cards", "codes", "kind", "number")

    def __init__(self, kind: str, cards: tuple[Card, ...] = (), number: int = 0) -> None:
        self.kind = kind
        self.cards = cards
        self.number = number
        self.codes = [card.code for card in cards]  # Never changed.
        self.bundle = bundle_of(self.codes)

    def _identity(self) -> tuple[str, int, tuple[str, ...]]:
        return self.kind, self.number, tuple(sorted([card.name for card in self.cards]))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Move):
            return False
        return self.kind == other.kind and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __str__(self) -> str:
        words = [self.kind.replace("_", " ")] + [card.name for card in self.cards]
        return " ".join([*words, str(self.number)] if self.number else words)

    def __repr__(self) -> str:
        return f"<{self}>"


class Takes(Enum):
    """What goes with a kind of move."""

    NOTHING = "no cards or number"
    CARD = "one card"
    CARDS = "one or more cards"
    NUMBER = "a number from 1 up"


@mypyc_attr(serializable=True)
class Notation:
    """A game's cards and kinds of move."""

    def __init__(self, cards: Iterable[Card], kinds: Mapping[str, Takes]) -> None:
        self.cards = {card.code: card for card in cards}
        self.kinds = dict(kinds)
        self._by_code: list[Any] = [self.cards.get(code) for code in range(max(self.cards) + 1)]
        self._by_name = {_as_typed(card.name): card for card in self.cards.values()}

    def faces(self, codes: list[int]) -> tuple[Card, ...]:
        return tuple([self._by_code[code] for code in codes]) if codes else ()

    def card(self, name: str) -> Card:
        """The card of this name. Suits can be typed as h, d, c, s and *."""
        if (card := self._by_name.get(_as_typed(name))) is None:
            raise MalformedMove(f"{name!r} is not a card of this game")
        return card

    def move(self, kind: str, cards: Sequence[Card] = (), number: int = 0) -> Move:
        if (takes := self.kinds.get(kind)) is None:
            raise MalformedMove(f"{kind!r} is not a move; the moves are {', '.join(self.kinds)}")
        fits = {
            Takes.NOTHING: not cards and not number,
            Takes.CARD: len(cards) == 1 and not number,
            Takes.CARDS: bool(cards) and not number,
            Takes.NUMBER: not cards and number > 0,
        }
        if not fits[takes]:
            raise MalformedMove(f"{kind} takes {takes.value}")
        return Move(kind, tuple(cards), number)

    def parse(self, text: str) -> Move:
        """The move that prints as this text, such as "play 2 5" or "end turn"."""
        kind, *words = text.lower().split() or [""]
        if words and f"{kind}_{words[0]}" in self.kinds:
            kind = f"{kind}_{words.pop(0)}"
        takes = self.kinds.get(kind)
        if takes is Takes.CARD or takes is Takes.CARDS:
            return self.move(kind, [self.card(word) for word in words])
        if takes is Takes.NUMBER and len(words) == 1 and words[0].isdecimal():
            return self.move(kind, number=int(words[0][:9]))
        if takes is not None and words:
            raise MalformedMove(f"{kind} takes {takes.value}")
        return self.move(kind)


class MovesOfCards:
    """The moves of one kind that takes several cards. Each is made once and then used again."""

    def __init__(self, notation: Notation, kind: str) -> None:
        self._notation = notation
        self._kind = kind
        self._made: list[Move | None] = [None] * _MOVES_KEPT

    def of(self, codes: list[int]) -> Move:
        return self.of_bundle(bundle_of(codes))

    def of_bundle(self, bundle: int) -> Move:
        slot = bundle % _MOVES_KEPT
        move = self._made[slot]
        if move is None or move.bundle != bundle:
            move = self._made[slot] = Move(self._kind, self._notation.faces(unbundled(bundle)))
        return move


def _as_typed(name: str) -> str:
    return name.lower().translate(_KEYBOARD_SUITS)
