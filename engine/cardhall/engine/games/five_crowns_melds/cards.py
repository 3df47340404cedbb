"""The cards of the sets-and-runs game, and the melds that they make."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import combinations
from typing import Final

from mypy_extensions import mypyc_attr

from cardhall.engine import cards
from cardhall.engine.moves import Notation, Takes


class Suit(IntEnum):
    STARS = 1
    HEARTS = 2
    CLUBS = 3
    SPADES = 4
    DIAMONDS = 5


@mypyc_attr(native_class=False)
@dataclass(frozen=True, slots=True, repr=False)
class Card(cards.Card):
    rank: int
    suit: Suit


SMALLEST_MELD: Final = 3
ACE: Final = 14

# Suits lie 16 codes apart, so consecutive codes are always consecutive ranks of one suit.
_SUIT_STRIDE: Final = 16
_COURTS: Final = {11: "J", 12: "Q", 13: "K", ACE: "A"}
_LOOKS: Final = [("★", "yellow"), ("♥", "red"), ("♣", "green"), ("♠", "black"), ("♦", "blue")]


def rank_of(code: int) -> int:
    return code % _SUIT_STRIDE


def _card(rank: int, suit: Suit) -> Card:
    symbol, ink = _LOOKS[suit - 1]
    return Card(suit * _SUIT_STRIDE + rank, f"{_COURTS.get(rank, rank)}{symbol}", ink, rank, suit)


NOTATION: Final = Notation(
    [_card(rank, suit) for suit in Suit for rank in range(2, ACE + 1)],
    {"draw": Takes.NOTHING, "meld": Takes.CARDS, "end_turn": Takes.NOTHING},
)

FULL_DECK: Final = list(NOTATION.cards)
SHORT_DECK: Final = [code for code in FULL_DECK if 3 <= rank_of(code) <= 10]

_POINTS: Final = {
    code: 15 if rank_of(code) == ACE else min(rank_of(code), 10) for code in FULL_DECK
}


def points_for(codes: list[int]) -> int:
    return sum([_POINTS[code] for code in codes])


def sets_in(hand: list[int]) -> list[list[int]]:
    """By rank, then by size."""
    by_rank: dict[int, list[int]] = {}
    for code in hand:
        by_rank.setdefault(rank_of(code), []).append(code)
    sets: list[list[int]] = []
    for alike in [by_rank[rank] for rank in sorted(by_rank) if len(by_rank[rank]) >= SMALLEST_MELD]:
        for size in range(SMALLEST_MELD, len(alike) + 1):
            sets += [list(chosen) for chosen in combinations(alike, size)]
    return sets


def runs_in(hand: list[int]) -> list[list[int]]:
    """In a sorted hand, by first card and then by length."""
    runs: list[list[int]] = []
    for first in range(len(hand)):
        last = first + SMALLEST_MELD - 1
        while last < len(hand) and hand[last] - hand[first] == last - first:
            runs.append(hand[first : last + 1])
            last += 1
    return runs
