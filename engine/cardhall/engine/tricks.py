"""The questions that every trick-taking game asks of a hand and a trick."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from mypy_extensions import i64, mypyc_attr

from cardhall.engine.hands import code_of
from cardhall.engine.moves.notation import MOST_CODES
from cardhall.engine.playing_cards import PlayingCard, Suit


@mypyc_attr(serializable=True)
class Ranking:
    """Which suit each card follows, and which card takes a trick. Make one for each trump, once.

    `suit_of` and `rank_of` are for games in which a card does not count as it is printed.

    >>> from cardhall.engine.playing_cards import playing_cards
    >>> cards = playing_cards([2, 9], [Suit.CLUBS, Suit.HEARTS])
    >>> Ranking(cards).following(cards, Suit.CLUBS)
    (2♣, 9♣)
    >>> cards[Ranking(cards, trump=Suit.HEARTS).winner(cards[:3], led=Suit.CLUBS)]
    2♥
    """

    def __init__(
        self,
        cards: Iterable[PlayingCard],
        trump: Suit | None = None,
        *,
        suit_of: Callable[[PlayingCard], Suit] | None = None,
        rank_of: Callable[[PlayingCard], int] | None = None,
    ) -> None:
        self.trump = trump
        self._suits: list[Any] = [None] * MOST_CODES
        self._ranks = [0] * MOST_CODES
        for card in cards:
            self._suits[card.code] = suit_of(card) if suit_of else card.suit
            self._ranks[card.code] = rank_of(card) if rank_of else card.rank
        self._highest = max(self._ranks) + 1

    def suit_of(self, card: PlayingCard) -> Suit:
        suit: Suit = self._suits[code_of(card)]
        return suit

    def following(self, hand: Sequence[PlayingCard], led: Suit | None) -> tuple[PlayingCard, ...]:
        """The cards of this suit."""
        return self._select(tuple(hand), led, True)

    def codes_following(self, hand: list[int], led: object) -> list[int]:
        """As following(), for cards as a state holds them."""
        codes: list[Any] = hand
        return [] if led is None else [it for it in codes if self._suits[i64(it)] is led]

    def without(self, hand: Sequence[PlayingCard], suit: Suit) -> tuple[PlayingCard, ...]:
        """The cards of every other suit."""
        return self._select(tuple(hand), suit, False)

    def power(self, card: PlayingCard, led: Suit | None) -> int:
        """The greater takes a trick. It is 0 for a card that neither follows nor trumps."""
        code = code_of(card)
        suit: object = self._suits[code]
        if suit is self.trump:
            return self._highest + self._ranks[code]
        return self._ranks[code] if suit is led else 0

    def winner(self, trick: Sequence[PlayingCard], led: Suit | None) -> int:
        """The index of the card that takes the trick: of two equal ones, the first."""
        best: i64 = -1
        winner = 0
        for place, card in enumerate(tuple(trick)):
            if (power := i64(self.power(card, led))) > best:
                best, winner = power, place
        return winner

    def _select(self, hand: tuple[Any, ...], suit: object, is_wanted: bool) -> tuple[Any, ...]:
        chosen = []
        for card in hand:
            if (self._suits[code_of(card)] is suit) == is_wanted:
                chosen.append(card)
        return tuple(chosen)
