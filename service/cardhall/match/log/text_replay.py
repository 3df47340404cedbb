"""The quick way to verify a log: replay it, write each entry again, and compare the text.

Parsing a line costs many times what replaying it does. So this takes from a line only what was
done, and accepts the line only if it is, to the character, what an export would write. Any other
text proves nothing, and goes to the parser and to verifying.py, which say what is wrong with it.
"""

import json
from datetime import datetime
from functools import lru_cache
from typing import Final

from google.protobuf import json_format

from cardhall import v1
from cardhall.match.log.steps import Step
from cardhall.match.position import Cause, Position
from cardhall.match.proto_json.writer import json_writer
from cardhall.match.replay.known_moves import redo_move
from cardhall.match.replay.loop import redo

_ENTRY: Final = json_writer(v1.LogEntry.DESCRIPTOR)
_EVENT: Final = json_writer(v1.GameEvent.DESCRIPTOR)

# What comes just before each part of a line that is read.
_BEFORE_TIME: Final = '"time":"'
_BEFORE_MOVE_NUMBER: Final = ',"moveNumber":'
_BEFORE_MOVE: Final = ',"move":'
_BEFORE_CAUSE: Final = ',"cause":"'
_BEFORE_EVENTS: Final = ',"events":['
_ANSWER: Final = ',"answer":{"seat":'
_BEFORE_CHECKSUM: Final = ',"checksum":'

_MOST_REMEMBERED: Final = 16_384
_LONGEST_REMEMBERED: Final = 1000  # An upload could otherwise fill the cache with spaces.
_CHOICES: Final[dict[str, tuple[bytes, Cause]]] = {}


def replay_lines(opening: Position, lines: list[str]) -> list[Step] | None:
    """Verify the lines of a log's entries. None if any line is in doubt."""
    position = opening
    steps: list[Step] = [opening]
    time_text, time = "", 0
    try:
        for line in lines:
            at = line.find(_BEFORE_TIME) + len(_BEFORE_TIME)
            when = line[at : line.find('"', at)]
            if when != time_text:
                time_text, time = when, round(datetime.fromisoformat(when).timestamp() * 1000)
            at, seat = line.find(_BEFORE_MOVE_NUMBER, at), _mover(position)
            if time < position.time:
                return None
            if at < 0 or seat is None or (position.question is not None and _ANSWER in line):
                position = redo(position, _other_entry(line, time))
                steps.append(position)
            else:
                move, cause = _choice_in(line, at)
                position = redo_move(position, time, seat, move, cause)
                steps.append((time, seat, position.move_choice, cause))
            if _line_of(position) != line:
                return None
    except Exception:  # Whatever it was, the full check meets it too, and names it.
        return None
    return steps if position.is_over else None


def _mover(position: Position) -> int | None:
    return None if position.state is None else position.state.seat_to_act


def _line_of(position: Position) -> str:
    """As writing.entry_line() gives it, without first joining the events to the entry."""
    entry, codec = _ENTRY.write_once(position.encoded), position.setup.codec
    if not position.events:
        return f'{{"entry":{entry}}}'
    events = ",".join([_EVENT.write(codec.event_bytes(event)) for event in position.events])
    at = entry.rfind(_BEFORE_CHECKSUM) if position.setup.has_checksums else -1
    return f'{{"entry":{entry[:at]},"events":[{events}]{entry[at:]}}}'


def _choice_in(line: str, after: int) -> tuple[bytes, Cause]:
    """A move's line's serialized v1.GameMove, and its cause."""
    start = line.find(_BEFORE_MOVE, after) + len(_BEFORE_MOVE)
    text = line[start : line.find('"', line.find(_BEFORE_CAUSE, start) + len(_BEFORE_CAUSE))]
    choice = _CHOICES.get(text)
    if choice is None:
        move_json, _, cause = text.partition(_BEFORE_CAUSE)
        move = json_format.Parse(move_json, v1.GameMove())
        choice = move.SerializeToString(), v1.MoveMade.Cause.Value(cause)
        if len(_CHOICES) == _MOST_REMEMBERED:
            _CHOICES.clear()
        if len(text) <= _LONGEST_REMEMBERED:
            _CHOICES[text] = choice
    return choice


def _other_entry(line: str, time: int) -> v1.LogEntry:
    """Only as much of it as redo() reads."""
    head, events, _ = line.partition(_BEFORE_EVENTS)
    fields = json.loads(head + "}}" if events else line)["entry"]
    for name in ("number", "time", "sequence", "checksum"):
        fields.pop(name, None)
    if "start" in fields:
        fields["start"] = {}
    elif "end" in fields:
        outcome = fields["end"]["outcome"]
        fields["end"] = {"outcome": {name: outcome.get(name) for name in ("status", "gameFault")}}
    entry = v1.LogEntry.FromString(_serialized_entry(json.dumps(fields)[:_LONGEST_REMEMBERED]))
    entry.time.FromMilliseconds(time)
    return entry


def _serialize_entry(text: str) -> bytes:
    return json_format.Parse(text, v1.LogEntry()).SerializeToString()


_serialized_entry: Final = lru_cache(256)(_serialize_entry)
