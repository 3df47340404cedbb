"""Rules of thumb for Joker Poker.

Greedy sheds the most cards. Between equals it keeps the most rolls open, and then the most pairs
that one more card would make a run.
"""

from typing import Final

from mypy_extensions import i64

from cardhall.engine.games.joker_poker.cards import (
    RED_JOKER,
    allowed_cards,
    height_of,
)
from cardhall.engine.games.joker_poker.model import Options, View
from cardhall.engine.games.joker_poker.rules import PLAY_ONE, JokerPoker
from cardhall.engine.hands import has_one_card, lowest_in
from cardhall.engine.moves import Move

_EMPTY_HAND: Final = 3.0  # Only an empty hand wins, so it counts for more than its one card.
_REDS: Final = 0x00FF_0000_FFFF  # Of the counts by suit.
_BLACKS: Final = 0xFF00_FFFF_0000


def worth(move: Move, view: View, options: Options) -> float:
    return _worth(move, [card.code for card in view.hand], options.ace_high)


def worths_in(state: JokerPoker) -> list[float]:
    ace_high = state.options.ace_high
    return [_worth(move, state.hands[state.turn], ace_high) for move in state.legal_moves()]


def first_best_in(state: JokerPoker) -> Move | None:
    """None unless the choice is among single cards, as most are."""
    hand = state.hands[state.turn]
    allowed = allowed_cards(state.roll, hand)
    if not allowed or state.may_play_a_run(allowed):
        return None
    best, highest = PLAY_ONE[lowest_in(allowed)], 0.0
    if has_one_card(allowed):
        return best
    ace_high = state.options.ace_high
    while allowed:
        move = PLAY_ONE[lowest_in(allowed)]
        if (value := _worth(move, hand, ace_high)) > highest:
            best, highest = move, value
        allowed &= allowed - 1
    return best


def standings(view: View) -> list[float]:
    return [float(-seat.hand_size) or _EMPTY_HAND for seat in view.seats]


def standings_in(state: JokerPoker) -> list[float]:
    return [float(-len(hand)) or _EMPTY_HAND for hand in state.hands]


def _worth(move: Move, hand: list[int], ace_high: bool) -> float:
    red: i64 = 0  # Each counts its colour's cards of every height, in four bits a height.
    black: i64 = 0
    suits: i64 = 0  # Counts each suit's cards, and then each colour's jokers, in a byte apiece.
    for place in range(i64(len(hand) + len(move.codes))):
        is_held = place < len(hand)
        code = i64(hand[place] if is_held else move.codes[place - len(hand)])
        change: i64 = 1 if is_held else -1
        if code >= RED_JOKER:
            suits += change << 8 * (4 + code - RED_JOKER)
            continue
        suits += change << 8 * (code & 3)
        if code & 3 < 2:
            red += change << 4 * i64(height_of(code, ace_high) - 1)
        else:
            black += change << 4 * i64(height_of(code, ace_high) - 1)
    rolls = i64(suits & _REDS != 0) + i64(suits & _BLACKS != 0)
    for suit in range(i64(4)):
        rolls += i64(suits >> 8 * suit & 255 != 0)
    pairs = _near_pairs(red) + _near_pairs(black)
    return float(len(move.codes)) + float(rolls) / 10.0 + float(pairs) / 30.0


def _near_pairs(counts: i64) -> i64:
    """The pairs of cards whose heights are one or two apart."""
    pairs: i64 = 0
    while counts:
        pairs += (counts & 15) * ((counts >> 4 & 15) + (counts >> 8 & 15))
        counts >>= 4
    return pairs
