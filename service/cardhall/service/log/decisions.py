"""Logs as training data."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from cardhall import v1
from cardhall.engine import Move, View
from cardhall.service.log.reading import Source, read_logs
from cardhall.service.log.verifying import positions_of


@dataclass(frozen=True, slots=True)
class Decision:
    match_id: str
    game_id: str
    move_number: int
    seat: int
    view: View  # What the seat knew when it chose.
    legal_moves: tuple[Move, ...]
    choice: Move
    cause: str  # "player", "forced", "timeout", "stand_in", "bot" or "copied".
    rank: int | None  # Where the seat finished. None if the match was not played to its end.


def read_decisions(*sources: Source) -> Iterator[Decision]:
    """Every move in some exported files, verified on the way. One match is in memory at a time."""
    for source in sources:
        for log in read_logs(source):
            yield from decisions_of(log)


def decisions_of(log: v1.Log) -> Iterator[Decision]:
    ranks = log.entries[-1].end.outcome.ranks if log.entries else []
    for before, after in pairwise(positions_of(log)):
        if after.kind == "move" and before.state is not None:
            seat, legal_moves = before.state.turn, before.state.legal_moves()
            yield Decision(
                match_id=log.header.match_id,
                game_id=log.header.game_id,
                move_number=before.move_number,
                seat=seat,
                view=before.state.view(seat),
                legal_moves=legal_moves,
                choice=legal_moves[after.move_index],
                cause=cause_name(after.entry.move),
                rank=ranks[seat] if seat < len(ranks) else None,
            )


def cause_name(move: v1.MoveMade) -> str:
    return v1.MoveMade.Cause.Name(move.cause).removeprefix("CAUSE_").lower()
