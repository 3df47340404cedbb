"""How a tournament's figures are written: in Elo, or in its game's points."""

from cardhall import v1
from cardhall.tournaments.reports.legibility import whole_percent


class Scale:
    def __init__(self, settings: v1.TournamentSettings) -> None:
        self._points = points = settings.points
        self._anchor = settings.ladder.anchor
        self._is_alone = settings.seat_count == 1
        self.in_points = settings.HasField("points")
        self.together = points.together
        self.unit = points.unit if self.in_points else "Elo"
        self.digits = max(1, 4 - len(str(points.most - points.least))) if self.in_points else 0

    @property
    def meaning(self) -> str:
        """What a rating is."""
        zero = f"{self._anchor} is" if self._anchor else "the field averages"
        if not self.in_points:
            return f"Elo, where {zero} 0"
        if not self.together:
            return f"{self.unit} a match by which a bot outscores others, where {zero} 0"
        expected = f"{self.unit} that a bot can expect"
        expected += "" if self._is_alone else " with an average partner"
        return f"{expected}, where {zero} 0" if self._anchor else expected

    @property
    def cross_table(self) -> str:
        what = f"mean {self.unit}" if self.in_points else "score"
        return f"Each row's {what} {'with' if self.together else 'against'} each column"

    def size(self, value: float) -> str:
        return f"{round(value, self.digits) + 0.0:.{self.digits}f}"

    def rating(self, value: float) -> str:
        return self.size(value) if self.together and not self._anchor else self._signed(value)

    def mean(self, points: float) -> str:
        return self.size(points) if self.together else self._signed(points)

    def meeting(self, met: v1.Standing.Meeting) -> str:
        return self.mean(met.points) if self.in_points else f"{whole_percent(self.share(met))}%"

    def share(self, met: v1.Standing.Meeting) -> float:
        """From 0 for the worst that meetings can go to 1 for the best, with a half for level."""
        if not self.in_points:
            return (met.wins + met.draws / 2) / (met.wins + met.draws + met.losses)
        least, most = self._points.least, self._points.most
        if self.together or not least < 0 < most:
            return (met.points - least) / (most - least)
        return (1 + met.points / (most if met.points > 0 else -least)) / 2

    def _signed(self, value: float) -> str:
        return "+" * (round(value, self.digits) > 0) + self.size(value)
