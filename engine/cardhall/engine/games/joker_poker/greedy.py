"""Rules of thumb for Joker Poker.

Greedy sheds the most cards. Between equals it keeps the most rolls open, and then the most pairs
that one more card would make a run.
"""

from typing import Final, TypeAlias

from mypy_extensions import i64

from cardhall.engine.games.joker_poker.cards import (
    RED_JOKER,
    allowed_cards,
    height_of,
)
from cardhall.engine.games.joker_poker.model import Options, View
from cardhall.engine.games.joker_poker.rules import PLAY_ONE, JokerPoker
from cardhall.engine.hands import has_one_card, lowest_in
from cardhall.engine.moves.notation import Move

_EMPTY_HAND: Final = 3.0  # Only an empty hand wins, so it counts for more than its one card.
_REDS: Final = 0x00FF_0000_FFFF  # Of the counts by suit.
_BLACKS: Final = 0xFF00_FFFF_0000

# Of a hand: the red and the black cards of each height, in four bits a height; the cards of each
# suit and the jokers of each colour, in a byte apiece; the near pairs; and whether aces are high.
_Tally: TypeAlias = tuple[i64, i64, i64, i64, bool]


def worth(move: Move, view: View, options: Options) -> float:
    return _worth(move, _tally_of([card.code for card in view.hand], options.ace_high))


def worths_in(state: JokerPoker) -> list[float]:
    hand = _tally_of(state.hands[state.turn], state.options.ace_high)
    return [_worth(move, hand) for move in state.legal_moves()]


def first_best_in(state: JokerPoker) -> Move | None:
    """None unless the choice is among single cards, as most are."""
    hand = state.hands[state.turn]
    allowed = allowed_cards(state.roll, hand)
    if not allowed or state.may_play_a_run(allowed):
        return None
    best, highest = PLAY_ONE[lowest_in(allowed)], 0.0
    if has_one_card(allowed):
        return best
    tally = _tally_of(hand, state.options.ace_high)
    while allowed:
        move = PLAY_ONE[lowest_in(allowed)]
        if (value := _worth(move, tally)) > highest:
            best, highest = move, value
        allowed &= allowed - 1
    return best


def standings(view: View) -> list[float]:
    return [float(-seat.hand_size) or _EMPTY_HAND for seat in view.seats]


def standings_in(state: JokerPoker) -> list[float]:
    return [float(-len(hand)) or _EMPTY_HAND for hand in state.hands]


def _worth(move: Move, hand: _Tally) -> float:
    for code in move.codes:
        hand = _changed(hand, code, -1)
    suits, pairs = hand[2], hand[3]
    rolls = i64(suits & _REDS != 0) + i64(suits & _BLACKS != 0)
    for suit in range(i64(4)):
        rolls += i64(suits >> 8 * suit & 255 != 0)
    return float(len(move.codes)) + float(rolls) / 10.0 + float(pairs) / 30.0


def _tally_of(hand: list[int], ace_high: bool) -> _Tally:
    tally: _Tally = 0, 0, 0, 0, ace_high
    for code in hand:
        tally = _changed(tally, code, 1)
    return tally


def _changed(tally: _Tally, code: i64, copies: i64) -> _Tally:
    red, black, suits, pairs, ace_high = tally
    if code >= RED_JOKER:
        return red, black, suits + (copies << 8 * (4 + code - RED_JOKER)), pairs, ace_high
    suits += copies << 8 * (code & 3)
    shift = 4 * (height_of(code, ace_high) - 1)
    if code & 3 < 2:
        return red + (copies << shift), black, suits, pairs + copies * _near(red, shift), ace_high
    return red, black + (copies << shift), suits, pairs + copies * _near(black, shift), ace_high


def _near(counts: i64, shift: i64) -> i64:
    """The cards whose heights are one or two from this one."""
    around = counts >> shift - 8 if shift >= 8 else (counts & 0xFFFF) << 8 - shift
    return (around & 15) + (around >> 4 & 15) + (around >> 12 & 15) + (around >> 16 & 15)
