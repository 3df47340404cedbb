"""Rules of thumb for the sets-and-runs game.

Nobody adds to a laid meld, so greedy draws and lets its melds grow while it can. Then, or to go
out, it lays the dearest.
"""

from math import inf

from cardhall.engine.games.five_crowns_melds.cards import points_for
from cardhall.engine.games.five_crowns_melds.model import Options, View
from cardhall.engine.moves import Move
from cardhall.engine.state import codes_of


def worth(move: Move, view: View, options: Options) -> float:
    if move.kind == "draw":
        return inf
    if move.kind == "end_turn":
        return 1000 if view.draw_pile_size >= len(view.seats) else 0
    return 2000 if len(move.cards) == len(view.hand) else points_for(codes_of(move))


def standings(view: View) -> list[float]:
    return [seat.total for seat in view.seats]
