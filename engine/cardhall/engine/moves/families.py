"""Legal moves that are too many to build, when a seat will make only one of them."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb
from typing import Any, Final, SupportsIndex

from mypy_extensions import mypyc_attr

from cardhall.engine.cards import Card
from cardhall.engine.chance.secret import as_int
from cardhall.engine.hands import code_of
from cardhall.engine.moves.notation import Move

_MOST_PRINTED: Final = 10_000
_LARGEST_HAND: Final = 64
_WAYS: Final = [[comb(cards, size) for size in range(cards + 2)] for cards in range(_LARGEST_HAND)]


@mypyc_attr(native_class=False)
class MoveFamily(Sequence[Move]):
    """Moves of one kind and form, which read like a tuple. Each is built when it is asked for."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def move_at(self, index: int) -> Move:
        """For an index from 0 to one less than the length."""

    @abstractmethod
    def find(self, move: Move) -> int:
        """The move's index, or -1."""

    def labels(self) -> list[str]:
        return [str(move) for move in self]

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple([self.move_at(it) for it in range(len(self))[index]])
        place, size = as_int(index), len(self)
        if not -size <= place < size:
            raise IndexError(f"there are {size} moves, so no move {place}")
        return self.move_at(place % size)

    def __contains__(self, move: object) -> bool:
        return isinstance(move, Move) and self.find(move) >= 0

    def index(self, move: Any, start: int = 0, stop: int = 2**62) -> int:
        place = self.find(move) if isinstance(move, Move) else -1
        if place < 0 or place not in range(len(self))[start:stop]:
            raise ValueError(f"{move} is not among the moves")
        return place

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MoveFamily | tuple) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(tuple(self)) if len(self) <= _MOST_PRINTED else f"<{len(self):,} moves>"


@mypyc_attr(native_class=False)
class Combinations(MoveFamily):
    """A move for each way to choose so many of these different cards, in itertools' order."""

    def __init__(self, kind: str, cards: tuple[Card, ...], size: int) -> None:
        self._kind = kind
        self._cards = cards
        self._size = size
        self._length = _ways(len(cards), size)
        self._latest: tuple[int, Move | None] = (-1, None)  # Most often, it is the one played.

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Move]:
        kind = self._kind
        return iter([Move(kind, cards) for cards in combinations(self._cards, self._size)])

    def move_at(self, index: int) -> Move:
        at, latest = self._latest
        if at == index and latest is not None:
            return latest
        cards, size, rest = self._cards, self._size, index
        chosen: list[Card] = []
        for place, card in enumerate(cards):
            with_card = _ways(len(cards) - place - 1, size - len(chosen) - 1)
            if rest < with_card:
                chosen.append(card)
            else:
                rest -= with_card
        move = Move(self._kind, chosen)
        self._latest = index, move
        return move

    def find(self, move: Move) -> int:
        at, latest = self._latest
        if move is latest:
            return at
        cards, left, index = self._cards, self._size, 0
        if move.kind != self._kind or len(move.codes) != left:
            return -1
        for place, card in enumerate(cards):
            if _is_among(code_of(card), move.codes):
                left -= 1
            else:
                index += _ways(len(cards) - place - 1, left - 1)
        return index if left == 0 and self.move_at(index) == move else -1

    def labels(self) -> list[str]:
        start, names = f"{Move(self._kind)} ", [card.name for card in self._cards]
        return [start + it for it in map(" ".join, combinations(names, self._size))]


def moves_of_any(kind: str, cards: Sequence[Card], size: SupportsIndex) -> Sequence[Move]:
    """A move for each way to choose so many of these cards, such as any three to pass.

    >>> from cardhall.engine.playing_cards import playing_cards
    >>> passes = moves_of_any("pass", playing_cards()[:13], 3)
    >>> len(passes), passes[-1]
    (286, <pass Q♣ K♣ A♣>)
    """
    count = as_int(size)
    if count < 1:
        raise ValueError(f"a move of cards needs at least one, not {count}")
    if len({int(code_of(card)) for card in tuple(cards)}) == len(cards):
        return Combinations(kind, tuple(cards), count)
    # Copies of a card would make the same move twice.
    return tuple(dict.fromkeys([Move(kind, it) for it in combinations(cards, count)]))


def _ways(cards: int, size: int) -> int:
    if not 0 <= size <= cards:
        return 0
    return _WAYS[cards][size] if cards < _LARGEST_HAND else comb(cards, size)


def _is_among(code: int, codes: list[int]) -> bool:
    return any(each == code for each in codes)
