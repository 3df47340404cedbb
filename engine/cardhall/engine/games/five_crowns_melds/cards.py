"""The cards of the sets-and-runs game, and the melds that they make."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import combinations
from typing import Final

from mypy_extensions import i64, mypyc_attr

from cardhall.engine import cards
from cardhall.engine.moves.notation import Notation, Takes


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
_SUITS: Final = 5

# Suits lie 16 codes apart, so consecutive codes are always consecutive ranks of one suit.
_SUIT_STRIDE: Final = 16
_COURTS: Final = {11: "J", 12: "Q", 13: "K", ACE: "A"}
_LOOKS: Final = [("★", "yellow"), ("♥", "red"), ("♣", "green"), ("♠", "black"), ("♦", "blue")]


def rank_of(code: i64) -> i64:
    return code & _SUIT_STRIDE - 1


def _card(rank: int, suit: Suit) -> Card:
    symbol, ink = _LOOKS[suit - 1]
    return Card(suit * _SUIT_STRIDE + rank, f"{_COURTS.get(rank, rank)}{symbol}", ink, rank, suit)


NOTATION: Final = Notation(
    [_card(rank, suit) for suit in Suit for rank in range(2, ACE + 1)],
    {"draw": Takes.NOTHING, "meld": Takes.CARDS, "end_turn": Takes.NOTHING},
)

FULL_DECK: Final = list(NOTATION.cards)
SHORT_DECK: Final = [code for code in FULL_DECK if 3 <= rank_of(code) <= 10]


def points_of(rank: i64) -> i64:
    return 15 if rank == ACE else 10 if rank > 10 else rank


def points_for(codes: list[int]) -> int:
    points: i64 = 0
    for code in codes:
        points += points_of(rank_of(code))
    return points


def is_meld(cards: list[int]) -> bool:
    """Whether these sorted cards are all one set or one run."""
    if len(cards) < SMALLEST_MELD:
        return False
    if cards[-1] - cards[0] == len(cards) - 1:
        return True
    return len(cards) <= _SUITS and all(rank_of(code) == rank_of(cards[0]) for code in cards)


def melds_in(hand: list[int]) -> list[list[int]]:
    """In a sorted hand: sets by rank and then size, and runs by first card and then length."""
    melds: list[list[int]] = []
    rank = _next_rank_with_a_set(hand, 0)
    while rank:
        _add_sets([code for code in hand if rank_of(code) == rank], melds)
        rank = _next_rank_with_a_set(hand, rank)
    for first in range(len(hand) - SMALLEST_MELD + 1):
        last = first + SMALLEST_MELD - 1
        while last < len(hand) and hand[last] - hand[first] == last - first:
            melds.append(hand[first : last + 1])
            last += 1
    return melds


def _add_sets(alike: list[int], melds: list[list[int]]) -> None:
    for size in range(SMALLEST_MELD, len(alike)):
        melds += [list(chosen) for chosen in combinations(alike, size)]
    melds.append(alike)


def _next_rank_with_a_set(hand: list[int], above: int) -> int:
    """The lowest rank above this one that is held three times, or 0."""
    once: i64 = 0  # Each has a bit for every rank that has been seen so often.
    twice: i64 = 0
    lowest = 0
    for code in hand:
        rank = rank_of(code)
        bit = 1 << i64(rank)
        if twice & bit and rank > above and (rank < lowest or not lowest):
            lowest = rank
        twice |= once & bit
        once |= bit
    return lowest
