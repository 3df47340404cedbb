"""Game options. A game declares them once, as a frozen dataclass of the fields made here."""

from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any

from cardhall.engine.errors import BadGame, BadOption
from cardhall.engine.values import plain


@dataclass(frozen=True, slots=True)
class Option:
    """A flag, a whole number, one of several words, or text. The type of `default` says which.

    >>> Option("rounds", "How many rounds.", 5, (1, 9)).check(12)
    Traceback (most recent call last):
    cardhall.engine.errors.BadOption: rounds must be a whole number from 1 to 9, not 12
    """

    name: str
    description: str
    default: bool | int | str
    range: tuple[int, int] | None  # For a number. Both ends are allowed.
    choices: tuple[str, ...] = ()
    max_length: int = 0  # For text.

    def check(self, value: object) -> None:
        value = plain(value)
        if self.range is not None:
            low, high = self.range
            fits = isinstance(value, int) and not isinstance(value, bool) and low <= value <= high
            expected = f"a whole number from {low} to {high}"
        elif self.choices:
            fits, expected = value in self.choices, f"one of {', '.join(self.choices)}"
        elif isinstance(self.default, str):
            fits = isinstance(value, str) and len(value) <= self.max_length and value.isprintable()
            expected = f"printable text of up to {self.max_length} characters"
        else:
            fits, expected = isinstance(value, bool), "true or false"
        if not fits:
            raise BadOption(self.name, f"{self.name} must be {expected}, not {value!r:.80}")


@dataclass(frozen=True)
class Options:
    """Subclass it to give a game options. As it stands, it has none.

    >>> @dataclass(frozen=True)
    ... class HouseRules(Options):
    ...     rounds: int = number("How many rounds.", default=5, low=1, high=9)
    ...     passing: str = choice("Where cards are passed.", "left", "right")
    >>> HouseRules(rounds=3)
    HouseRules(rounds=3, passing='left')
    """

    def __post_init__(self) -> None:
        for option in self.describe():
            value = plain(getattr(self, option.name))
            option.check(value)
            object.__setattr__(self, option.name, value)

    @classmethod
    def describe(cls) -> tuple[Option, ...]:
        kind: Any = cls
        return _options_of(kind)


def flag(description: str, *, default: bool = False) -> Any:
    return _field(Option("", description, default, None))


def number(description: str, *, default: int, low: int, high: int) -> Any:
    return _field(Option("", description, default, (low, high)))


def choice(description: str, default: str, *others: str) -> Any:
    return _field(Option("", description, default, None, choices=(default, *others)))


def text(description: str, *, default: str = "", max_length: int = 100) -> Any:
    return _field(Option("", description, default, None, max_length=max_length))


def _field(option: Option) -> Any:
    return field(default=option.default, metadata={"option": option})


@cache
def _options_of(kind: Any) -> tuple[Option, ...]:
    for each in fields(kind):
        if "option" not in each.metadata:
            raise BadGame(f"make the option {each.name} with flag(), number(), choice() or text()")
    return tuple(replace(each.metadata["option"], name=each.name) for each in fields(kind))
