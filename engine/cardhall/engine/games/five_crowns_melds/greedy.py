"""Rules of thumb for the sets-and-runs game.

Nobody adds to a laid meld, so greedy draws and lets its melds grow while it can. Then, or to go
out, it lays the dearest. It is sure of waiting: its playouts lay melds poorly at the end, which
would lead search to lay them too soon.
"""

from math import inf

from mypy_extensions import i64

from cardhall.engine.games.five_crowns_melds.cards import (
    ACE,
    SMALLEST_MELD,
    is_meld,
    points_for,
    points_of,
    rank_of,
)
from cardhall.engine.games.five_crowns_melds.model import Options, View
from cardhall.engine.games.five_crowns_melds.rules import DRAW, END_TURN, MELD, FiveCrownsMelds
from cardhall.engine.hands import NO_CARDS, bundled
from cardhall.engine.moves.notation import Move


def worth(move: Move, view: View, options: Options) -> float:
    hand = [card.code for card in view.hand]
    return _worth(move, hand, view.has_drawn and view.draw_pile_size >= len(view.seats))


def worths_in(state: FiveCrownsMelds) -> list[float]:
    hand, can_wait = state.hands[state.turn], state.has_drawn and _draws_again(state)
    return [_worth(move, hand, can_wait) for move in state.legal_moves()]


def plain_move_in(state: FiveCrownsMelds) -> Move | None:
    """A hand that is left to grow holds dozens of melds, and listing them is most of a playout."""
    if state.draw_pile and not state.has_drawn:
        return DRAW
    return END_TURN if _draws_again(state) and not is_meld(state.hands[state.turn]) else None


def first_best_in(state: FiveCrownsMelds) -> Move | None:
    plain, hand = plain_move_in(state), state.hands[state.turn]
    if plain is not None:
        return plain
    if is_meld(hand):
        return MELD.of(hand)
    dearest = _dearest_meld(hand)
    return END_TURN if dearest == NO_CARDS else MELD.of_bundle(dearest)


def _dearest_meld(hand: list[int]) -> int:
    """As a bundle. It is all the cards of a rank or a whole run, and a set comes before a run."""
    counts: i64 = 0  # Four bits for each rank.
    length: i64 = 0
    points: i64 = 0
    previous: i64 = 0
    run_points: i64 = 0
    run_top: i64 = 0
    run_length: i64 = 0
    code: i64
    for code in hand:
        rank = rank_of(code)
        counts += 1 << 4 * rank
        if code != previous + 1:
            length = points = 0
        previous, length, points = code, length + 1, points + points_of(rank)
        if length >= SMALLEST_MELD and points > run_points:
            run_points, run_top, run_length = points, code, length
    set_points: i64 = 0
    set_rank: i64 = 0
    for rank in range(i64(2), ACE + 1):
        count = counts >> 4 * rank & 15
        if count >= SMALLEST_MELD and count * points_of(rank) > set_points:
            set_points, set_rank = count * points_of(rank), rank
    bundle = NO_CARDS
    for code in hand:
        in_run = run_top - run_length < code <= run_top
        if in_run if run_points > set_points else rank_of(code) == set_rank:
            bundle = bundled(bundle, code)
    return bundle


def standings(view: View) -> list[float]:
    return [float(seat.total) for seat in view.seats]


def standings_in(state: FiveCrownsMelds) -> list[float]:
    return [float(total) for total in state.totals]


def _draws_again(state: FiveCrownsMelds) -> bool:
    return len(state.draw_pile) >= state.seat_count


def _worth(move: Move, hand: list[int], can_wait: bool) -> float:
    if move.codes:
        return 1000.0 if len(move.codes) == len(hand) else float(points_for(move.codes))
    if move.kind == "draw":
        return inf
    if not can_wait:
        return 0.0
    return 500.0 if is_meld(hand) else inf
