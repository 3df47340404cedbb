"""Saying how an entry differs from the one that a replay gives."""

import json
from typing import Any

from google.protobuf import json_format

from cardhall import v1


class WrongEntry(ValueError):
    """Its text leaves out `why`, which can name cards and so must stay out of a server's log."""

    def __init__(self, number: int, why: str) -> None:
        super().__init__(number, why)
        self.number = number
        self.why = why

    def __str__(self) -> str:
        return f"entry {self.number} does not replay"


def difference(logged: v1.LogEntry, true: v1.LogEntry) -> str:
    if logged.start != true.start or logged.reseed != true.reseed:
        return "the seed and salt do not match the commitment"
    if logged.end.digest != true.end.digest and logged.end.outcome == true.end.outcome:
        return "the digest does not match, so the header, a time or a cause was changed"
    rest = [v1.LogEntry.FromString(it.SerializeToString()) for it in (logged, true)]
    for entry in rest:
        entry.ClearField("checksum")
    if rest[0] == rest[1]:
        return "the checksum does not match, so the game's rules now give other views or moves"
    return _first_difference("", *map(json_format.MessageToDict, rest))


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
