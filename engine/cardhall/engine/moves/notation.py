"""Moves, and how a game writes and reads them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import Enum
from operator import index
from typing import Any, Final, Literal, SupportsIndex

from mypy_extensions import i64, mypyc_attr

from cardhall.engine.cards import Card
from cardhall.engine.errors import BadGame, MalformedMove
from cardhall.engine.hands import bundle_of, code_of, unbundled

_KEYBOARD_SUITS: Final = str.maketrans("♥♦♣♠★", "hdcs*")
_MOVES_KEPT: Final = 8191  # A prime, which spreads bundles evenly.
MOST_CODES: Final = 255  # A bundle has a byte for each card.
_NUMBER_LIMIT: Final = 2**31  # Of a message's field.

LOWEST: Final = "lowest"
HIGHEST: Final = "highest"


@mypyc_attr(serializable=True)
class NumberRange:
    """The numbers that a legal move may have: every whole number from the lowest to the highest."""

    def __init__(self, sizes: dict[int, str]) -> None:
        self.sizes = sizes  # The few that are worth trying, rising, each with its name.
        self.lowest: int = min(sizes)
        self.highest: int = max(sizes)

    def __contains__(self, number: int) -> bool:
        return self.lowest <= number <= self.highest

    def __str__(self) -> str:
        return f"{self.lowest} to {self.highest}"


@mypyc_attr(serializable=True)
class Move:
    """A kind, with any cards, number and choice. The order of the cards makes no difference.

    >>> Move("bid", number=0), Move("play", (Card(0, "8♣", "black"),), choice="hearts")
    (<bid 0>, <play 8♣ hearts>)
    """

    __slots__ = (
        "bundle",
        "cards",
        "choice",
        "codes",
        "concealed",
        "has_number",
        "kind",
        "number",
        "range",
    )

    def __init__(
        self,
        kind: str,
        cards: Sequence[Card] = (),
        number: SupportsIndex | None = None,
        choice: str = "",
        concealed: bool = False,
    ) -> None:
        self.kind = kind
        self.cards: tuple[Card, ...] = tuple(cards)
        self.has_number = number is not None
        self.number: int = 0 if number is None else index(number)
        self.choice = choice
        self.concealed = concealed  # This is another seat's move, with its hidden parts left out.
        self.codes = [int(code_of(card)) for card in self.cards]  # Never changed.
        self.bundle = bundle_of(self.codes)
        self.range: NumberRange | None = None  # Of a legal move that may have other numbers.

    def with_number(self, number: SupportsIndex) -> "Move":
        """The same move with another number, such as any in its range."""
        move = Move(self.kind, self.cards, number, self.choice)
        move.range = self.range
        return move

    @property
    def is_above_lowest(self) -> bool:
        return self.range is not None and self.number != self.range.lowest

    def _identity(self) -> tuple[str, int, str, bool, tuple[str, ...]]:
        names = tuple(sorted([card.name for card in self.cards]))
        return self.kind, self.number, self.choice, self.concealed, names

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Move):
            return False
        if self.kind != other.kind or self.number != other.number or self.choice != other.choice:
            return False
        if self.concealed != other.concealed or len(self.cards) != len(other.cards):
            return False
        if len(self.cards) == 1:
            return self.cards[0].name == other.cards[0].name
        return self.cards == other.cards or self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def label(self, cards: str, number: str | None = None) -> str:
        """The move in words, with its cards, and perhaps its number, written as given."""
        if number is None:
            number = str(self.number) if self.has_number else ""
        hidden = "(hidden)" if self.concealed else ""
        words = [self.kind.replace("_", " "), cards, number, self.choice, hidden]
        return " ".join([word for word in words if word])

    def __str__(self) -> str:
        return self.label(" ".join([card.name for card in self.cards]))

    def __repr__(self) -> str:
        return f"<{self}>"


class Takes(Enum):
    """What goes with a kind of move. A MoveForm can say more.

    >>> kinds = {"play": Takes.CARD, "fold": Takes.NOTHING}
    """

    NOTHING = "no cards or number"
    CARD = "one card"
    CARDS = "one or more cards"
    NUMBER = "a number from 1 up"


@mypyc_attr(serializable=True)
class MoveForm:
    """What goes with a kind of move, and which of those parts the other seats do not see.

    >>> sealed_bid = MoveForm(numbers=range(14), hides=["number"])
    >>> wild_eight = MoveForm(Takes.CARD, choices=["hearts", "diamonds", "clubs", "spades"])
    >>> bet = MoveForm(sizes=["half pot", "pot"])  # It has a range: see Notation.between().
    """

    def __init__(
        self,
        takes: Takes = Takes.NOTHING,
        *,
        numbers: Iterable[SupportsIndex] = (),
        sizes: Sequence[str] | None = None,
        choices: Sequence[str] = (),
        hides: Collection[Literal["cards", "number", "choice"]] = (),
    ) -> None:
        self.takes = takes
        self.numbers: tuple[int, ...] = tuple([index(number) for number in numbers])
        self.choices: tuple[str, ...] = tuple(choices)
        self.hides: tuple[str, ...] = tuple(hides)
        self.has_cards = takes is Takes.CARD or takes is Takes.CARDS
        self.sizes: tuple[str, ...] = () if sizes is None else (LOWEST, *sizes, HIGHEST)
        self.has_number = takes is Takes.NUMBER or bool(self.numbers or self.sizes)
        if self.sizes and (self.numbers or len(set(self.sizes)) < len(self.sizes)):
            raise BadGame("a move with sizes has no numbers, and each size has a name of its own")
        if not set(self.hides) <= {"cards", "number", "choice"}:
            raise BadGame(f"hides is a list of 'cards', 'number' and 'choice', not {hides!r}")
        for choice in self.choices:
            if [choice] != choice.lower().split():
                raise BadGame(f"a move's choice is one lower-case word, not {choice!r}")

    def fits(self, cards: int, number: int | None, choice: str) -> bool:
        if (cards > 0) != self.has_cards or (cards > 1 and self.takes is Takes.CARD):
            return False
        if choice not in (self.choices or ("",)):
            return False
        if self.numbers:
            return number in self.numbers
        if self.sizes:
            return number is not None
        return (number or 0) > 0 if self.has_number else not number

    def __str__(self) -> str:
        parts = [] if self.takes is Takes.NOTHING else [str(self.takes.value)]
        if self.numbers:
            parts.append(f"a number from {min(self.numbers)} to {max(self.numbers)}")
        if self.sizes and self.takes is not Takes.NUMBER:
            parts.append("a number")
        if self.choices:
            parts.append(f"one of {', '.join(self.choices)}")
        return " and ".join(parts) or str(Takes.NOTHING.value)


@mypyc_attr(serializable=True)
class Notation:
    """A game's cards and kinds of move.

    >>> notation = Notation([Card(0, "Q♠", "black")], {"play": Takes.CARD, "fold": Takes.NOTHING})
    >>> notation.parse("play qs")
    <play Q♠>
    >>> notation.each("play", [notation.card("qs")])
    (<play Q♠>,)
    """

    def __init__(self, cards: Iterable[Card], kinds: Mapping[str, Takes | MoveForm]) -> None:
        listed = list(cards)
        self.cards = {card.code: card for card in listed}
        self.forms = {
            kind: form if isinstance(form, MoveForm) else MoveForm(form)
            for kind, form in kinds.items()
        }
        self.kinds = {kind: form.takes for kind, form in self.forms.items()}
        self.has_ranges = any(form.sizes for form in self.forms.values())
        self._by_name = {_as_typed(card.name): card for card in listed}
        self._check(listed)
        self._by_code: list[Any] = [self.cards.get(code) for code in range(max(self.cards) + 1)]
        self._single_cards: dict[str, list[Any]] = {
            kind: [card and Move(kind, (card,)) for card in self._by_code]
            for kind, form in self.forms.items()
            if form.fits(1, None, "")
        }

    def _check(self, cards: list[Card]) -> None:
        if not len(set(cards)) == len(self.cards) == len(self._by_name) > 0:
            raise BadGame("a game needs cards, each with a code and a name of its own")
        for card in cards:
            if not 0 <= card.code < MOST_CODES or len(card.name.split()) != 1:
                raise BadGame(f"{card.name!r} needs a code below {MOST_CODES} and a one-word name")
        for kind in self.forms:
            if not (kind.isascii() and kind.isidentifier() and kind.islower()):
                raise BadGame(f"a kind of move is a name like 'go_alone', not {kind!r}")

    def faces(self, codes: list[int]) -> tuple[Card, ...]:
        by_code = self._by_code
        return tuple(by_code[i64(code)] for code in codes) if codes else ()

    def each(self, kind: str, cards: Sequence[Card]) -> tuple[Move, ...]:
        """A move of this kind for each different card, such as each that may be played."""
        if (by_code := self._single_cards.get(kind)) is None:
            raise BadGame(f"each() needs a kind of move that takes just a card, not {kind!r}")
        moves = tuple(by_code[code_of(card)] for card in tuple(cards))
        return moves if _is_rising(moves) else tuple({id(it): it for it in moves}.values())

    def between(
        self,
        kind: str,
        lowest: SupportsIndex,
        highest: SupportsIndex,
        suggested: Sequence[SupportsIndex] = (),
        *,
        cards: Sequence[Card] = (),
        choice: str = "",
    ) -> Move:
        """One legal move with any number in a range. Suggest a number for each of its form's sizes.

        >>> notation = Notation([Card(0, "A", "red")], {"bet": MoveForm(sizes=["half", "pot"])})
        >>> notation.between("bet", 4, 200, [3, 6]).range.sizes
        {4: 'lowest', 6: 'pot', 200: 'highest'}
        """
        names, low, high = self.forms[kind].sizes, index(lowest), index(highest)
        if len(names) != len(suggested) + 2:
            raise BadGame(f"between() needs a number for each of the sizes in {kind}'s MoveForm")
        if not -_NUMBER_LIMIT <= low <= high < _NUMBER_LIMIT:
            raise BadGame(f"the range of {kind} must not be empty, and must fit in 32 bits")
        move = Move(kind, cards, low, choice)
        if low < high:
            sizes = {low: LOWEST, high: HIGHEST}
            for place, size in enumerate(suggested):
                sizes.setdefault(min(max(index(size), low), high), names[place + 1])
            move.range = NumberRange(dict(sorted(sizes.items())))
        return move

    def card(self, name: str) -> Card:
        """The card of this name. Suits can be typed as h, d, c, s and *."""
        if (card := self._by_name.get(_as_typed(name))) is None:
            raise MalformedMove(f"{name!r} is not a card of this game")
        return card

    def move(
        self,
        kind: str,
        cards: Sequence[Card] = (),
        number: SupportsIndex | None = None,
        choice: str = "",
    ) -> Move:
        """Raises MalformedMove unless the parts are those that the kind takes."""
        if (form := self.forms.get(kind)) is None:
            raise MalformedMove(f"{kind!r} is not a move; the moves are {', '.join(self.kinds)}")
        if not form.fits(len(cards), None if number is None else index(number), choice):
            raise MalformedMove(f"{kind} takes {form}")
        if number is not None and not -_NUMBER_LIMIT <= index(number) < _NUMBER_LIMIT:
            raise MalformedMove("no move has so large a number")
        return Move(kind, cards, number if form.has_number else None, choice)

    def as_seen_by_others(self, move: Move) -> Move:
        hides = self.forms[move.kind].hides
        if not hides:
            return move
        cards = () if "cards" in hides else move.cards
        number = move.number if move.has_number and "number" not in hides else None
        return Move(move.kind, cards, number, "" if "choice" in hides else move.choice, True)

    def parse(self, text: str) -> Move:
        """The move that prints as this text, such as "play 2 5" or "end turn"."""
        kind, *words = text.lower().split() or [""]
        for length in range(min(len(words), 5), 0, -1):
            if (longer := "_".join([kind, *words[:length]])) in self.kinds:
                kind, words = longer, words[length:]
                break
        if (form := self.forms.get(kind)) is None:
            return self.move(kind)
        choice = words.pop() if form.choices and words else ""
        number: int | None = None
        if form.has_number and words and words[-1].removeprefix("-").isdecimal():
            number = int(words.pop()[:40])
        if words and not form.has_cards:
            raise MalformedMove(f"{kind} takes {form}")
        return self.move(kind, [self.card(word) for word in words], number, choice)


class MovesOfCards:
    """The moves of one kind that takes several cards. Each is made once and then used again.

    >>> cards = [Card(0, "low", "red"), Card(1, "high", "red")]
    >>> MovesOfCards(Notation(cards, {"meld": Takes.CARDS}), "meld").of([0, 1])
    <meld low high>
    """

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


def _is_rising(moves: tuple[Move, ...]) -> bool:
    """As those of a hand are, unless it has two copies of a card."""
    previous = 0
    for move in moves:
        if move.bundle <= previous:
            return False
        previous = move.bundle
    return True


def _as_typed(name: str) -> str:
    return name.lower().translate(_KEYBOARD_SUITS)
