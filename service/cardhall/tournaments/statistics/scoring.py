"""What a tournament is played for, and so what each match is worth to those in it.

A match counts as a meeting of each pair at its table, which gives each of the two a credit.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Final, NamedTuple

from cardhall import v1
from cardhall.engine import BadGame, Game, Options
from cardhall.engine.payoffs import points_after_forfeits

LUCK_UNITS: Final = 100  # Luck is counted in hundredths of a win or of a point.

_MOST_POINTS: Final = 2**31 - 1


class Played(NamedTuple):
    """One match, by seat, or with partnerships by team."""

    entrants: Sequence[int]
    results: Sequence[int]  # From Scoring.results().
    luck: Sequence[int] = ()  # Empty if it was not measured.


class Scoring(NamedTuple):
    """Places are points of which a lead of 1 is the most that counts."""

    in_points: bool = False
    least: int = 0
    most: int = 1
    together: bool = False  # The table shares one score, as in a co-operative or solo game.
    alone: bool = False

    @classmethod
    def of(cls, settings: v1.TournamentSettings) -> "Scoring":
        points = settings.points
        if not settings.HasField("points"):
            return cls()
        return cls(True, points.least, points.most, points.together, settings.seat_count == 1)

    @property
    def span(self) -> int:
        return self.most - self.least

    @property
    def full_credit(self) -> int:
        """For a meeting that could not have gone better. A draw gives half of it."""
        return 2 * self.span

    def results(
        self,
        ranks: Sequence[int],
        scores: Sequence[int],
        forfeits: Sequence[int],
        disqualified: Sequence[bool] = (),
    ) -> list[int]:
        """Each seat's points, or its rank negated, so that higher is better."""
        barred = disqualified or [False] * len(ranks)
        if not self.in_points:
            last = len(ranks) + 1
            return [-last if out else -rank for rank, out in zip(ranks, barred, strict=True)]
        gone = [bool(reason or out) for reason, out in zip(forfeits, barred, strict=True)]
        if self.together and any(gone):
            gone = [True] * len(gone)
        bounded = [min(max(score, self.least), self.most) for score in scores]
        return points_after_forfeits(bounded, gone, self.least, self.most)

    def pairs(self, seats: Sequence[int]) -> Iterable[tuple[int, int]]:
        """A seat that plays alone meets itself."""
        return combinations(seats, 2) if len(seats) > 1 else [(seats[0], seats[0])]

    def credit(self, own: int, other: int) -> int:
        """What a meeting gives the seat with the first of these results."""
        if self.together:
            return 2 * (own - self.least)
        span = self.most - self.least
        return span + min(max(own - other, -span), span)

    def overlap(self, seats: int) -> float:
        """How many times wider the variance of a seat's meetings is for their sharing one match."""
        correlation = 1 if self.together else 1 / 2 if self.in_points else 1 / 3  # Among equals.
        return 1 + max(seats - 2, 0) * correlation

    def luck_in_wins(self, seats: int) -> float:
        """What a unit of a seat's luck adds to all its meetings, with a full credit as 1."""
        if self.together:
            return max(seats - 1, 1) / self.span / LUCK_UNITS
        return (seats / self.full_credit if self.in_points else seats - 1) / LUCK_UNITS


def points_of(game: Game, seats: int, options: Options) -> v1.TournamentSettings.Points | None:
    if game.points is None:
        return None
    least, most = game.points.bounds(seats, options)
    if not -_MOST_POINTS <= least < most <= _MOST_POINTS:
        raise BadGame(f"the points of {game.id} cannot run from {least} to {most}")
    return v1.TournamentSettings.Points(
        unit=game.points.unit, least=least, most=most, together=not game.has_opponents(seats)
    )


def in_luck_units(luck: Sequence[float]) -> list[int]:
    return [round(each * LUCK_UNITS) for each in luck]


def outcome_of(own: int, other: int) -> int:
    """2 for the better result, 1 for an equal one and 0 for the worse."""
    return 1 + (own > other) - (own < other)
