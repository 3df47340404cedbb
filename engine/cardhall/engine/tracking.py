"""Card counting: where each card can be, for somebody who has watched the table.

The deck's cards are numbered, copy by copy. Each place holds a *slot* for every card in it, and a
slot is the set of copies that the card can be, as a bitmask. A card that is in view has one.
"""

from collections.abc import Iterable
from random import Random

from cardhall.engine.cards import Place, Zone
from cardhall.engine.events import CardsMoved, Event
from cardhall.engine.places import DECK


class ImpossibleHistory(ValueError):
    """The events are not those of one seat since the deal."""

    def __init__(self, message: str = "the history must hold every event since the deal") -> None:
        super().__init__(message)


class CardTracker:
    def __init__(self, deck: list[int]) -> None:
        self._deck = deck
        self._copies_of: dict[int, int] = {}
        for copy, code in enumerate(deck):
            self._copies_of[code] = self._copies_of.get(code, 0) | 1 << copy
        self._places = {DECK: [(1 << len(deck)) - 1] * len(deck)}

    def count(self, place: Place) -> int:
        return len(self._places.get(place, []))

    def follow(self, event: Event) -> None:
        if not isinstance(event, CardsMoved):
            return
        if self.count(event.source) < event.count:
            raise ImpossibleHistory
        target = self._places.setdefault(event.target, [])
        if event.cards:
            for card in event.cards:
                target.append(self._reveal(event.source, card.code))
            return
        # A face-down pile's slots are all alike, and a reshuffle takes a face-up pile's lowest.
        source = self._places[event.source]
        target += source[: event.count]
        del source[: event.count]
        if event.target.zone is not Zone.HAND:
            target[:] = [_union(target)] * len(target)

    def rule_out(self, place: Place, codes: Iterable[int]) -> None:
        """None of the cards now in this place is one of these."""
        excluded = _union([self._copies_of.get(code, 0) for code in codes])
        slots = self._places.get(place, [])
        slots[:] = [slot & ~excluded for slot in slots]

    def dealer(self) -> "Dealer":
        return Dealer(self._deck, self._places)

    def _reveal(self, place: Place, code: int) -> int:
        """Take a card of this code out of a place, and return the copy that it is taken to be."""
        slots, copies = self._places[place], self._copies_of.get(code, 0)
        fitting = [index for index, slot in enumerate(slots) if slot & copies]
        if not fitting:
            raise ImpossibleHistory
        chosen = min(reversed(fitting), key=lambda index: slots[index].bit_count())
        taken = slots[chosen]
        if place.face_up:
            return slots.pop(chosen)
        if taken.bit_count() == 1:
            fitting = [chosen]

        # It may really have been another slot or another copy. Those that stay inherit what the
        # chosen ones could be, so the truth is never ruled out.
        possible = _union([slots[index] for index in fitting]) & copies
        for index in fitting:
            slots[index] |= taken
        del slots[chosen]
        copy = _lowest(taken & copies)
        for others in self._places.values():
            others[:] = [(slot | possible) & ~copy if slot & copy else slot for slot in others]
        return copy


class Dealer:
    """Fills every slot with a different copy that it allows."""

    def __init__(self, deck: list[int], places: dict[Place, list[int]]) -> None:
        self._deck = deck
        self._sizes = [(place, len(slots)) for place, slots in places.items()]
        alike: dict[int, list[int]] = {}
        for number, slot in enumerate([slot for slots in places.values() for slot in slots]):
            alike.setdefault(slot, []).append(number)
        # Narrowest first: when each set lies within or apart from the next, the deal is uniform.
        narrowest_first = sorted(alike, key=lambda slot: slot.bit_count())
        self._groups = [(_members(slot), alike[slot]) for slot in narrowest_first]
        self._allowed = {number: copies for copies, numbers in self._groups for number in numbers}

    def deal(self, random: Random) -> dict[Place, list[int]]:
        slot_of: dict[int, int] = {}
        for copies, numbers in self._groups:
            free = [copy for copy in copies if copy not in slot_of]
            for number in numbers:
                if free:
                    slot_of[free.pop(int(random.random() * len(free)))] = number
                elif not self._make_room(number, slot_of, set()):
                    raise ImpossibleHistory
        codes = [0] * len(self._deck)
        for copy, number in slot_of.items():
            codes[number] = self._deck[copy]
        dealt: dict[Place, list[int]] = {}
        for place, size in self._sizes:
            dealt[place], codes = codes[:size], codes[size:]
        return dealt

    def _make_room(self, number: int, slot_of: dict[int, int], tried: set[int]) -> bool:
        """Give a slot a copy by moving others along: an augmenting path."""
        for copy in sorted(self._allowed[number], key=lambda copy: copy in slot_of):
            if copy not in tried:
                tried.add(copy)
                if copy not in slot_of or self._make_room(slot_of[copy], slot_of, tried):
                    slot_of[copy] = number
                    return True
        return False


def _union(slots: list[int]) -> int:
    union = 0
    for slot in slots:
        union |= slot
    return union


def _lowest(slot: int) -> int:
    return slot & -slot


def _members(slot: int) -> list[int]:
    members = []
    while slot:
        members.append(_lowest(slot).bit_length() - 1)
        slot ^= _lowest(slot)
    return members
