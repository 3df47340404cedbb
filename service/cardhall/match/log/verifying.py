"""Checks a log by playing it again from its seed."""

from collections.abc import Iterator

from cardhall import v1
from cardhall.match.log.errors import LogError
from cardhall.match.position import Position
from cardhall.match.refusals import Refusal
from cardhall.match.replay.loop import replay
from cardhall.match.replay.wrong_entries import WrongEntry
from cardhall.match.setup import FORMAT_VERSION


def verify(log: v1.Log) -> Position:
    """The final position. Raises LogError, naming the first entry that is wrong."""
    for position in positions_of(log):  # noqa: B007
        pass
    return position


def positions_of(log: v1.Log, *, has_events: bool = True) -> Iterator[Position]:
    """The opening position and then the one after each entry, each checked before it is given.

    A server stores its logs without their events, and can export them so.
    """
    position = opening = _opening(log)
    yield opening
    try:
        for position in replay(opening, log.entries, has_events):
            yield position
    except WrongEntry as wrong:
        raise _wrong(log, wrong.number, wrong.why) from None
    if not position.is_over:
        raise _wrong(log, position.number + 1, "it is missing; the log is cut off before its end")


def _opening(log: v1.Log) -> Position:
    header = log.header
    if not 1 <= header.format_version <= FORMAT_VERSION:
        raise _wrong(log, 0, f"there is no format version {header.format_version}")
    if header.format_version < (needed := _oldest_format_for(header)):
        raise _wrong(log, 0, f"what it holds needs format version {needed}")
    try:
        position = Position.opening(header)
    except Refusal as refusal:
        raise _wrong(log, 0, refusal.message) from None
    if position.setup.codec.encode_options(position.setup.options) != header.options:
        raise _wrong(log, 0, "it must give every option")
    if len(log.notes.occupants) > header.seat_count:
        raise _wrong(log, 0, "its notes name more players than it has seats")
    return position


def _oldest_format_for(header: v1.LogHeader) -> int:
    if header.table_rules.open_cards:
        return 3
    return 2 if header.HasField("table_rules") or header.options.HasField("plug_in") else 1


def _wrong(log: v1.Log, entry: int, why: str) -> LogError:
    match_id = log.header.match_id[:80]
    where = f"entry {entry}" if entry else "header"
    return LogError(f"match {match_id}, {where}: {why}", match_id, entry)
