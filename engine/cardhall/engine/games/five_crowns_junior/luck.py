"""How the treasure-chip game's rounds add up to a result, for the luck adjustment."""

from math import sqrt
from typing import Final

from cardhall.engine.games.five_crowns_junior.model import Options
from cardhall.engine.games.five_crowns_junior.rules import ROUNDS, FiveCrownsJunior

_LEAD_A_ROUND: Final = 1.0  # As measured between greedy bots. It decides how much is saved.


def spread(standings: list[float], rounds_scored: int, options: Options) -> float:
    return _LEAD_A_ROUND * sqrt(ROUNDS - rounds_scored)


def dealer(state: FiveCrownsJunior) -> int:
    return state.dealer
