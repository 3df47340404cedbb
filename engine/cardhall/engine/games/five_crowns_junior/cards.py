"""The cards of the treasure-chip game, and the matches that they make."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Final

from mypy_extensions import i64, mypyc_attr

from cardhall.engine import cards
from cardhall.engine.moves.notation import Notation, Takes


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


def color_of(code: i64) -> i64:
    return code // 10 + 1


def number_of(code: i64) -> i64:
    return code % 10 // 2 + 1


def is_wild(code: i64, wild: i64) -> bool:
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
    group = _largest_in(tally_of(hand, wild))
    return [
        code
        for code in hand
        if is_wild(code, wild) or group == color_of(code) or group == number_group(code)
    ]


def largest_group_size(hand: list[int], wild: int) -> int:
    tally = tally_of(hand, wild)
    return count_in(WILDS, tally) + largest_count(tally)


def largest_match(hand: list[int], wild: int) -> list[int]:
    group = largest_group(hand, wild)
    return group if len(group) >= SMALLEST_MATCH else []


def without(code: int, hand: list[int]) -> list[int]:
    rest = hand.copy()
    rest.remove(code)
    return rest


# A tally counts cards in four bits a group: the wilds, and then the other cards twice over, by
# colour in groups 1 to 5 and by number in groups 6 to 10. Tallies can be added and subtracted.

WILDS: Final = 0
GROUPS: Final = 10


def number_group(code: i64) -> i64:
    return 5 + number_of(code)


def tally_of_card(code: i64, wild: i64) -> i64:
    if is_wild(code, wild):
        return 1
    return (1 << 4 * color_of(code)) + (1 << 4 * number_group(code))


def tally_of(codes: list[int], wild: i64) -> i64:
    tally: i64 = 0
    for code in codes:
        tally += tally_of_card(code, wild)
    return tally


def count_in(group: i64, tally: i64) -> i64:
    return tally >> 4 * group & 15


def largest_count(tally: i64) -> i64:
    """Leaving out the wilds."""
    return count_in(_largest_in(tally), tally)


def _largest_in(tally: i64) -> i64:
    """The first of the groups that have the most cards."""
    best: i64 = 1
    most: i64 = 0
    for group in range(i64(1), GROUPS + 1):
        count = tally >> 4 * group & 15
        if count > most:
            best, most = group, count
    return best
