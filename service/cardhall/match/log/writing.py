"""From v1.Log messages to the lines of a file."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Final

from google.protobuf import json_format

from cardhall import v1
from cardhall.engine import UnknownGame, get_game
from cardhall.match.proto_json.writer import json_writer

_ENTRY_WRITER: Final = json_writer(v1.LogEntry.DESCRIPTOR)


def log_lines(log: v1.Log) -> Iterator[str]:
    """The lines of a log, or of a stretch of one. They are ASCII, which no shell can garble."""
    if log.HasField("header"):
        yield _header_line(log) + "\n"
    for entry in log.entries:
        yield entry_line(entry.SerializeToString()) + "\n"


def entry_line(entry: bytes) -> str:
    """The line of a serialized v1.LogEntry, without its line ending."""
    return '{"entry":' + _ENTRY_WRITER.write_once(entry) + "}"


def record_line(record: v1.TournamentRecord) -> str:
    value = json_format.MessageToDict(v1.LogLine(tournament_record=record))
    return json.dumps(value, separators=(",", ":")) + "\n"


def _header_line(log: v1.Log) -> str:
    if log.header.options.HasField("plug_in"):
        with suppress(UnknownGame):  # Its schema may have come from a server instead.
            get_game(log.header.game_id)
    value = json_format.MessageToDict(v1.LogLine(header=log.header, notes=log.notes))
    if labels := log.notes.labels:
        value["notes"]["labels"] = dict(sorted(labels.items()))  # A map has no order of its own.
    return json.dumps(value, separators=(",", ":"))
