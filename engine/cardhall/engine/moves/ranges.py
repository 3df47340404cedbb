"""A move with a range among the legal moves.

The rules list it once, and so does an update. In Python its other suggested sizes come after all
the rest, so whatever chooses by index can try a few sizes, and an update's indexes still hold.
"""

from collections.abc import Sequence
from typing import cast

from cardhall.engine.moves.families import MoveFamily
from cardhall.engine.moves.notation import Move


def with_sizes(listed: Sequence[Move]) -> Sequence[Move]:
    """The moves as the rules list them, and then each range's sizes above its lowest."""
    sizes: list[Move] = []
    for move in listed if isinstance(listed, tuple) else ():
        if move.range is not None:
            sizes += [move.with_number(it) for it in move.range.sizes if it != move.number]
    return (*listed, *sizes) if sizes else listed


def without_sizes(legal: Sequence[Move]) -> Sequence[Move]:
    """The moves as the rules list them."""
    if not isinstance(legal, tuple):
        return legal
    count = len(legal)
    while count and legal[count - 1].is_above_lowest:
        count -= 1
    return legal[:count]


def find(move: Move, legal: Sequence[Move]) -> int:
    """Its index, or -1. Every number in a range has the index of the lowest."""
    if not isinstance(legal, tuple):
        return cast(MoveFamily, legal).find(move)
    for index, listed in enumerate(legal):
        if listed == move if listed.range is None else _covers(listed, move):
            return index
    return -1


def why_not_in_range(move: Move, legal: Sequence[Move]) -> str:
    """Empty unless the move is illegal for its number alone."""
    for listed in legal if isinstance(legal, tuple) else ():
        if listed.range is not None and listed.with_number(move.number) == move:
            return f"{name_of(listed)} takes a number from {listed.range}, not {move.number}"
    return ""


def label_of(listed: Move) -> str:
    """As a list of legal moves shows it, such as "raise 4 to 200"."""
    return str(listed) if listed.range is None else _worded(listed, str(listed.range))


def name_of(listed: Move) -> str:
    return _worded(listed, "")


def _worded(move: Move, number: str) -> str:
    return move.label(" ".join([card.name for card in move.cards]), number)


def _covers(listed: Move, move: Move) -> bool:
    if listed.range is None or listed.kind != move.kind or move.number not in listed.range:
        return False
    return move.has_number and listed.with_number(move.number) == move
