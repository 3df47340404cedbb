"""Junipoak's cards and the sums that they make. A number card's code is its value."""

from dataclasses import dataclass
from typing import Final

from mypy_extensions import mypyc_attr

from cardhall.engine import cards
from cardhall.engine.hands import add_by_size, select, selected
from cardhall.engine.moves import Notation, Takes


@mypyc_attr(native_class=False)
@dataclass(frozen=True, slots=True, repr=False)
class Card(cards.Card):
    value: int  # 0 on the Shamrock.
    shamrock: bool


SHAMROCK: Final = 11
HIGHEST: Final = 10

_COPIES: Final = {1: 5, 2: 5, 3: 5, 4: 5, 5: 5, 6: 5, 7: 5, 8: 5, 9: 4, 10: 16}
_INKS: Final = ("cyan", "yellow", "magenta", "blue", "red")

NUMBER_CARDS: Final = [value for value, copies in _COPIES.items() for _ in range(copies)]

NOTATION: Final = Notation(
    [
        *(Card(value, str(value), _INKS[(value - 1) % 5], value, False) for value in _COPIES),
        Card(SHAMROCK, "S", "green", 0, True),
    ],
    {
        "play": Takes.CARDS,
        "draw": Takes.NOTHING,
        "pass": Takes.NOTHING,
        "call": Takes.NOTHING,
        "bust": Takes.NOTHING,
        "start": Takes.NUMBER,
    },
)


def hand_value(hand: list[int]) -> int:
    """The face value, with the Shamrock as 10."""
    return sum(min(code, HIGHEST) for code in hand)


def can_make(target: int, hand: list[int]) -> bool:
    """Whether ways_to_make() would find any, at a fraction of its cost."""
    up_to_target = (2 << target) - 1
    sums = 1  # Bit n is set if some of the cards add up to n.
    for code in hand:
        before = sums
        for value in range(1 if code == SHAMROCK else code, min(code, HIGHEST) + 1):
            sums |= before << value & up_to_target
    return sums >> target != 0


def ways_to_make(target: int, hand: list[int]) -> list[list[int]]:
    """Each multiset of a sorted hand that adds up to the target: fewest cards, then lowest."""
    ways: list[list[int]] = []
    _extend(0, target, hand, 0, ways)
    return ways


def _extend(chosen: int, missing: int, hand: list[int], first: int, ways: list[list[int]]) -> None:
    """Add the ways that begin with this selection of the hand."""
    previous = 0
    for place in range(first, len(hand)):
        code = hand[place]
        if code > missing or code == SHAMROCK:
            break
        if code == previous:
            continue
        previous = code
        if code == missing:
            add_by_size(selected(select(place, chosen), hand), ways)
        else:
            _extend(select(place, chosen), missing - code, hand, place + 1, ways)
    if missing <= HIGHEST and hand and hand[-1] == SHAMROCK:
        add_by_size(selected(select(len(hand) - 1, chosen), hand), ways)
