"""Rules of thumb for Junipoak.

The holder usually scores worst, so greedy spares its pile: it plays the fewest cards, keeping a
varied hand that can make the next target too. It never misses a call or a bust.
"""

from math import inf

from mypy_extensions import i64

from cardhall.engine.games.junipoak.cards import HIGHEST, SHAMROCK, can_make
from cardhall.engine.games.junipoak.model import Options, View
from cardhall.engine.games.junipoak.rules import PLAY, Junipoak
from cardhall.engine.hands import NO_CARDS, bundled, different
from cardhall.engine.moves import Move
from cardhall.engine.state import codes_kept


def worth(move: Move, view: View, options: Options) -> float:
    return _worth(move, codes_kept(move, view), view.count)


def worths_in(state: Junipoak) -> list[float]:
    return [_worth(move, state.codes_kept(move), state.count) for move in state.legal_moves()]


def plain_move_in(state: Junipoak) -> Move | None:
    """Fewer cards are always better, so a long hand's many larger sums need not be listed."""
    if state.dealer_chooses or state.may_call or state.bustable or state.has_drawn:
        return None
    hand, target = state.hands[state.turn], state.count + 1
    if not hand or hand[-1] == SHAMROCK:
        return None
    held: i64 = 0  # A bit for each value.
    pairs: i64 = 0  # A bit for the higher card of each pair that makes the target.
    for code in hand:
        if code == target:
            return PLAY.of_bundle(bundled(NO_CARDS, code))
        if 0 < target - code <= code and held >> i64(target - code) & 1:
            pairs |= 1 << i64(code)
        held |= 1 << i64(code)
    return _best_pair(state, pairs) if pairs else None


def _best_pair(state: Junipoak, pairs: i64) -> Move | None:
    """None if two are equally good."""
    hand, target = state.hands[state.turn], state.count + 1
    best: Move | None = None
    highest = -1.0
    for code in hand:
        if pairs >> i64(code) & 1:
            move = PLAY.of_bundle(bundled(bundled(NO_CARDS, target - code), code))
            pairs ^= 1 << i64(code)
            if not pairs and highest < 0:
                return move
            value = _worth(move, state.codes_kept(move), state.count)
            if value >= highest:
                best, highest = (move if value > highest else None), value
    return best


def standings(view: View) -> list[float]:
    return [float(-seat.total) for seat in view.seats]


def standings_in(state: Junipoak) -> list[float]:
    return [float(-total) for total in state.totals]


def _worth(move: Move, kept: list[int], count: int) -> float:
    if move.kind in ("call", "bust"):
        return inf
    if move.kind == "start":
        return float(move.number == HIGHEST - 1)  # A target of 10 suits the commonest card.
    plays_on = 0.5 if can_make(count + 2, kept) else 0.0
    return len(kept) + plays_on + len(different(kept)) / 10
