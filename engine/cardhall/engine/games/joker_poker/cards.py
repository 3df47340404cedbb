"""Joker Poker's cards, the die's chart, and the runs that a roll allows."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Final

from mypy_extensions import i64, mypyc_attr

from cardhall.engine import cards
from cardhall.engine.hands import add_by_size, card_set
from cardhall.engine.moves.notation import Notation, Takes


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
CHART: Final = {roll.value: roll for roll in Allowed}  # Far quicker than calling Allowed.

_HEARTS: Final[i64] = card_set(PACK[:RED_JOKER:4])
_REDS: Final[i64] = card_set(list(ALLOWED_BY[Allowed.RED]))
_BLACKS: Final[i64] = card_set(list(ALLOWED_BY[Allowed.BLACK]))


def allowed_cards(roll: i64, hand: list[int]) -> i64:
    """The card set of those in a hand that the roll allows."""
    return card_set(hand) & (_HEARTS << roll - 1 if roll <= 4 else _REDS if roll == 5 else _BLACKS)


def is_joker(code: int) -> bool:
    return code >= RED_JOKER


def height_of(code: i64, ace_high: bool) -> i64:
    """Where a non-joker stands in a run."""
    rank = (code >> 2) + 1
    return RANKS + 1 if rank == 1 and ace_high else rank


def may_hold_a_run(cards: i64, min_run: int) -> bool:
    """False for most card sets that hold none, at a fraction of a search's cost."""
    if cards >> RED_JOKER:
        return True
    ranks = (cards | cards >> 1 | cards >> 2 | cards >> 3) & _HEARTS  # As if all were hearts.
    ranks |= (ranks & 1) << 4 * RANKS  # The ace may follow the king.
    for _ in range(min_run - 1):
        ranks &= ranks >> 4
    return ranks != 0


def runs_from(
    naturals: list[int], jokers: list[int], min_run: int, ace_high: bool
) -> list[list[int]]:
    """Every run of these sorted, different non-jokers and these like jokers, shortest first.

    Each is in rank order, with its jokers last.
    """
    if len(naturals) + len(jokers) < min_run:
        return []
    search = _RunSearch(naturals, jokers, min_run, ace_high)
    for first in range(len(naturals)):
        search.extend([search.rising[first]], first, 0)
    return search.runs


class _RunSearch:
    def __init__(
        self, naturals: list[int], jokers: list[int], min_run: int, ace_high: bool
    ) -> None:
        self.rising = _aces_last(naturals) if ace_high else naturals
        self.jokers = jokers
        self.min_run = min_run
        self.ace_high = ace_high
        self.runs: list[list[int]] = []

    def extend(self, chain: list[int], last: int, gaps: int) -> None:
        """Add the runs that begin with these of the rising cards, which end at the place `last`."""
        # Jokers beyond those that fill the gaps stand at the ends.
        for used in range(gaps, len(self.jokers) + 1):
            if self.min_run <= len(chain) + used <= RANKS:
                add_by_size(chain + self.jokers[:used], self.runs)
        top = height_of(self.rising[last], self.ace_high)
        for place in range(last + 1, len(self.rising)):
            gap = height_of(self.rising[place], self.ace_high) - top - 1
            if gaps + gap > len(self.jokers):
                break
            if gap >= 0:
                self.extend([*chain, self.rising[place]], place, gaps + gap)


def _aces_last(naturals: list[int]) -> list[int]:
    aces = [code for code in naturals if height_of(code, ace_high=False) == 1]
    return naturals[len(aces) :] + aces
