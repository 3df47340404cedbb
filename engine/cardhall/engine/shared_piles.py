"""The common layout of one face-down draw pile and one face-up discard pile."""

from collections.abc import Mapping
from typing import Self

from mypy_extensions import mypyc_attr

from cardhall.engine.cards import Place
from cardhall.engine.chance.secret import Chance
from cardhall.engine.events import CardsMoved, Event
from cardhall.engine.moves.notation import Notation
from cardhall.engine.places import DECK, DISCARD_PILE, DRAW_PILE
from cardhall.engine.states.state import State


def is_reshuffle(event: Event) -> bool:
    return isinstance(event, CardsMoved) and event.source.face_up and event.target == DRAW_PILE


@mypyc_attr(allow_interpreted_subclasses=True)
class SharedPilesState(State):
    """A State with a draw pile and a discard pile, as lists of codes with the top card last.

    >>> from cardhall.engine import new_game
    >>> state = new_game("joker-poker", 2)
    >>> len(state.draw_pile), len(state.discard_pile)
    (40, 0)
    """

    def __init__(self, notation: Notation, seat_count: int, chance: Chance) -> None:
        super().__init__(notation, seat_count, chance)
        self.draw_pile: list[int] = []
        self.discard_pile: list[int] = []

    def _deal(self, label: str, hand_size: int, turn_up: bool) -> None:
        cards = self._chance.shuffled(self.deck(), label)
        self.hands = [[] for _ in range(self.seat_count)]
        for seat in range(self.seat_count):
            self._take(seat, hand_size, cards, DECK)
        self.discard_pile = [cards.pop()] if turn_up else []
        self._report(DECK, DISCARD_PILE, self.discard_pile)
        self.draw_pile = cards
        self._report(DECK, DRAW_PILE, cards)

    def _reshuffle_discards(self, label: str) -> None:
        """Make a new draw pile of the discards but the top one."""
        self.draw_pile = self._chance.shuffled(self.discard_pile[:-1], label)
        self.discard_pile = self.discard_pile[-1:]
        self._report(DISCARD_PILE, DRAW_PILE, self.draw_pile)

    def _shuffle_unseen(self) -> None:
        self._report(DRAW_PILE, DECK, self.draw_pile)
        self.draw_pile = self._chance.shuffled(self.draw_pile, "reseed")
        self._report(DECK, DRAW_PILE, self.draw_pile)

    def _table(self) -> list[tuple[Place, list[int]]]:
        return [(DRAW_PILE, self.draw_pile), (DISCARD_PILE, self.discard_pile)]

    def _lay_table(self, cards: Mapping[Place, list[int]]) -> None:
        self.draw_pile = list(cards.get(DRAW_PILE, []))
        self.discard_pile = list(cards.get(DISCARD_PILE, []))

    def clone(self) -> Self:
        twin = super().clone()
        twin.draw_pile = self.draw_pile.copy()
        twin.discard_pile = self.discard_pile.copy()
        return twin
