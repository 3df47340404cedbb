"""Game options. A game declares them once, as a frozen dataclass of flag() and number() fields."""

from dataclasses import dataclass, field, fields
from typing import Any

from cardhall.engine.errors import BadOption


@dataclass(frozen=True, slots=True)
class Option:
    name: str
    description: str
    default: bool | int
    range: tuple[int, int] | None  # Both ends are allowed. None for a flag.

    def check(self, value: object) -> None:
        if self.range is None:
            if not isinstance(value, bool):
                raise BadOption(self.name, f"{self.name} must be true or false, not {value!r}")
            return
        low, high = self.range
        if isinstance(value, bool) or not isinstance(value, int) or not low <= value <= high:
            message = f"{self.name} must be a whole number from {low} to {high}, not {value!r}"
            raise BadOption(self.name, message)


@dataclass(frozen=True)
class Options:
    def __post_init__(self) -> None:
        for option in self.describe():
            option.check(getattr(self, option.name))

    @classmethod
    def describe(cls) -> tuple[Option, ...]:
        return tuple(Option(each.name, *each.metadata["option"]) for each in fields(cls))


def flag(description: str) -> Any:
    return field(default=False, metadata={"option": (description, False, None)})


def number(description: str, *, default: int, low: int, high: int) -> Any:
    return field(default=default, metadata={"option": (description, default, (low, high))})
