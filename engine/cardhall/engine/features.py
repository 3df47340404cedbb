"""What a game's `encoding` module builds an observation from: short lists of numbers."""

from collections.abc import Iterable

from cardhall.engine.cards import Card
from cardhall.engine.moves import Notation


def one_hot(index: int | None, size: int) -> list[float]:
    values = [0.0] * size
    if index is not None:
        values[index] = 1.0
    return values


class CardCounts:
    """A number for each different card of a game: how many there are, over the most possible."""

    def __init__(self, notation: Notation, most_copies: int) -> None:
        self._index_of = {code: index for index, code in enumerate(sorted(notation.cards))}
        self._each = 1 / most_copies

    def __call__(self, cards: Iterable[Card]) -> list[float]:
        values = [0.0] * len(self._index_of)
        for card in cards:
            values[self._index_of[card.code]] += self._each
        return values
