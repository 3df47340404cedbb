"""Reading a TOML table so that every mistake names its key and what was expected."""

import json
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from cardhall.arena.files.text import BadFile


class Section:
    def __init__(self, values: Mapping[str, Any], path: str, keys: Sequence[str]) -> None:
        self._values = values
        self._path = path
        for key in values:
            if key not in keys:
                close = get_close_matches(key.lower(), keys, 1)
                hint = f"did you mean {close[0]}?" if close else f"expected {', '.join(keys)}"
                raise BadFile(f"there is no key {path}{key[:60]}; {hint}")

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def get(self, key: str) -> Any:
        return self._values.get(key)

    def wrong(self, key: str, expected: str) -> BadFile:
        if key not in self._values:
            return BadFile(f"{self._path}{key} is missing; it must be {expected}")
        found = json.dumps(self._values[key], default=str, ensure_ascii=False)
        return BadFile(f"{self._path}{key} must be {expected}, not {found[:60]}")

    def text(self, key: str) -> str | None:
        value = self.get(key)
        if value is None or (isinstance(value, str) and "\0" not in value):
            return value
        raise self.wrong(key, "text in quotes")

    def flag(self, key: str) -> bool | None:
        value = self.get(key)
        if value is None or isinstance(value, bool):
            return value
        raise self.wrong(key, "true or false")

    def whole(self, key: str, low: int, high: int = 1_000_000_000) -> int | None:
        value = self.get(key)
        if value is None or (type(value) is int and low <= value <= high):
            return value
        raise self.wrong(key, f"a whole number from {low} to {high:,}")

    def number(self, key: str, low: float, high: float) -> float | None:
        value: float | None = self.get(key)
        if value is None or (type(value) in (int, float) and low <= value <= high):
            return value
        raise self.wrong(key, f"a number from {low:,} to {high:,}")

    def table(self, key: str) -> Mapping[str, Any]:
        value = self._values.get(key, {})
        if isinstance(value, dict):
            return value
        raise self.wrong(key, f"a table, begun with [{key}]")

    def section(self, key: str, keys: Sequence[str]) -> "Section":
        return Section(self.table(key), f"{self._path}{key}.", keys)
