"""The cards of the treasure-chip game, and the matches that they make."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Final

from mypy_extensions import i64, mypyc_attr

from cardhall.engine import cards
from cardhall.engine.moves import Notation, Takes


class Color(IntEnum):
    """One more than the colour's index in the rules, as protobuf keeps 0 for "unset"."""

    ORANGE = 1
    GREEN = 2
    PURPLE = 3
    PINK = 4
    BLUE = 5


@mypyc_attr(native_class=False)
@dataclass(frozen=True, slots=True, repr=False)
class Card(cards.Card):
    color: Color
    number: int
    starred: bool


COLORS: Final = {color.value: color for color in Color}  # Far quicker than calling Color.
SMALLEST_MATCH: Final = 3


def code_of(color: int, number: int, starred: bool) -> int:
    return (color - 1) * 10 + (number - 1) * 2 + starred


def color_of(code: int) -> int:
    return code // 10 + 1


def number_of(code: int) -> int:
    return code % 10 // 2 + 1


def is_wild(code: int, wild: int) -> bool:
    return code % 2 == 1 and color_of(code) == wild


def _card(color: Color, number: int, starred: bool) -> Card:
    ink = color.name.lower()
    name = f"{ink}{number}{'*' * starred}"
    return Card(code_of(color, number, starred), name, ink, color, number, starred)


NOTATION: Final = Notation(
    [_card(color, n, starred) for color in Color for n in range(1, 6) for starred in (False, True)],
    {"draw": Takes.NOTHING, "take": Takes.NOTHING, "discard": Takes.CARD, "go_out": Takes.CARD},
)


@cache
def deck_with(stars_per_color: int) -> list[int]:
    deck = []
    for color in Color:
        for number in range(1, 6):
            starred = (number - color) % 5 < stars_per_color
            deck += [code_of(color, number, False), code_of(color, number, starred)]
    return deck


def largest_group(hand: list[int], wild: int) -> list[int]:
    """The most cards that share a colour or a number, wilds included.

    Between equals a colour comes before a number, and then the lowest.
    """
    colors, numbers, _ = _tally(hand, wild)
    color, number = _commonest(colors), _commonest(numbers)
    if _count(color, colors) >= _count(number, numbers):
        return [code for code in hand if color_of(code) == color or is_wild(code, wild)]
    return [code for code in hand if number_of(code) == number or is_wild(code, wild)]


def largest_group_size(hand: list[int], wild: int) -> int:
    colors, numbers, wilds = _tally(hand, wild)
    return wilds + max(_count(_commonest(colors), colors), _count(_commonest(numbers), numbers))


def largest_match(hand: list[int], wild: int) -> list[int]:
    group = largest_group(hand, wild)
    return group if len(group) >= SMALLEST_MATCH else []


def without(code: int, hand: list[int]) -> list[int]:
    rest = hand.copy()
    rest.remove(code)
    return rest


# A tally counts the cards of each colour, or of each number, in four bits of one integer.


def _tally(hand: list[int], wild: int) -> tuple[i64, i64, int]:
    """The tallies of colours and of numbers, and the count of the wilds that they leave out."""
    colors: i64 = 0
    numbers: i64 = 0
    wilds = 0
    for code in hand:
        if is_wild(code, wild):
            wilds += 1
        else:
            colors += 1 << 4 * i64(color_of(code))
            numbers += 1 << 4 * i64(number_of(code))
    return colors, numbers, wilds


def _count(value: i64, tally: i64) -> i64:
    return tally >> 4 * value & 15


def _commonest(tally: i64) -> i64:
    """Of the values 1 to 5, the lowest of those counted most."""
    best: i64 = 1
    for value in range(i64(2), 6):
        if _count(value, tally) > _count(best, tally):
            best = value
    return best
