"""Small operations on cards by code, written as the plain loops that compile well."""


def place_for(code: int, hand: list[int]) -> int:
    """Where a card goes in a sorted hand."""
    place = 0
    while place < len(hand) and hand[place] < code:
        place += 1
    return place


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


# A selection is some of the places in a hand, a bit for each, so that a search builds no lists.


def select(place: int, selection: int = 0) -> int:
    return selection | 1 << place


def selected(selection: int, hand: list[int]) -> list[int]:
    cards: list[int] = []
    for code in hand:
        if selection & 1:
            cards.append(code)
        selection >>= 1
    return cards
