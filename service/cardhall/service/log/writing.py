"""From v1.Log messages to the lines of a file."""

import json
from collections.abc import Iterator

from google.protobuf import json_format

from cardhall import v1


def log_lines(log: v1.Log) -> Iterator[str]:
    """The lines of a log, or of a stretch of one. They are ASCII, which no shell can garble."""
    if log.HasField("header"):
        yield _line(v1.LogLine(header=log.header, notes=log.notes))
    for entry in log.entries:
        yield _line(v1.LogLine(entry=entry))


def _line(line: v1.LogLine) -> str:
    value = json_format.MessageToDict(line)
    if labels := line.notes.labels:
        value["notes"]["labels"] = dict(sorted(labels.items()))  # A map has no order of its own.
    return json.dumps(value, separators=(",", ":")) + "\n"
