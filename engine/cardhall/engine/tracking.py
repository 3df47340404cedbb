"""Card counting: where each card can be, for somebody who has watched the table.

The deck's cards are numbered, copy by copy. Each place holds a *slot* for every card in it, and a
slot is the set of copies that the card can be, as a bitmask. A card that is in view has one.
"""

from collections.abc import Iterable
from typing import Any, Final

from mypy_extensions import i64, mypyc_attr

from cardhall.engine.cards import Place, Zone
from cardhall.engine.chance.quick import QuickStream
from cardhall.engine.events import CardsMoved, Event
from cardhall.engine.places import DECK

_NO_SLOT: Final = -1


class ImpossibleHistory(ValueError):
    """The events are not those of one seat since the deal."""

    def __init__(self, message: str = "the history must hold every event since the deal") -> None:
        super().__init__(message)


@mypyc_attr(serializable=True)
class _Slot:
    """An object, since compiled code reads an attribute far quicker than a wide int in a list."""

    def __init__(self, copies: int) -> None:
        self.copies = copies


@mypyc_attr(serializable=True)
class CardTracker:
    """Follows the events that one seat saw, to learn which cards could lie in each place.

    >>> def restore(state, view, events, cards: CardTracker):
    ...     for event in events:
    ...         cards.follow(event)
    """

    def __init__(self, deck: list[int]) -> None:
        self._deck = deck
        self._copies_of: dict[int, int] = {}
        for copy, code in enumerate(deck):
            self._copies_of[code] = self._copies_of.get(code, 0) | 1 << copy
        every_copy = (1 << len(deck)) - 1
        self._places = {DECK: [_Slot(every_copy) for _ in deck]}

    def count(self, place: Place) -> int:
        return len(self._places.get(place, []))

    def follow(self, event: Event) -> None:
        if not isinstance(event, CardsMoved):
            return
        source = self._places.get(event.source, [])
        if len(source) < event.count:
            raise ImpossibleHistory
        target = self._places.setdefault(event.target, [])
        if event.cards:
            face_up = event.source.face_up
            for card in event.cards:
                target.append(self._reveal(source, face_up, card.code))
            return
        # A face-down pile's slots are all alike, and a reshuffle takes a face-up pile's lowest.
        target += source[: event.count]
        del source[: event.count]
        if event.target.zone is not Zone.HAND:
            mixed = _union(target)
            for slot in target:
                slot.copies = mixed

    def rule_out(self, place: Place, codes: Iterable[int]) -> None:
        """None of the cards now in this place is one of these."""
        excluded = 0
        for code in codes:
            excluded |= self._copies_of.get(code, 0)
        for slot in self._places.get(place, []):
            slot.copies &= ~excluded

    def dealer(self) -> "Dealer":
        return Dealer(self._deck, self._places)

    def _reveal(self, slots: list[_Slot], face_up: bool, code: int) -> _Slot:
        """Take a card of this code out of a place, as the copy that it is taken to be."""
        copies = self._copies_of.get(code, 0)
        chosen = slots.pop(_narrowest(slots, copies))
        if face_up:
            return chosen

        # It may really have been another slot or another copy. Those that stay inherit what the
        # chosen ones could be, so the truth is never ruled out.
        taken = chosen.copies
        possible = taken & copies
        if taken != _lowest(taken):
            for slot in slots:
                if slot.copies & copies:
                    possible |= slot.copies & copies
                    slot.copies |= taken
        copy = chosen.copies = _lowest(taken & copies)
        for others in self._places.values():
            for slot in others:
                if slot.copies & copy:
                    slot.copies = (slot.copies | possible) ^ copy
        return chosen


@mypyc_attr(serializable=True)
class Dealer:
    """Fills every slot with a different copy that it allows."""

    def __init__(self, deck: list[int], places: dict[Place, list[_Slot]]) -> None:
        self._deck = deck
        self._piles = {place: [0] * len(slots) for place, slots in places.items()}
        self._lists: list[list[Any]] = list(self._piles.values())
        alike: dict[int, list[int]] = {}
        for number, slot in enumerate([slot for slots in places.values() for slot in slots]):
            alike.setdefault(slot.copies, []).append(number)
        self._allowed: list[list[int]] = [[]] * len(deck)  # By slot.
        self._slot_of_known = [_NO_SLOT] * len(deck)  # By copy.
        self._groups: list[tuple[list[int], list[int]]] = []
        # Narrowest first: when each set lies within or apart from the next, the deal is uniform.
        for mask in sorted(alike, key=int.bit_count):
            copies, numbers = _members(mask), alike[mask]
            for number in numbers:
                self._allowed[number] = copies
            if len(copies) == len(numbers) == 1:
                self._slot_of_known[copies[0]] = numbers[0]
            else:
                self._groups.append((copies, numbers))

    def deal(self, random: QuickStream) -> list[int]:
        """The code in each slot."""
        # Any saves unpacking the numbers that are only moved.
        slot_of: list[Any] = self._slot_of_known.copy()
        for copies, numbers in self._groups:
            free: list[Any] = copies.copy()
            left = i64(len(free))
            slots: list[Any] = numbers
            for number in slots:
                while left:
                    drawn = random.word() * left >> 32
                    left -= 1
                    copy: i64 = free[drawn]
                    free[drawn] = free[left]
                    taken_by: i64 = slot_of[copy]
                    if taken_by == _NO_SLOT:
                        slot_of[copy] = number
                        break
                else:
                    if not self._make_room(number, slot_of, set()):
                        raise ImpossibleHistory
        deck: list[Any] = self._deck
        codes = deck.copy()
        for copy in range(i64(len(deck))):
            slot: i64 = slot_of[copy]
            codes[slot] = deck[copy]
        return codes

    def by_place(self, codes: list[int]) -> dict[Place, list[int]]:
        """A deal's cards. Hashing places is slow, so every call fills the same dict."""
        dealt: list[Any] = codes
        first: i64 = 0
        for pile in self._lists:
            for place in range(i64(len(pile))):
                pile[place] = dealt[first + place]
            first += len(pile)
        return self._piles

    def _make_room(self, number: int, slot_of: list[int], tried: set[int]) -> bool:
        """Give a slot a copy by moving others along: an augmenting path."""
        allowed = self._allowed[number]
        free = [copy for copy in allowed if slot_of[copy] == _NO_SLOT]
        for copy in free or allowed:
            if copy not in tried:
                tried.add(copy)
                if free or self._make_room(slot_of[copy], slot_of, tried):
                    slot_of[copy] = number
                    return True
        return False


def _narrowest(slots: list[_Slot], copies: int) -> int:
    """Of the slots that could hold one of these copies, the last of those that allow the fewest."""
    chosen, fewest = -1, 0
    counted, width = 0, 0  # Neighbours are mostly alike, and counting bits is slow.
    for index, slot in enumerate(slots):
        if slot.copies & copies:
            if slot.copies != counted:
                counted, width = slot.copies, slot.copies.bit_count()
            if chosen < 0 or width <= fewest:
                chosen, fewest = index, width
    if chosen < 0:
        raise ImpossibleHistory
    return chosen


def _union(slots: list[_Slot]) -> int:
    union = 0
    for slot in slots:
        union |= slot.copies
    return union


def _lowest(copies: int) -> int:
    return copies & -copies


def _members(copies: int) -> list[int]:
    members = []
    while copies:
        members.append(_lowest(copies).bit_length() - 1)
        copies &= copies - 1
    return members
