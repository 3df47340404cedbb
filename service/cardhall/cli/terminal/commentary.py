"""A match in words and coloured cards, from the messages that any client gets."""

import os
from collections.abc import Container, Iterable, Iterator
from typing import IO, Final

import typer

from cardhall import v1
from cardhall.bots.text import team_verdict
from cardhall.cli.terminal.narration import DescribedNarration, InstalledNarration
from cardhall.engine import Card, Style, UnknownGame, get_game
from cardhall.match.names import visible_name
from cardhall.match.printable import printable, status_name

# Black cards take the terminal's own colour, which can be read on any background.
_INKS: Final[dict[str, str | int | None]] = {
    **{name: name for name in ("red", "green", "yellow", "magenta", "cyan")},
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
            name = visible_name(seat.name) or seat.bot or "me" * (seat.seat in own)
            self._names[seat.seat] = printable(name)

    def card(self, card: Card) -> str:
        if not self._coloured:
            return card.name
        return typer.style(card.name, fg=_INKS.get(card.ink), bold=True)

    def seat(self, seat: int) -> str:
        name = self._names.get(seat)
        return f"{name} ({seat})" if name else super().seat(seat)


_FORFEITS: Final = {
    v1.SeatForfeited.REASON_RESIGNED: "resigns",
    v1.SeatForfeited.REASON_TIMEOUTS: "forfeits on time",
    v1.SeatForfeited.REASON_ERRORS: "forfeits by making illegal moves",
    v1.SeatForfeited.REASON_ABSENT: "forfeits by staying away",
    v1.SeatForfeited.REASON_DISQUALIFIED: "is disqualified",
}


class Commentary:
    def __init__(self, game_id: str, rules_version: int, output: IO[str]) -> None:
        self.style = TerminalStyle(output)
        self.narration: InstalledNarration | DescribedNarration
        try:
            self.narration = InstalledNarration(get_game(game_id, rules_version), self.style)
        except UnknownGame:
            self.narration = DescribedNarration(self.style)

    def move(self, move: v1.GameMove) -> str:
        return self.narration.move(move)

    def legal_moves(self, update: v1.Update) -> Iterator[str]:
        for each in update.legal_moves:
            if each.HasField("range"):
                sizes = list(zip(each.range.suggested_names, each.range.suggested, strict=True))
                advice = ", ".join(f"{name} is {size}" for name, size in sizes[1:-1])
                yield printable(f"{each.index + 1:4}) {each.label}{advice and f' ({advice})'}")
                continue
            move = each.move if each.HasField("move") else self.narration.parse(each.label, update)
            yield f"{each.index + 1:4}) {self.move(move)}"

    def events(self, events: Iterable[v1.Event]) -> Iterator[str]:
        """A move is numbered by how many have been made once it has."""
        for event in events:
            if event.HasField("move_made"):
                made = event.move_made
                if made.cause == v1.MoveMade.CAUSE_NO_REACTION:
                    continue
                what = self.move(made.move) + _CAUSES.get(made.cause, "")
                yield f"{made.move_number + 1:4}. {self.style.seat(made.seat)}: {what}"
            elif sentence := self._sentence(event):
                yield f"      {sentence}"

    def table(self, view: v1.GameView) -> list[str]:
        return self.narration.table(view)

    def standings(self, outcome: v1.Outcome) -> list[str]:
        if outcome.game_fault:
            return [f"The match was aborted: {printable(outcome.game_fault)}."]
        if not outcome.ranks:
            return [f"The match has no result: it is {status_name(outcome.status)}."]
        if outcome.HasField("team_won"):
            ending = [] if outcome.by_forfeit else [self.narration.ending(outcome.result)]
            return [*ending, team_verdict(outcome)]
        if outcome.by_forfeit:
            ranked = sorted((rank, seat) for seat, rank in enumerate(outcome.ranks))
            places = [f"  {rank}. {self.style.seat(seat)}" for rank, seat in ranked]
            return ["The match was won by forfeit.", *places]
        lines = [self.narration.ending(outcome.result)]
        for rank, seat in sorted((rank, seat) for seat, rank in enumerate(outcome.ranks)):
            lines.append(f"  {rank}. {self.style.seat(seat)}, score {outcome.result.scores[seat]}")
        return lines

    def _sentence(self, event: v1.Event) -> str | None:
        seat = self.style.seat
        match event.WhichOneof("kind"):
            case "game_event":
                return self.narration.event(event.game_event)
            case "seat_answered":
                return f"{seat(event.seat_answered.seat)} has chosen."
            case "seat_joined":
                return f"{seat(event.seat_joined.seat)} joins."
            case "seat_left":
                return f"Seat {event.seat_left.seat} is open again."
            case "seat_forfeited":
                what = _FORFEITS.get(event.seat_forfeited.reason, "forfeits")
                return f"{seat(event.seat_forfeited.seat)} {what}."
            case "clock_credited":
                seconds = event.clock_credited.credit.ToMilliseconds() / 1000
                return f"The server was away; {seconds:.1f} s go back on the clock."
            case "reseeded":
                return "The face-down piles are shuffled again, from a new seed. Hands stay."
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
        **({"team_won": match.outcome.team_won} if match.outcome.HasField("team_won") else {}),
        "digest": match.digest,
    }
