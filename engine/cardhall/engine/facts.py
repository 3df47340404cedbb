"""A game's own dataclasses, read by their annotations, for the default text and table."""

import re
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from functools import cache, lru_cache
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from cardhall.engine.cards import Card, Place, Zone
from cardhall.engine.model import IS_BY_SEAT, IS_SEAT, View
from cardhall.engine.style import Style

# The fields of a view or a seat that are shown as cards or scores, and so not as facts.
SHOWN_OTHERWISE = ("hand", "seats", "hidden", "piles", "hand_size", "score")

_ZONE_TITLES = {Zone.SHOWN: "shown cards", Zone.DRAW_PILE: "draw pile"}


@dataclass(frozen=True, slots=True)
class Attribute:
    """One field of a dataclass, with its annotation taken apart."""

    name: str
    item: Any  # The type of its value, or of each of them.
    many: bool = False
    optional: bool = False
    is_seat: bool = False
    by_seat: bool = False


@cache
def attributes_of(kind: Any) -> tuple[Attribute, ...]:
    hints = get_type_hints(kind, include_extras=True)
    return tuple(_attribute(each.name, hints[each.name]) for each in fields(kind))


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
    return Attribute(name, hint, many, optional, IS_SEAT in marks, IS_BY_SEAT in marks)


@lru_cache(maxsize=4096)
def words_of(name: str) -> str:
    """ "trick won" for TrickWon, TRICK_WON or trick_won."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", " ", name).lower()


def title_of(place: Place) -> str:
    return place.name or _ZONE_TITLES.get(place.zone) or words_of(place.zone.name)


def facts_of(value: Any, style: Style) -> list[tuple[str, str]]:
    """The name and value, in words, of each field of a dataclass that holds something."""
    return _facts(value, attributes_of(value.__class__), style)


def table_facts(view: View, style: Style) -> list[tuple[str, str]]:
    return _facts(view, tuple(it for it in own_attributes(view) if not it.by_seat), style)


def seat_facts(view: View, seat: int, style: Style) -> list[tuple[str, str]]:
    known = view.seats[seat]
    facts = _facts(known, own_attributes(known), style)
    for each in own_attributes(view):
        values = getattr(view, each.name)
        if each.by_seat and values and values[seat] is not False:
            facts.append((words_of(each.name), _in_words(values[seat], each, style)))
    return facts


def own_attributes(value: Any) -> tuple[Attribute, ...]:
    return _own_attributes_of(value.__class__)


@cache
def _own_attributes_of(kind: Any) -> tuple[Attribute, ...]:
    return tuple(it for it in attributes_of(kind) if it.name not in SHOWN_OTHERWISE)


def _facts(value: object, attributes: tuple[Attribute, ...], style: Style) -> list[tuple[str, str]]:
    facts = []
    for each in attributes:
        held = getattr(value, each.name)
        if held is None or held is False or held in ("", ()):
            continue
        items = [_in_words(item, each, style) for item in (held if each.many else [held])]
        if each.by_seat:
            facts.append((words_of(each.name), style.by_seat(items)))
        else:
            are_cards = each.many and isinstance(held[0], Card)
            facts.append((words_of(each.name), (" " if are_cards else ", ").join(items)))
    return facts


def _in_words(item: Any, attribute: Attribute, style: Style) -> str:
    if attribute.is_seat:
        return style.seat(item)
    if isinstance(item, Card):
        return style.card(item)
    if isinstance(item, Place):
        return title_of(item)
    if isinstance(item, Enum):
        return words_of(item.name)
    if isinstance(item, bool):
        return "yes" if item else "no"
    if is_dataclass(item):
        return f"({', '.join(' '.join(fact) for fact in facts_of(item, style))})"
    return str(item)
