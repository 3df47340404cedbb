"""The standard pack of 52, or any part of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Final

from cardhall.engine.cards import Card

JACK: Final = 11
QUEEN: Final = 12
KING: Final = 13
ACE: Final = 14

_RANK_NAMES: Final = {JACK: "J", QUEEN: "Q", KING: "K", ACE: "A"}


class Suit(IntEnum):
    """In the order in which a hand sorts.

    >>> Suit["SPADES"] < Suit.HEARTS
    True
    """

    CLUBS = 1
    DIAMONDS = 2
    SPADES = 3
    HEARTS = 4


@dataclass(frozen=True, slots=True, repr=False)
class PlayingCard(Card):
    """A card of the standard pack.

    >>> (card,) = playing_cards([QUEEN], [Suit.SPADES])
    >>> card, card.rank, card.suit.name
    (Q♠, 12, 'SPADES')
    """

    rank: int  # 2 to 10, and then JACK, QUEEN, KING and ACE.
    suit: Suit


def playing_cards(
    ranks: Iterable[int] = range(2, ACE + 1), suits: Iterable[Suit] = Suit
) -> list[PlayingCard]:
    """By suit and then by rank, which is how a hand of them sorts.

    >>> playing_cards([QUEEN, ACE], [Suit.SPADES, Suit.HEARTS])
    [Q♠, A♠, Q♥, A♥]
    """
    ranks = list(ranks)
    return [_card(rank, suit) for suit in suits for rank in ranks]


def _card(rank: int, suit: Suit) -> PlayingCard:
    name = f"{_RANK_NAMES.get(rank, rank)}{'♣♦♠♥'[suit - 1]}"
    ink = "red" if suit in (Suit.DIAMONDS, Suit.HEARTS) else "black"
    return PlayingCard(13 * (suit - 1) + rank - 2, name, ink, rank, suit)
