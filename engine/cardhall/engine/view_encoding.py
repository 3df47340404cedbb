"""An Encoding for any TableView, derived from its annotations."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, is_dataclass, replace
from enum import Enum
from functools import cache
from typing import Any, cast

from cardhall.engine.cards import Card, Place
from cardhall.engine.errors import BadGame
from cardhall.engine.features import CardCounts, Features
from cardhall.engine.model import TableView
from cardhall.engine.moves.notation import Notation
from cardhall.engine.parts import Encoding
from cardhall.engine.schema.attributes import SHOWN_OTHERWISE, Attribute, attributes_of


def view_encoding(
    notation: Notation,
    piles: Sequence[Place] = (),
    *,
    scale: float,
    most_copies: int = 1,
    numbers: Sequence[int] = (),
) -> Encoding:
    """Encodes these piles, the scores, and the view's own fields, with any dataclasses in them.

    Numbers are divided by `scale`, which should be about the largest of them. A text must be a
    `Literal`. `numbers` are those that a move of Takes.NUMBER can have.

    >>> from cardhall.engine.places import face_up
    >>> notation = Notation([Card(0, "low", "red"), Card(1, "high", "red")], {})
    >>> encoding = view_encoding(notation, [face_up("trick")], scale=26)
    """
    counts = CardCounts(notation, most_copies)

    def write(view: TableView, part: _Part, seat: int | None, out: Features) -> None:
        value, field = part.value_in(view, seat), part.field
        values = () if value is None else value if field.many else (value,)
        if field.is_seat and not part.is_by_seat:
            out.flag(seat in values)
        elif issubclass(field.item, Card):
            out.cards(counts, values)
        elif part.members:
            if strange := [it for it in values if it not in part.members]:
                raise BadGame(f"{field.name} is one of {part.members}, not {strange[0]!r}")
            for member in part.members:
                out.flag(member in values)
        elif is_dataclass(field.item):
            out.flag(values)
        else:
            out.number((value or 0) / (1 if field.item is bool else scale))

    def write_all(view: TableView, seat: int | None, out: Features) -> None:
        for part in _parts_of(cast(Any, view).__class__):
            if (part.is_by_seat or part.field.is_seat) == (seat is not None):
                write(view, part, seat, out)

    def write_piles(view: TableView, seat: int | None, out: Features) -> None:
        seen = {
            (it.place.zone, it.place.seat, it.place.name): it.cards for it in view.piles if it.cards
        }
        kinds = [(it.zone, it.name) for it in piles if (it.seat is None) == (seat is None)]
        for zone, name in dict.fromkeys(kinds):
            out.cards(counts, seen.get((zone, seat, name), ()))

    def table(view: TableView, out: Features) -> None:
        write_piles(view, None, out)
        write_all(view, None, out)

    def seat(view: TableView, number: int, out: Features) -> None:
        write_piles(view, number, out)
        out.number(view.seats[number].hand_size / counts.size / most_copies)
        out.number(view.seats[number].score / scale)
        write_all(view, number, out)

    return Encoding(counts, table, seat, numbers)


@dataclass(frozen=True)
class _Part:
    """A field of a view, or of a dataclass within it. That of a dataclass says if it is there."""

    path: tuple[Attribute, ...]
    field: Attribute  # The last of the path, as it is for one seat.
    is_by_seat: bool
    members: tuple[object, ...]  # Of an enum or a Literal.

    def value_in(self, value: Any, seat: int | None) -> Any:
        for step in self.path:
            value = None if value is None else getattr(value, step.name)
            if step.by_seat:
                value = value[seat] if value else None
        return value


@cache
def _parts_of(view_type: Any) -> list[_Part]:
    return list(_parts([it for it in attributes_of(view_type) if it.name not in SHOWN_OTHERWISE]))


def _parts(fields: Iterable[Attribute], within: tuple[Attribute, ...] = ()) -> Iterator[_Part]:
    for each in fields:
        path, field = (*within, each), replace(each, many=each.many and not each.by_seat)
        members = tuple(each.item) if issubclass(each.item, Enum) else each.choices
        by_seat = sum(step.by_seat for step in path)
        is_card, is_number = issubclass(each.item, Card), issubclass(each.item, int)
        is_nested = is_dataclass(each.item) and not is_card
        is_a_set = members or is_card or (each.is_seat and not by_seat)
        is_single = not field.many and (is_nested or is_number)
        if not (is_a_set or is_single) or by_seat > 1 or each in within:
            name = ".".join(step.name for step in path)
            advice = "make it a Literal, or " if each.item is str and not members else ""
            raise BadGame(f"view_encoding() cannot encode {name}; {advice}write an Encoding")
        if each.optional or not is_nested:
            yield _Part(path, field, bool(by_seat), members)
        if is_nested:
            yield from _parts(attributes_of(each.item), path)
