"""Checks a log by playing it again from its seed."""

import json
from collections.abc import Iterator
from typing import Any

from google.protobuf import json_format

from cardhall import v1
from cardhall.match.log.errors import LogError
from cardhall.match.position import Position
from cardhall.match.refusals import Refusal
from cardhall.match.replay import full_entry_bytes, redo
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
    position = _opening(log)
    yield position
    for entry in log.entries:
        expected = position.number + 1
        if entry.number < expected:
            raise _wrong(log, expected, f"entry {entry.number} is repeated in its place")
        if entry.number > expected:
            raise _wrong(log, expected, f"it is missing; entry {entry.number} comes next")
        try:
            position = redo(position, entry)
        except Refusal as refusal:
            raise _wrong(log, expected, refusal.message) from None
        # Equal messages nearly always have equal bytes, which are far quicker to compare.
        true = full_entry_bytes(position) if has_events else position.encoded
        if (
            true != entry.SerializeToString()
            and (true_entry := v1.LogEntry.FromString(true)) != entry
        ):
            raise _wrong(log, expected, _explain(entry, true_entry))
        yield position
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


def _explain(logged: v1.LogEntry, true: v1.LogEntry) -> str:
    if logged.start != true.start or logged.reseed != true.reseed:
        return "the seed and salt do not match the commitment"
    if logged.end.digest != true.end.digest and logged.end.outcome == true.end.outcome:
        return "the digest does not match, so the header, a time or a cause was changed"
    return _first_difference("", *map(json_format.MessageToDict, (logged, true)))


def _first_difference(path: str, logged: Any, true: Any) -> str:
    if isinstance(logged, dict) and isinstance(true, dict):
        for key in true | logged:
            if logged.get(key) != true.get(key):
                return _first_difference(f"{path}.{key}", logged.get(key), true.get(key))
    if isinstance(logged, list) and isinstance(true, list):
        for index in range(max(len(logged), len(true))):
            pair = [items[index] if index < len(items) else None for items in (logged, true)]
            if pair[0] != pair[1]:
                return _first_difference(f"{path}[{index}]", *pair)
    return f"{path[1:]} is {_brief(logged)}, but the seed and the moves give {_brief(true)}"


def _brief(value: object) -> str:
    text = "nothing" if value is None else json.dumps(value)
    return text if len(text) <= 100 else text[:100] + "…"
