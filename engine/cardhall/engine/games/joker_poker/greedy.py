"""Rules of thumb for Joker Poker.

Greedy sheds the most cards. Between equals it keeps the most rolls open, and then the most pairs
that one more card would make a run.
"""

from typing import Final

from mypy_extensions import i64

from cardhall.engine.games.joker_poker.cards import BLACK_JOKER, RED_JOKER, height_of
from cardhall.engine.games.joker_poker.model import Options, View
from cardhall.engine.games.joker_poker.rules import JokerPoker
from cardhall.engine.moves import Move
from cardhall.engine.state import codes_kept

_EMPTY_HAND: Final = 3.0  # Only an empty hand wins, so it counts for more than its one card.
_RED: Final = 16
_BLACK: Final = 32
_BITS_IN: Final = [bits.bit_count() for bits in range(64)]


def worth(move: Move, view: View, options: Options) -> float:
    return _worth(move, codes_kept(move, view), options.ace_high)


def worths_in(state: JokerPoker) -> list[float]:
    ace_high = state.options.ace_high
    return [_worth(move, state.codes_kept(move), ace_high) for move in state.legal_moves()]


def standings(view: View) -> list[float]:
    return [float(-seat.hand_size) or _EMPTY_HAND for seat in view.seats]


def standings_in(state: JokerPoker) -> list[float]:
    return [float(-len(hand)) or _EMPTY_HAND for hand in state.hands]


def _worth(move: Move, kept: list[int], ace_high: bool) -> float:
    red: i64 = 0  # Each counts its colour's cards of every height, in four bits a height.
    black: i64 = 0
    rolls: i64 = 0  # A bit for each roll that allows a card: the four suits, red and black.
    for code in kept:
        if code == RED_JOKER:
            rolls |= _RED
        elif code == BLACK_JOKER:
            rolls |= _BLACK
        else:
            suit, one_card = i64(code) & 3, 1 << 4 * i64(height_of(code, ace_high) - 1)
            if suit < 2:
                rolls, red = rolls | 1 << suit | _RED, red + one_card
            else:
                rolls, black = rolls | 1 << suit | _BLACK, black + one_card
    pairs = int(_near_pairs(red) + _near_pairs(black))
    return len(move.codes) + _BITS_IN[rolls] / 10 + pairs / 30


def _near_pairs(counts: i64) -> i64:
    """The pairs of cards whose heights are one or two apart."""
    pairs: i64 = 0
    while counts:
        pairs += (counts & 15) * ((counts >> 4 & 15) + (counts >> 8 & 15))
        counts >>= 4
    return pairs
