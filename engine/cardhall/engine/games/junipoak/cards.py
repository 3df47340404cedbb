"""Junipoak's cards and the sums that they make. A number card's code is its value."""

from dataclasses import dataclass
from typing import Final

from mypy_extensions import i64, mypyc_attr

from cardhall.engine import cards
from cardhall.engine.hands import NO_CARDS, add_in_order, bundled, card_set
from cardhall.engine.moves.notation import Notation, Takes


@mypyc_attr(native_class=False)
@dataclass(frozen=True, slots=True, repr=False)
class Card(cards.Card):
    value: int  # 0 on the Shamrock.
    shamrock: bool


SHAMROCK: Final = 11
HIGHEST: Final = 10
MOST_SUMS: Final = 50  # With one more card, they still fit the bits of an i64.
NO_SUMS: Final = 1  # No cards add up to 0.
_ALL_SUMS: Final = (2 << MOST_SUMS) - 1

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
    value = 0
    for code in hand:
        value += min(code, HIGHEST)
    return value


def can_make(target: int, hand: list[int]) -> bool:
    """Whether ways_to_make() would find any, at a fraction of its cost."""
    if target > MOST_SUMS:
        return bool(ways_to_make(target, hand))
    sums: i64 = NO_SUMS
    for code in hand:
        sums = sums_with(code, sums)
    return sums >> i64(target) & 1 != 0


def sums_with(code: i64, sums: i64) -> i64:
    """With one more card. Bit n is set if some of the cards add up to n."""
    before = sums & _ALL_SUMS
    if code != SHAMROCK:
        return before | before << code
    for value in range(1, i64(HIGHEST) + 1):
        sums |= before << value
    return sums


def ways_to_make(target: int, hand: list[int], most_cards: i64 = 99) -> list[int]:
    """A bundle for each multiset of a sorted hand that adds up to the target, in their order."""
    ways: list[int] = []
    _extend(NO_CARDS, target, most_cards, hand, 0, card_set(hand), ways)
    return ways


def _extend(
    chosen: int, missing: i64, room: i64, hand: list[int], first: i64, held: i64, ways: list[int]
) -> None:
    """Add the ways that begin with this bundle and go on from this place in the hand."""
    wild = held >> SHAMROCK != 0
    previous: i64 = 0
    for place in range(first, i64(len(hand))):
        code = i64(hand[place])
        if code > missing or code == SHAMROCK:
            break
        if code == previous or missing - code > (room - 1) * HIGHEST:
            continue
        previous = code
        if code == missing:
            add_in_order(bundled(chosen, code), ways)
        elif room == 2 and missing > 2 * code and not wild:
            if held >> missing - code & 1:
                add_in_order(bundled(bundled(chosen, code), missing - code), ways)
        elif wild or missing >= 2 * code:  # Any later card is at least as high.
            _extend(bundled(chosen, code), missing - code, room - 1, hand, place + 1, held, ways)
    if wild and missing <= HIGHEST:
        add_in_order(bundled(chosen, SHAMROCK), ways)
