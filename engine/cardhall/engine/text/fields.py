"""The fields of a game's dataclasses in words, for the default sentences and table."""

from dataclasses import is_dataclass
from enum import Enum
from typing import Any

from cardhall.engine.cards import Card, Place, Zone
from cardhall.engine.model import View
from cardhall.engine.schema.attributes import Attribute, attributes_of, own_attributes, words_of
from cardhall.engine.style import Style

_ZONE_TITLES = {Zone.SHOWN: "shown cards", Zone.DRAW_PILE: "draw pile"}


def title_of(place: Place) -> str:
    return place.name or _ZONE_TITLES.get(place.zone) or words_of(place.zone.name)


def facts_of(value: Any, style: Style) -> list[tuple[str, str]]:
    """The name and value, in words, of each field of a dataclass that holds something."""
    return _facts(value, attributes_of(value.__class__), style)


def table_facts(view: View, style: Style, implied: bool = True) -> list[tuple[str, str]]:
    """Those that are `implied` are of no use beside the piles, the round and the scores."""
    return _facts(view, tuple(it for it in _stated(view, implied) if not it.by_seat), style)


def seat_facts(view: View, seat: int, style: Style, implied: bool = True) -> list[tuple[str, str]]:
    known = view.seats[seat]
    facts = _facts(known, _stated(known, implied), style)
    for each in _stated(view, implied):
        values = getattr(view, each.name)
        if each.by_seat and values and values[seat] is not False:
            facts.append((words_of(each.name), _in_words(values[seat], each, style)))
    return facts


def _stated(value: object, implied: bool) -> tuple[Attribute, ...]:
    return tuple(it for it in own_attributes(value) if implied or not it.is_implied)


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
