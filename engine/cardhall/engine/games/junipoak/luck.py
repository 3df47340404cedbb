"""How Junipoak's rounds add up to a result, for the luck adjustment."""

from math import sqrt
from typing import Final

from cardhall.engine.games.junipoak.model import Options
from cardhall.engine.games.junipoak.rules import Junipoak

# Both are as measured between greedy bots. They decide how much is saved, and bias nothing.
_LEAD_A_ROUND: Final = 28.0
_POINTS_A_ROUND: Final = 20.0  # Of the seat that is nearest to losing.


def standings(state: Junipoak) -> list[float]:
    """Without the Shamrock's bonus, which belongs to the round that it opens."""
    unscored = [0] * state.seat_count if state.is_over else state.adjustments
    return [float(unscored[seat] - total) for seat, total in enumerate(state.totals)]


def spread(standings: list[float], rounds_scored: int, options: Options) -> float:
    room = options.losing_score + min(standings)
    rounds_left = min(room / _POINTS_A_ROUND + 0.5, float(options.max_rounds - rounds_scored))
    return _LEAD_A_ROUND * sqrt(rounds_left) if room > 0 else 0.0


def dealer(state: Junipoak) -> int:
    return state.dealer
