"""A match in words and coloured cards, from the messages that any client gets."""

import os
from collections.abc import Container, Iterable, Iterator
from typing import IO, Final

import typer

from cardhall import v1
from cardhall.engine import Card, get_game
from cardhall.engine.protobuf import codec_for
from cardhall.engine.text import Narrator, Style
from cardhall.service.log.tables import printable, status_name

# Black cards take the terminal's own colour, which can be read on any background.
_INKS: Final[dict[str, str | int | None]] = {
    "black": None,
    "orange": 208,
    "purple": 135,
    "pink": 211,
    "blue": 33,
}
_CAUSES: Final = {
    v1.MoveMade.CAUSE_FORCED: " (forced)",
    v1.MoveMade.CAUSE_TIMEOUT: " (out of time)",
    v1.MoveMade.CAUSE_STAND_IN: " (by the stand-in)",
    v1.MoveMade.CAUSE_COPIED: " (copied)",
}


class TerminalStyle(Style):
    def __init__(self, output: IO[str]) -> None:
        self._coloured = output.isatty() and not os.environ.get("NO_COLOR")
        self._names: dict[int, str] = {}

    def learn_names(self, seats: Iterable[v1.Seat], own: Container[int] = ()) -> None:
        for seat in seats:
            self._names[seat.seat] = printable(seat.name or seat.bot or "me" * (seat.seat in own))

    def card(self, card: Card) -> str:
        if not self._coloured:
            return card.name
        return typer.style(card.name, fg=_INKS.get(card.ink, card.ink), bold=True)

    def seat(self, seat: int) -> str:
        name = self._names.get(seat)
        return f"{name} ({seat})" if name else super().seat(seat)


class Commentary:
    def __init__(self, game_id: str, rules_version: int, output: IO[str]) -> None:
        self.game = get_game(game_id, rules_version)
        self.codec = codec_for(self.game)
        self.style = TerminalStyle(output)
        self._narrator = Narrator(self.game, self.style)

    def move(self, move: v1.GameMove) -> str:
        return self._narrator.move(self.codec.decode_move(move))

    def events(self, events: Iterable[v1.Event]) -> Iterator[str]:
        """A move is numbered by how many have been made once it has."""
        for event in events:
            if event.HasField("move_made"):
                made = event.move_made
                what = self.move(made.move) + _CAUSES.get(made.cause, "")
                yield f"{made.move_number + 1:4}. {self.style.seat(made.seat)}: {what}"
            elif sentence := self._sentence(event):
                yield f"      {sentence}"

    def table(self, view: v1.GameView) -> list[str]:
        return self._narrator.table(self.codec.decode_view(view))

    def standings(self, outcome: v1.Outcome) -> list[str]:
        if not outcome.ranks:
            return [f"The match has no result: it is {status_name(outcome.status)}."]
        lines = [self._narrator.ending(self.codec.decode_result(outcome.result))]
        for rank, seat in sorted((rank, seat) for seat, rank in enumerate(outcome.ranks)):
            lines.append(f"  {rank}. {self.style.seat(seat)}, score {outcome.result.scores[seat]}")
        return lines

    def _sentence(self, event: v1.Event) -> str | None:
        seat = self.style.seat
        match event.WhichOneof("kind"):
            case "game_event":
                return self._narrator.event(self.codec.decode_event(event.game_event))
            case "seat_joined":
                return f"{seat(event.seat_joined.seat)} joins."
            case "seat_left":
                return f"Seat {event.seat_left.seat} is open again."
            case "seat_forfeited":
                resigned = event.seat_forfeited.reason == v1.SeatForfeited.REASON_RESIGNED
                what = "resigns" if resigned else "forfeits on time"
                return f"{seat(event.seat_forfeited.seat)} {what}; a bot plays the seat out."
            case "clock_credited":
                seconds = event.clock_credited.credit.ToMilliseconds() / 1000
                return f"The server was away; {seconds:.1f} s go back on the clock."
            case "reseeded":
                return "The face-down cards are shuffled again, from a new seed."
            case "token_reissued":
                return f"{seat(event.token_reissued.seat)} has a new token."
        return None


def outcome_json(match: v1.Match) -> dict[str, object]:
    return {
        "match_id": match.match_id,
        "game": match.game_id,
        "status": status_name(match.status),
        "moves": match.move_number,
        "scores": list(match.outcome.result.scores),
        "ranks": list(match.outcome.ranks),
        "digest": match.digest,
    }
