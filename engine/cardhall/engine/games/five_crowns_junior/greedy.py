"""Rules of thumb for the treasure-chip game.

Greedy grows its largest group, with a second in reserve. It keeps every wild and goes out at once.
"""

from math import inf

from mypy_extensions import i64

from cardhall.engine.games.five_crowns_junior.cards import (
    GROUPS,
    WILDS,
    count_in,
    tally_of,
    tally_of_card,
)
from cardhall.engine.games.five_crowns_junior.model import Options, View
from cardhall.engine.games.five_crowns_junior.rules import FiveCrownsJunior
from cardhall.engine.moves.notation import Move


def worth(move: Move, view: View, options: Options) -> float:
    wild = int(view.wild)
    hand = tally_of([card.code for card in view.hand], wild)
    return _worth(move, hand, [card.code for card in view.discard_pile[-1:]], wild)


def worths_in(state: FiveCrownsJunior) -> list[float]:
    hand = tally_of(state.hands[state.turn], state.wild)
    return [_worth(move, hand, state.discard_pile, state.wild) for move in state.legal_moves()]


def standings(view: View) -> list[float]:
    return [_standing(seat.treasure_chips, seat.robby_chips) for seat in view.seats]


def standings_in(state: FiveCrownsJunior) -> list[float]:
    robby = state.robby_chips
    return [_standing(chips, robby[seat]) for seat, chips in enumerate(state.treasure_chips)]


def _standing(treasure_chips: int, robby_chips: int) -> float:
    return treasure_chips - robby_chips / 10


def _worth(move: Move, hand: i64, discards: list[int], wild: int) -> float:
    if move.kind == "discard":
        return _promise(hand - tally_of_card(move.codes[0], wild))
    if move.kind == "take":
        return _promise(hand + tally_of_card(discards[-1], wild))
    if move.kind == "draw":
        return _promise(hand) + 0.5  # So it takes only a card that grows the largest group.
    return inf


def _promise(hand: i64) -> float:
    largest: i64 = 0
    second: i64 = 0
    for group in range(i64(1), GROUPS + 1):
        size = count_in(group, hand)
        if size > largest:
            largest, second = size, largest
        elif size > second:
            second = size
    return 1.5 * int(count_in(WILDS, hand)) + int(largest) + int(second) / 10
