"""Games in words. Each game's `text` module describes its own events, table and ending."""

from collections.abc import Iterable, Sequence

from cardhall.engine.cards import Card, Place, Zone
from cardhall.engine.events import CardsMoved, Event, RoundStarted
from cardhall.engine.game import Game
from cardhall.engine.model import Result, View
from cardhall.engine.moves import Move
from cardhall.engine.registry import game_module


class Style:
    """How cards and seats are written. This one is plain; a terminal adds colours and names."""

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


class Narrator:
    def __init__(self, game: Game, style: Style | None = None) -> None:
        self._words = game_module(game, "text")
        self.style = style or Style()

    def move(self, move: Move) -> str:
        if not move.cards:
            return str(move)
        return f"{Move(move.kind)} {self.style.cards(move.cards)}"

    def event(self, event: Event) -> str | None:
        """A sentence, or None for an event that its move has already told."""
        if isinstance(event, CardsMoved):
            return self._cards_moved(event)
        if isinstance(event, RoundStarted):
            return f"Round {event.round}. {self.style.seat(event.dealer)} deals."
        sentence: str = self._words.describe(event, self.style)
        return sentence

    def table(self, view: View) -> list[str]:
        lines: list[str] = self._words.table(view, self.style)
        for pile in view.hidden:
            lines.append(f"In {self._place(pile.place)}: {self.style.cards(pile.cards)}")
        if view.hand:
            lines.append(f"Hand: {self.style.cards(view.hand)}")
        return lines

    def ending(self, result: Result) -> str:
        sentence: str = self._words.ending(result, self.style)
        return sentence

    def _cards_moved(self, event: CardsMoved) -> str | None:
        source, target = event.source, event.target
        many = counted(event.count, "card")
        cards = self.style.cards(event.cards) if event.cards else many
        if target.zone is Zone.DISCARD_PILE:
            return None if source.zone is Zone.HAND else f"{cards} is turned up."
        if target.seat is not None and target.face_up:
            return f"{self.style.seat(target.seat)} shows {cards}."
        if target.seat is not None and target.zone is Zone.HAND:
            verb = {Zone.DECK: "is dealt", Zone.DRAW_PILE: "draws"}.get(source.zone, "takes")
            return f"{self.style.seat(target.seat)} {verb} {cards}."
        if source.face_up:
            return f"{many} from the table make a new draw pile."
        return None

    def _place(self, place: Place) -> str:
        if place.seat is None:
            return "the draw pile"
        return f"{self.style.seat(place.seat)}'s {'hand' if place.zone is Zone.HAND else 'pile'}"
