"""A game's messages in words: by its own code if installed, or else by their descriptions."""

import re
from collections.abc import Iterable

from cardhall import v1
from cardhall.engine import Card, Game, MalformedMove, Style
from cardhall.engine.protobuf import codec_for
from cardhall.engine.style import counted
from cardhall.engine.text import Narrator
from cardhall.match.printable import printable


class InstalledNarration:
    def __init__(self, game: Game, style: Style) -> None:
        self._notation, self._codec = game.notation, codec_for(game)
        self._narrator = Narrator(game, style)

    def move(self, move: v1.GameMove) -> str:
        return self._narrator.move(self._codec.decode_move(move))

    def event(self, event: v1.GameEvent) -> str | None:
        return self._narrator.event(self._codec.decode_event(event))

    def table(self, view: v1.GameView) -> list[str]:
        return self._narrator.table(self._codec.decode_view(view))

    def ending(self, result: v1.GameResult) -> str:
        return self._narrator.ending(self._codec.decode_result(result))

    def parse(self, text: str, update: v1.Update) -> v1.GameMove:
        return self._codec.encode_move(self._notation.parse(text))


class DescribedNarration:
    def __init__(self, style: Style) -> None:
        self._style = style

    def move(self, move: v1.GameMove) -> str:
        return printable(move.description.label)

    def event(self, event: v1.GameEvent) -> str | None:
        return self._with_names(event.description.text)

    def table(self, view: v1.GameView) -> list[str]:
        table = view.description
        lines = [f"{it.name.capitalize()}: {it.value}" for it in table.facts]
        for number, seat in enumerate(table.seats):
            facts = "".join(f", {it.name} {it.value}" for it in seat.facts)
            facing_out = [it for it in table.piles if it.place.zone == v1.ZONE_FACING_OUT]
            size = seat.hand_size + sum(it.size for it in facing_out if it.place.seat == number)
            lines.append(f"Seat {number}: score {seat.score}, holds {counted(size, 'card')}{facts}")
        lines = list(map(self._with_names, lines))
        for pile in [*table.piles, *table.hidden]:
            whose = f"Seat {pile.place.seat}'s" if pile.place.HasField("seat") else "the"
            cards = self._cards(pile.cards) if pile.cards else counted(pile.size, "card")
            lines.append(self._with_names(f"In {whose} {pile.title}: ") + cards)
        return [*lines, f"Hand: {self._cards(table.hand)}"] if table.hand else lines

    def ending(self, result: v1.GameResult) -> str:
        return self._with_names(result.description.text) or "The game is over."

    def parse(self, text: str, update: v1.Update) -> v1.GameMove:
        for legal in update.legal_moves:
            if legal.label.lower().split() == text.lower().split():
                return legal.move
        raise MalformedMove("that is not one of the moves listed")

    def _cards(self, faces: Iterable[v1.CardFace]) -> str:
        return self._style.cards(Card(0, printable(it.name), it.ink) for it in faces)

    def _with_names(self, text: str) -> str:
        return re.sub(r"Seat (\d\d?)\b", lambda it: self._style.seat(int(it[1])), printable(text))
