"""A game's view as plain values: a card or an enum by its name, a dataclass as a dict."""

from collections.abc import Callable
from dataclasses import is_dataclass
from enum import Enum
from functools import cache
from operator import attrgetter
from typing import Any

from cardhall.engine import Card, View
from cardhall.engine.schema.attributes import Attribute, attributes_of

_Convert = Callable[[Any], Any]


def view_as_dict(view: View) -> dict[str, Any]:
    return _as_dict(view)


def shape_of(kind: Any) -> Any:
    """What a type becomes: int, bool or str, a list of one shape, or a dict of shapes."""
    if issubclass(kind, Card | Enum):
        return str
    if not is_dataclass(kind):
        return kind
    if not _shown(kind):
        return bool  # Parquet has no empty struct.
    return {it.name: [shape_of(it.item)] if it.many else shape_of(it.item) for it in _shown(kind)}


def _as_dict(value: Any) -> dict[str, Any]:
    plain = {}
    for name, convert in _converters(value.__class__):
        inner = getattr(value, name)
        plain[name] = inner if convert is None or inner is None else convert(inner)
    return plain


@cache
def _converters(kind: Any) -> list[tuple[str, _Convert | None]]:
    return [(attribute.name, _converter(attribute)) for attribute in _shown(kind)]


def _converter(attribute: Attribute) -> _Convert | None:
    """None for a value that is plain already."""
    convert: _Convert
    if issubclass(attribute.item, Card):
        convert = attrgetter("name")
    elif issubclass(attribute.item, Enum):
        convert = {member: member.name.lower() for member in attribute.item}.__getitem__
    elif is_dataclass(attribute.item):
        convert = _as_dict if _shown(attribute.item) else lambda _: True
    else:
        return None
    return (lambda items: list(map(convert, items))) if attribute.many else convert


def _shown(kind: Any) -> list[Attribute]:
    """A seat's view never has anything in `hidden`."""
    return [
        it for it in attributes_of(kind) if not (issubclass(kind, View) and it.name == "hidden")
    ]
