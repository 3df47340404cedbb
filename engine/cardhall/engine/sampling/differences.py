"""How what a replay showed differs from what was really seen."""

from dataclasses import fields, is_dataclass
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

from cardhall.engine.cards import Card, Place


class Difference(NamedTuple):
    got: Any  # Compiled, a named tuple cannot have a field of the type `object`.
    wanted: Any


def compare(got: Any, wanted: Any, found: list[Difference]) -> int:
    """A distance, which is 0 for equal values. The parts that differ are added to `found`."""
    if got == wanted:
        return 0
    if isinstance(got, list | tuple) and isinstance(wanted, list | tuple):
        distance = sum([compare(*pair, found) for pair in zip_longest(got, wanted)])
        # In a set, such as the places that a hint touches, each member counts by itself.
        return len({*got} ^ {*wanted}) if _is_set(got) and _is_set(wanted) else distance
    if type(got) is type(wanted) and is_dataclass(got) and not isinstance(got, Card | Place):
        names = [it.name for it in fields(got) if it.compare]
        return sum([compare(getattr(got, it), getattr(wanted, it), found) for it in names])
    found.append(Difference(got, wanted))
    return 2


def cards_in(value: Any) -> list[Card]:
    if isinstance(value, Card):
        return [value]
    if is_dataclass(value):
        value = [getattr(value, it.name) for it in fields(value)]
    parts = value if isinstance(value, list | tuple) else []
    return [card for part in parts for card in cards_in(part)]


def _is_set(values: Any) -> bool:
    return all(type(it) is int for it in values) and all(a < b for a, b in pairwise(values))
