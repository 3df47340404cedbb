"""Rules of thumb for Junipoak.

The holder usually scores worst, so greedy spares its pile: it plays the fewest cards, keeping a
varied hand that can make the next target too. It never misses a call or a bust.
"""

from math import inf

from cardhall.engine.games.junipoak.cards import HIGHEST, can_make
from cardhall.engine.games.junipoak.model import Options, View
from cardhall.engine.moves import Move
from cardhall.engine.state import codes_kept


def worth(move: Move, view: View, options: Options) -> float:
    if move.kind in ("call", "bust"):
        return inf
    if move.kind == "start":
        return move.number == HIGHEST - 1  # A target of 10 suits the commonest card.
    kept = codes_kept(move, view)
    plays_on = can_make(view.count + 2, kept)
    return len(kept) + plays_on / 2 + len(set(kept)) / 10


def standings(view: View) -> list[float]:
    return [-seat.total for seat in view.seats]
