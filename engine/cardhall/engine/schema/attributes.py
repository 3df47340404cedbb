"""A game's own dataclasses, read by their annotations."""

import re
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from cardhall.engine.events import WORDING
from cardhall.engine.model import IS_BY_SEAT, IS_IMPLIED, IS_SEAT

# The fields of a view or a seat that are shown as cards or scores, and so not as facts.
SHOWN_OTHERWISE = ("hand", "seats", "hidden", "piles", "hand_size", "score")


@dataclass(frozen=True, slots=True)
class Attribute:
    """One field of a dataclass, with its annotation taken apart."""

    name: str
    item: Any  # The type of its value, or of each of them.
    many: bool = False
    optional: bool = False
    is_seat: bool = False
    by_seat: bool = False
    choices: tuple[str, ...] = ()  # The texts of a Literal.
    is_implied: bool = False


@cache
def attributes_of(kind: Any) -> tuple[Attribute, ...]:
    hints = get_type_hints(kind, include_extras=True)
    names = [each.name for each in fields(kind) if each.metadata != WORDING]
    return tuple(_attribute(name, hints[name]) for name in names)


def _attribute(name: str, hint: Any) -> Attribute:
    marks: list[object] = []
    many = optional = False
    while parts := get_args(hint):
        origin = get_origin(hint)
        if origin is Annotated:
            hint, marks = parts[0], [*marks, *parts[1:]]
        elif many or optional:
            break
        elif origin is tuple and parts[1:] == (...,):
            hint, many = parts[0], True
        elif origin in (Union, UnionType) and len(parts) == 2 and NoneType in parts:
            hint, optional = parts[parts[0] is NoneType], True
        else:
            break
    choices = parts if get_origin(hint) is Literal and all(type(it) is str for it in parts) else ()
    item = str if choices else hint
    is_seat, by_seat = IS_SEAT in marks, IS_BY_SEAT in marks
    return Attribute(name, item, many, optional, is_seat, by_seat, choices, IS_IMPLIED in marks)


@lru_cache(maxsize=4096)
def words_of(name: str) -> str:
    """ "trick won" for TrickWon, TRICK_WON or trick_won."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", " ", name).lower()


def own_attributes(value: Any) -> tuple[Attribute, ...]:
    return _own_attributes_of(value.__class__)


@cache
def _own_attributes_of(kind: Any) -> tuple[Attribute, ...]:
    return tuple(it for it in attributes_of(kind) if it.name not in SHOWN_OTHERWISE)
