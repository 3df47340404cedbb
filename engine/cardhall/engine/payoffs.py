"""What a match is worth to each seat, in the unit that its game is played for."""

from collections.abc import Sequence
from math import erf, sqrt

from cardhall.engine.game import Game
from cardhall.engine.model import Result


def final_standings(game: Game, result: Result) -> list[float]:
    """By seat, what the game is played for. Higher is better."""
    if game.points is not None:
        return [float(score) for score in result.scores]
    return [-float(rank) for rank in result.ranks]


def payoffs(game: Game, standings: Sequence[float], spread: float) -> list[float]:
    """By seat: its points, or the part of its opponents that it should finish above.

    `spread` is the standard deviation of what the rest of the game adds to a lead.
    """
    if game.points is not None:
        return list(standings)
    seats, teams = len(standings), game.team_count or len(standings)
    totals = [0.0] * seats
    for seat in range(seats):
        for other in range(seat):
            if (seat - other) % teams:
                above = _chance_to_stay_above(standings[seat] - standings[other], spread)
                totals[seat] += above
                totals[other] += 1 - above
    opponents = seats - seats // teams
    return [total / opponents for total in totals]


def points_after_forfeits(
    scores: Sequence[int], forfeited: Sequence[bool], least: int, most: int
) -> list[int]:
    """By team. One that forfeited gets the least, and the others share what it gives up.

    A match that ended by forfeit has no scores. The last one left then gets the most.

    >>> points_after_forfeits([30, -10, -20], [True, False, False], -100, 200)
    [-100, 55, 45]
    """
    if not any(forfeited):
        return list(scores)
    staying = len(forfeited) - sum(forfeited)
    if staying < 2 or not scores:
        return [least if gone else most for gone in forfeited]
    given_up = sum([score - least for team, score in enumerate(scores) if forfeited[team]])
    share = -(-given_up // staying)  # Rounded up, so that rounding never favours a forfeit.
    return [least if gone else min(scores[it] + share, most) for it, gone in enumerate(forfeited)]


def _chance_to_stay_above(lead: float, spread: float) -> float:
    if spread > 0:
        return (1 + erf(lead / spread / sqrt(2))) / 2
    return 0.5 if abs(lead) < 1e-9 else float(lead > 0)
