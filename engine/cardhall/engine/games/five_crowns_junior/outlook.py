"""How search judges a round before its end, and guesses at the other hands.

A round holds too much luck for a few hundred whole playouts to tell two discards apart.
"""

from collections.abc import Sequence
from typing import Final

from mypy_extensions import i64

from cardhall.engine.cards import Zone
from cardhall.engine.events import CardsMoved, Event, RoundStarted
from cardhall.engine.games.five_crowns_junior.cards import (
    GROUPS,
    WILDS,
    color_of,
    count_in,
    is_wild,
    largest_count,
    number_group,
    tally_of,
)
from cardhall.engine.games.five_crowns_junior.rules import HAND_SIZE, FiveCrownsJunior

_ROUND_ENDS: Final = 0.15  # The chance, each turn, that somebody else goes out.
_LOOKS: Final = 1.6  # Plain cards that a turn gets to see: a draw, and often a discard.
_RESHUFFLED: Final = 0.2  # What is left of a group whose cards are all gone.
_TOOK_A_MISFIT: Final = 0.03  # A hand's weight, for each choice that it does not explain.
_LEFT_A_FIT: Final = 0.2


class _Choice:
    def __init__(self, seat: i64, code: i64, wanted: bool) -> None:
        self.seat = seat
        self.code = code
        self.wanted = wanted


class Outlook:
    """It serves one turn, so every state that it is given has the same deck and wild."""

    def __init__(self, seat: int, history: Sequence[Event]) -> None:
        by_seat: dict[int, list[_Choice]] = {}
        for choice in _choices(history):
            if choice.seat != seat:
                by_seat.setdefault(choice.seat, []).append(choice)
        self._choices = list(by_seat.items())
        self._deck: i64 = 0

    def plausibility(self, state: FiveCrownsJunior) -> float:
        """How well the other hands explain which cards their seats took, left and discarded."""
        weight, wild = 1.0, state.wild
        for seat, choices in self._choices:
            if not state.shown[seat]:
                held = tally_of(state.hands[seat], wild)
                largest = largest_count(held)
                for choice in choices:
                    code = choice.code
                    alike = max(count_in(color_of(code), held), count_in(number_group(code), held))
                    if not is_wild(code, wild) and (alike == largest) != choice.wanted:
                        weight *= _TOOK_A_MISFIT if choice.wanted else _LEFT_A_FIT
        return weight

    def prospect(self, state: FiveCrownsJunior, seat: int) -> float:
        """Roughly the chance that the seat wins this round's treasure."""
        if state.shown[seat]:
            return 1.0 if len(state.shown[seat]) == HAND_SIZE else 0.0
        deck, wild = state.deck(), state.wild
        self._deck = self._deck or tally_of(deck, wild)
        held = tally_of(state.hands[seat], wild)
        left = self._deck - held - tally_of(state.discard_pile, wild)
        unseen = len(deck) - len(state.discard_pile) - HAND_SIZE
        ends = _ROUND_ENDS if state.went_out is None else 1.0
        best = second = 0.0
        for group in range(i64(1), GROUPS + 1):
            chance = 1.0
            for found in range(HAND_SIZE - count_in(WILDS, held) - count_in(group, held)):
                plain = max(_RESHUFFLED, float(count_in(group, left) - found))
                hit = (_LOOKS * plain + float(count_in(WILDS, left))) / unseen
                chance *= hit / (hit + ends)  # That the next card comes before the end does.
            if chance > best:
                best, second = chance, best
            elif chance > second:
                second = chance
        return best + (1 - best) * second / 3


def _choices(history: Sequence[Event]) -> list[_Choice]:
    """Since the deal. A seat that draws has left the top discard."""
    choices: list[_Choice] = []
    on_offer: int | None = None
    for event in history:
        if isinstance(event, RoundStarted):
            choices, on_offer = [], None
        elif isinstance(event, CardsMoved):
            giver, taker = event.source.seat, event.target.seat
            if event.target.zone is Zone.DISCARD_PILE:
                on_offer = event.cards[0].code
                if giver is not None:
                    choices.append(_Choice(giver, on_offer, wanted=False))
            elif event.target.zone is Zone.HAND and taker is not None and on_offer is not None:
                choices.append(_Choice(taker, on_offer, event.source.zone is Zone.DISCARD_PILE))
    return choices
