"""How cards and seats are written in a sentence."""

from collections.abc import Iterable, Sequence

from cardhall.engine.cards import Card


class Style:
    """Plain text. A subclass can add colours and the players' names.

    >>> Style().by_seat([3, 5])
    'Seat 0 3, Seat 1 5'
    """

    def card(self, card: Card) -> str:
        return card.name

    def seat(self, seat: int) -> str:
        return f"Seat {seat}"

    def cards(self, cards: Iterable[Card]) -> str:
        return " ".join(self.card(card) for card in cards) or "none"

    def top_of(self, pile: Sequence[Card], most: int = 8) -> str:
        """A face-up pile, its top card last."""
        under = f"({len(pile) - most} more) " if len(pile) > most else ""
        return under + self.cards(pile[-most:])

    def by_seat(self, figures: Iterable[object]) -> str:
        return ", ".join(f"{self.seat(seat)} {figure}" for seat, figure in enumerate(figures))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + ("" if count == 1 else "s")
