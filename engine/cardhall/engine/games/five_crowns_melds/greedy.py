"""Rules of thumb for the sets-and-runs game.

Nobody adds to a laid meld, so greedy draws and lets its melds grow while it can. Then, or to go
out, it lays the dearest.
"""

from math import inf

from cardhall.engine.games.five_crowns_melds.cards import is_meld, points_for
from cardhall.engine.games.five_crowns_melds.model import Options, View
from cardhall.engine.games.five_crowns_melds.rules import DRAW, END_TURN, FiveCrownsMelds
from cardhall.engine.moves import Move


def worth(move: Move, view: View, options: Options) -> float:
    return _worth(move, len(view.hand), view.draw_pile_size >= len(view.seats))


def worths_in(state: FiveCrownsMelds) -> list[float]:
    hand_size, draws_again = len(state.hands[state.turn]), _draws_again(state)
    return [_worth(move, hand_size, draws_again) for move in state.legal_moves()]


def plain_move_in(state: FiveCrownsMelds) -> Move | None:
    """A hand that is left to grow holds dozens of melds, and listing them is most of a playout."""
    if state.draw_pile and not state.has_drawn:
        return DRAW
    return END_TURN if _draws_again(state) and not is_meld(state.hands[state.turn]) else None


def standings(view: View) -> list[float]:
    return [float(seat.total) for seat in view.seats]


def standings_in(state: FiveCrownsMelds) -> list[float]:
    return [float(total) for total in state.totals]


def _draws_again(state: FiveCrownsMelds) -> bool:
    return len(state.draw_pile) >= state.seat_count


def _worth(move: Move, hand_size: int, draws_again: bool) -> float:
    if move.codes:
        return 2000.0 if len(move.codes) == hand_size else float(points_for(move.codes))
    if move.kind == "draw":
        return inf
    return 1000.0 if draws_again else 0.0
