"""An Encoding for any TableView, derived from its annotations."""

from collections.abc import Sequence
from enum import Enum
from typing import Any

from cardhall.engine.cards import Card, Place
from cardhall.engine.errors import BadGame
from cardhall.engine.features import CardCounts, Features
from cardhall.engine.model import TableView
from cardhall.engine.moves import Notation
from cardhall.engine.parts import Encoding
from cardhall.engine.schema.attributes import Attribute, own_attributes


def view_encoding(
    notation: Notation, piles: Sequence[Place] = (), *, scale: float, most_copies: int = 1
) -> Encoding:
    """Encodes these piles, the scores, and the view's own numbers, flags, enums and cards.

    Numbers are divided by `scale`, which should be about the largest of them.

    >>> from cardhall.engine.places import face_up
    >>> notation = Notation([Card(0, "low", "red"), Card(1, "high", "red")], {})
    >>> encoding = view_encoding(notation, [face_up("trick")], scale=26)
    """
    counts = CardCounts(notation, most_copies)

    def write(value: Any, attribute: Attribute, out: Features) -> None:
        if issubclass(attribute.item, Card):
            out.cards(counts, value if attribute.many else () if value is None else (value,))
        elif issubclass(attribute.item, Enum) and attribute.many == attribute.by_seat:
            members = list(attribute.item)
            out.one_hot(None if value is None else members.index(value), len(members))
        elif issubclass(attribute.item, int) and attribute.many == attribute.by_seat:
            out.number((value or 0) / (1 if attribute.item is bool else scale))
        else:
            raise BadGame(f"view_encoding() cannot encode {attribute.name}; write an Encoding")

    def write_piles(view: TableView, seat: int | None, out: Features) -> None:
        seen = {pile.place: pile.cards for pile in view.piles}
        kinds = [(it.zone, it.name) for it in piles if (it.seat is None) == (seat is None)]
        for zone, name in dict.fromkeys(kinds):
            out.cards(counts, seen.get(Place(zone, seat, name), ()))

    def table(view: TableView, out: Features) -> None:
        write_piles(view, None, out)
        for each in own_attributes(view):
            if not each.by_seat and not each.is_seat:
                write(getattr(view, each.name), each, out)

    def seat(view: TableView, number: int, out: Features) -> None:
        write_piles(view, number, out)
        out.number(view.seats[number].hand_size / counts.size / most_copies)
        out.number(view.seats[number].score / scale)
        for each in own_attributes(view):
            value = getattr(view, each.name)
            if each.by_seat:
                write(value[number] if value else None, each, out)
            elif each.is_seat:
                out.flag(number in value if each.many else number == value)

    return Encoding(counts, table, seat)
