"""Rules of thumb for Junipoak.

The holder usually scores worst, so greedy spares its pile: it plays the fewest cards, keeping a
varied hand that can make the next target too. It never misses a call or a bust.
"""

from math import inf
from typing import Final

from mypy_extensions import i64

from cardhall.engine.games.junipoak.cards import (
    HIGHEST,
    MOST_SUMS,
    NO_SUMS,
    can_make,
    sums_with,
    ways_to_make,
)
from cardhall.engine.games.junipoak.model import Options, View
from cardhall.engine.games.junipoak.rules import DRAW, PASS, PLAY, Junipoak
from cardhall.engine.moves.notation import Move

_ALWAYS_BETTER_THAN_MORE: Final = 4  # Cards. A larger play can lose more in variety than it saves.


def worth(move: Move, view: View, options: Options) -> float:
    return _worth(move, [card.code for card in view.hand], view.count)


def worths_in(state: Junipoak) -> list[float]:
    return [_worth(move, state.hands[state.turn], state.count) for move in state.legal_moves()]


def plain_move_in(state: Junipoak) -> Move | None:
    return _best_move(state, first_of_a_tie=False)


def first_best_in(state: Junipoak) -> Move | None:
    return _best_move(state, first_of_a_tie=True)


def _best_move(state: Junipoak, first_of_a_tie: bool) -> Move | None:
    """Fewer cards are better, so a long hand's many larger sums need not be listed."""
    if state.dealer_chooses or state.may_call or state.bustable or state.has_drawn:
        return None
    hand, target = state.hands[state.turn], state.count + 1
    if not can_make(target, hand):
        return DRAW if state.may_draw() else PASS
    for size in range((i64(target) + HIGHEST - 1) // HIGHEST, _ALWAYS_BETTER_THAN_MORE + 1):
        ways = ways_to_make(target, hand, size)
        if len(ways) == 1:
            return PLAY.of_bundle(ways[0])
        if ways:
            best: Move | None = None
            highest = -1.0
            for way in ways:
                move = PLAY.of_bundle(way)
                value = _worth_of_playing(move.codes, hand, state.count)
                if value > highest:
                    best, highest = move, value
                elif value == highest and not first_of_a_tie:
                    best = None
            return best
    return None


def standings(view: View) -> list[float]:
    return [float(-seat.total) for seat in view.seats]


def standings_in(state: Junipoak) -> list[float]:
    return [float(-total) for total in state.totals]


def _worth(move: Move, hand: list[int], count: int) -> float:
    if move.kind in ("call", "bust"):
        return inf
    if move.kind == "start":
        return float(move.number == HIGHEST - 1)  # A target of 10 suits the commonest card.
    return _worth_of_playing(move.codes, hand, count)


def _worth_of_playing(codes: list[int], hand: list[int], count: i64) -> float:
    """Both lists are sorted."""
    played: i64 = 0
    sums: i64 = NO_SUMS
    values: i64 = 0
    previous: i64 = 0
    for code in hand:
        if played < len(codes) and codes[played] == code:
            played += 1
        else:
            sums = sums_with(code, sums)
            values += i64(code != previous)
            previous = code
    plays_on = 0.5 if count + 2 <= MOST_SUMS and sums >> count + 2 & 1 else 0.0
    return float(len(hand) - played) + plays_on + float(values) / 10.0
