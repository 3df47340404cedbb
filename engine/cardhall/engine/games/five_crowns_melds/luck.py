"""How the sets-and-runs game's rounds add up to a result, for the luck adjustment."""

from math import sqrt
from typing import Final

from cardhall.engine.games.five_crowns_melds.model import Options
from cardhall.engine.games.five_crowns_melds.rules import FiveCrownsMelds

_LEAD_A_ROUND: Final = 31.0  # As measured between two greedy bots. More seats share the points.


def spread(standings: list[float], rounds_scored: int, options: Options) -> float:
    return _LEAD_A_ROUND * sqrt((options.rounds - rounds_scored) * 2 / len(standings))


def dealer(state: FiveCrownsMelds) -> int:
    return state.dealer
