"""Joker Poker's cards, the die's chart, and the runs that a roll allows."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Final

from mypy_extensions import mypyc_attr

from cardhall.engine import cards
from cardhall.engine.moves import Notation, Takes


class Suit(IntEnum):
    NONE = 0
    HEARTS = 1
    DIAMONDS = 2
    CLUBS = 3
    SPADES = 4


class Joker(IntEnum):
    NONE = 0
    RED = 1
    BLACK = 2


class Allowed(IntEnum):
    """The die's chart: each value is its roll."""

    HEARTS = 1
    DIAMONDS = 2
    CLUBS = 3
    SPADES = 4
    RED = 5
    BLACK = 6


@mypyc_attr(native_class=False)
@dataclass(frozen=True, slots=True, repr=False)
class Card(cards.Card):
    rank: int  # Ace 1 to king 13, or 0 on a joker.
    suit: Suit
    joker: Joker


RANKS: Final = 13
RED_JOKER: Final = 52
BLACK_JOKER: Final = 53

_NAMES: Final = {1: "A", 11: "J", 12: "Q", 13: "K"}


def _card(code: int) -> Card:
    rank, suit = code // 4 + 1, Suit(code % 4 + 1)
    name = f"{_NAMES.get(rank, rank)}{'♥♦♣♠'[suit - 1]}"
    return Card(code, name, "red" if suit <= Suit.DIAMONDS else "black", rank, suit, Joker.NONE)


_CARDS: Final = [
    *(_card(code) for code in range(RED_JOKER)),
    Card(RED_JOKER, "red-joker", "red", 0, Suit.NONE, Joker.RED),
    Card(BLACK_JOKER, "black-joker", "black", 0, Suit.NONE, Joker.BLACK),
]

NOTATION: Final = Notation(
    _CARDS, {"play": Takes.CARDS, "draw": Takes.NOTHING, "pass": Takes.NOTHING}
)

PACK: Final = list(NOTATION.cards)

# The codes that each roll allows. A joker has no suit, so only its colour's roll allows it.
ALLOWED_BY: Final = {
    roll.value: frozenset(c.code for c in _CARDS if roll.name in (c.suit.name, c.ink.upper()))
    for roll in Allowed
}


def is_joker(code: int) -> bool:
    return code >= RED_JOKER


def height_of(code: int, ace_high: bool) -> int:
    """Where a non-joker stands in a run."""
    rank = code // 4 + 1
    return RANKS + 1 if rank == 1 and ace_high else rank


def runs_from(
    naturals: list[int], jokers: list[int], min_run: int, ace_high: bool
) -> list[list[int]]:
    """Every run of these different non-jokers and any of these like jokers, shortest first.

    Each is in rank order, with its jokers last.
    """
    if len(naturals) + len(jokers) < min_run:
        return []
    rising = sorted([(height_of(code, ace_high), code) for code in naturals])
    runs: list[list[int]] = []

    def extend(chain: list[int], top: int, gaps: int) -> None:
        # Jokers beyond those that fill the gaps stand at the ends.
        for used in range(gaps, len(jokers) + 1):
            if min_run <= len(chain) + used <= RANKS:
                runs.append(chain + jokers[:used])
        for height, code in rising:
            if height > top and gaps + height - top - 1 <= len(jokers):
                extend([*chain, code], height, gaps + height - top - 1)

    for height, code in rising:
        extend([code], height, 0)
    runs.sort(key=len)
    return runs
