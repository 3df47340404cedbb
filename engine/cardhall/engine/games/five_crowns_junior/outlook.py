"""How search judges a round before its end, and guesses at the other hands.

A round holds too much luck for a few hundred whole playouts to tell two discards apart.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Final, NamedTuple

from cardhall.engine.cards import Zone
from cardhall.engine.events import CardsMoved, Event, RoundStarted
from cardhall.engine.games.five_crowns_junior.cards import color_of, is_wild, number_of
from cardhall.engine.games.five_crowns_junior.rules import HAND_SIZE, FiveCrownsJunior
from cardhall.engine.places import DISCARD_PILE

_WILDS: Final = 0
_GROUPS: Final = range(1, 11)  # Five colours, then five numbers.

_ROUND_ENDS: Final = 0.15  # The chance, each turn, that somebody else goes out.
_LOOKS: Final = 1.6  # Plain cards that a turn gets to see: a draw, and often a discard.
_RESHUFFLED: Final = 0.2  # What is left of a group whose cards are all gone.
_TOOK_A_MISFIT: Final = 0.03  # A hand's weight, for each choice that it does not explain.
_LEFT_A_FIT: Final = 0.2


class _Choice(NamedTuple):
    seat: int
    code: int
    wanted: bool


class Outlook:
    def __init__(self, seat: int, history: Sequence[Event]) -> None:
        self._choices = [choice for choice in _choices(history) if choice.seat != seat]

    def plausibility(self, state: FiveCrownsJunior) -> float:
        """How well the other hands explain which cards their seats took, left and discarded."""
        weight = 1.0
        for seat, code, wanted in self._choices:
            if not state.shown[seat] and not is_wild(code, state.wild):
                held = _tally(tuple(state.hands[seat]), state.wild)
                fits = max(held[color_of(code)], held[5 + number_of(code)]) == max(held[1:])
                if fits != wanted:
                    weight *= _TOOK_A_MISFIT if wanted else _LEFT_A_FIT
        return weight

    def prospect(self, state: FiveCrownsJunior, seat: int) -> float:
        """Roughly the chance that the seat wins this round's treasure."""
        if state.shown[seat]:
            return len(state.shown[seat]) == HAND_SIZE
        deck = state.deck()
        whole = _tally(tuple(deck), state.wild)
        held = _tally(tuple(state.hands[seat]), state.wild)
        gone = _tally(tuple(state.discard_pile), state.wild)
        unseen = len(deck) - len(state.discard_pile) - HAND_SIZE
        wilds = whole[_WILDS] - held[_WILDS] - gone[_WILDS]
        ends = _ROUND_ENDS if state.went_out is None else 1
        chances = []
        for group in _GROUPS:
            left = whole[group] - held[group] - gone[group]
            chance = 1.0
            for found in range(HAND_SIZE - held[_WILDS] - held[group]):
                hit = (_LOOKS * max(_RESHUFFLED, left - found) + wilds) / unseen
                chance *= hit / (hit + ends)  # That the next card comes before the end does.
            chances.append(chance)
        *_, second, best = sorted(chances)
        return best + (1 - best) * second / 3


def _choices(history: Sequence[Event]) -> list[_Choice]:
    """Since the deal. A seat that draws has left the top discard."""
    choices: list[_Choice] = []
    on_offer = None
    for event in history:
        if isinstance(event, RoundStarted):
            choices, on_offer = [], None
        elif isinstance(event, CardsMoved):
            giver, taker = event.source.seat, event.target.seat
            if event.target == DISCARD_PILE:
                on_offer = event.cards[0].code
                if giver is not None:
                    choices.append(_Choice(giver, on_offer, wanted=False))
            elif event.target.zone is Zone.HAND and taker is not None and on_offer is not None:
                choices.append(_Choice(taker, on_offer, wanted=event.source == DISCARD_PILE))
    return choices


@lru_cache(maxsize=1024)
def _tally(codes: tuple[int, ...], wild: int) -> list[int]:
    counts = [0] * (1 + len(_GROUPS))
    for code in codes:
        if is_wild(code, wild):
            counts[_WILDS] += 1
        else:
            counts[color_of(code)] += 1
            counts[5 + number_of(code)] += 1
    return counts
