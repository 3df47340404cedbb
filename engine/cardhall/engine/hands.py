"""Small operations on cards by code, written as the plain loops that compile well."""

from typing import Any, Final

from mypy_extensions import i64

# Cards and places are made once, so what is known of one can be kept in a slot chosen by its
# address. Compiled, that is several times as quick as reading an attribute of an interpreted class.

SLOTS: Final = 4096
_CARDS: Final[list[object]] = [None] * SLOTS
_CODES: Final = [0] * SLOTS


def slot_of(constant: object) -> i64:
    return i64(id(constant)) >> 4 & SLOTS - 1


def code_of(card: Any) -> i64:
    slot = slot_of(card)
    if _CARDS[slot] is not card:
        _CARDS[slot], _CODES[slot] = card, card.code
    return _CODES[slot]


def place_for(code: int, hand: list[int]) -> i64:
    """Where a card goes in a sorted hand."""
    place: i64 = 0
    for held in hand:
        place += i64(held < code)
    return place


# Compiled, shifting a few cards is quicker than list.insert() or list.pop(), and Any saves
# unpacking each one.


def add_card(code: Any, hand: list[int]) -> None:
    """Keeps the hand sorted."""
    cards: list[Any] = hand
    added: i64 = code
    place = i64(len(cards))
    cards.append(code)
    while place:
        before = cards[place - 1]
        held: i64 = before
        if held <= added:
            break
        cards[place] = before
        place -= 1
    cards[place] = code


def remove_card(code: i64, hand: list[int]) -> Any:
    """From a sorted hand that holds it. It gives the card back."""
    cards: list[Any] = hand
    carried = cards.pop()
    place = i64(len(cards))
    while True:
        held: i64 = carried
        if held == code:
            return carried
        place -= 1
        if place < 0:
            raise ValueError("the hand has no such card")
        carried, cards[place] = cards[place], carried


def deal_from(pile: list[int], count: int) -> list[int]:
    """Take cards off the top of a pile, and give them in the order that they came."""
    rest = len(pile) - count
    dealt = pile[rest:]
    del pile[rest:]
    dealt.reverse()
    return dealt


def different(hand: list[int]) -> list[int]:
    """One copy of each card of a sorted hand."""
    cards: list[int] = []
    previous = -1
    for code in hand:
        if code != previous:
            cards.append(code)
        previous = code
    return cards


def add_by_size(group: list[int], groups: list[list[int]]) -> None:
    """Put a group of cards after all that are no larger."""
    place = len(groups)
    while place and len(groups[place - 1]) > len(group):
        place -= 1
    groups.insert(place, group)


# A card set has a bit for each code below 63, however many copies of the card there are. With
# these in place of lists, Joker Poker makes 1.13 times the moves a second.


def card_set(codes: list[int]) -> i64:
    cards: i64 = 0
    for code in codes:
        cards |= 1 << i64(code)
    return cards


def has_one_card(cards: i64) -> bool:
    return cards & cards - 1 == 0


def codes_in(cards: i64) -> list[int]:
    """Lowest first."""
    codes: list[int] = []
    while cards:
        codes.append(lowest_in(cards))
        cards &= cards - 1
    return codes


def lowest_in(cards: i64) -> int:
    return int(cards & -cards).bit_length() - 1


# A bundle is a list of cards as one integer, a byte for each. Bundles compare by how many cards
# they have, and then card by card. With these, Junipoak makes 1.28 times the moves a second.

NO_CARDS: Final = 0


def bundled(bundle: int, code: int) -> int:
    """The bundle with one more card."""
    return bundle * 256 + code + 1


def bundle_of(codes: list[int]) -> int:
    bundle = NO_CARDS
    for code in codes:
        bundle = bundled(bundle, code)
    return bundle


def add_in_order(bundle: int, bundles: list[int]) -> None:
    if bundles and bundles[-1] > bundle:
        bundles.insert(place_for(bundle, bundles), bundle)
    else:
        bundles.append(bundle)


def unbundled(bundle: int) -> list[int]:
    return [byte - 1 for byte in bundle.to_bytes((bundle.bit_length() + 7) // 8)]
