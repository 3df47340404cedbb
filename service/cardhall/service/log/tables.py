"""Logs as rows, for spreadsheets and data frames."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from itertools import pairwise
from typing import Final

from cardhall import v1
from cardhall.service.log.decisions import cause_name
from cardhall.service.log.verifying import positions_of, verify

Row = tuple[str | int, ...]

MATCH_COLUMNS: Final = (
    *("match_id", "game_id", "options", "status", "create_time", "end_time", "moves", "labels"),
    *("seat", "name", "player_id", "bot", "score", "rank", "timeouts", "forfeited"),
)
MOVE_COLUMNS: Final = (
    *("match_id", "game_id", "move_number", "time", "round"),
    *("seat", "cause", "move", "legal_moves"),
)


def match_rows(log: v1.Log) -> Iterator[Row]:
    """One for each seat."""
    final, header = verify(log), log.header
    outcome = final.entry.end.outcome
    match = (
        header.match_id,
        header.game_id,
        json.dumps(asdict(final.setup.options)),
        status_name(outcome.status),
        header.create_time.ToJsonString(),
        final.entry.time.ToJsonString(),
        final.move_number,
        json.dumps(dict(log.notes.labels), sort_keys=True),
    )
    occupants = dict(enumerate(log.notes.occupants))
    for number, seat in enumerate(final.seats):
        occupant = occupants.get(number, v1.LogNotes.Occupant())
        yield (
            *match,
            number,
            *map(as_cell, (occupant.name, occupant.player_id, seat.bot)),
            outcome.result.scores[number] if outcome.ranks else "",
            outcome.ranks[number] if outcome.ranks else "",
            seat.timeouts,
            int(seat.forfeited),
        )


def move_rows(log: v1.Log) -> Iterator[Row]:
    for before, after in pairwise(positions_of(log)):
        if after.kind == "move" and before.state is not None:
            legal_moves = before.state.legal_moves()
            yield (
                log.header.match_id,
                log.header.game_id,
                before.move_number,
                after.entry.time.ToJsonString(),
                before.state.round,
                before.state.turn,
                cause_name(after.entry.move),
                str(legal_moves[after.move_index]),
                len(legal_moves),
            )


def status_name(status: v1.MatchStatus.ValueType) -> str:
    return v1.MatchStatus.Name(status).removeprefix("MATCH_STATUS_").lower()


def as_cell(text: str) -> str:
    """A user's text, which neither a spreadsheet nor a terminal will act on."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def printable(text: str) -> str:
    """Control and direction characters written out as escapes."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
