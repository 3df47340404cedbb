"""What the results so far add up to."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set
from typing import Final

from cardhall import v1
from cardhall.tournaments.state.matches import DealtMatch
from cardhall.tournaments.statistics.sprt import Sprt
from cardhall.tournaments.statistics.tally import LUCK_UNITS, Ranks, Tally, luck_of_deal

_AWAY: Final = (v1.SeatForfeited.REASON_ABSENT, v1.SeatForfeited.REASON_DISQUALIFIED)


def kind_of_forfeit(reason: int) -> str:
    """Its field in Standing.Faults."""
    return "absences" if reason in _AWAY else "forfeits"


class Scoreboard:
    def __init__(self, sprt: Sprt | None, disqualified: Set[int]) -> None:
        self.tally = Tally()
        self.sprt = sprt
        self.faults: dict[int, Counter[str]] = defaultdict(Counter)  # As in Standing.Faults.
        self._disqualified = disqualified
        self.untested: dict[int, Sequence[DealtMatch]] = {}  # Deals that an SPRT has not come to.

    @property
    def decided(self) -> bool:
        """Whether an SPRT should stop. With one of its bots disqualified, it has no verdict."""
        return self.sprt is not None and bool(self.sprt.verdict or self._disqualified)

    def add_faults(self, match: DealtMatch) -> None:
        count_faults(self.faults, match)

    def add_deal(self, matches: Sequence[DealtMatch]) -> None:
        """A deal whose matches have all ended."""
        if self.sprt is None or self._disqualified:
            self._count(matches)
            return
        # Taking deals as they finish would favour quick games, and depend on the concurrency.
        self.untested[matches[0].deal.number] = matches
        while not self.decided and (following := sum(self.sprt.counts)) in self.untested:
            points, luck = self._count(self.untested.pop(following))
            self.sprt.add(points[0], luck[0] / LUCK_UNITS)

    def _count(self, matches: Sequence[DealtMatch]) -> tuple[dict[int, int], Counter[int]]:
        """Gives each entrant's points and luck."""
        was_played = self._disqualified.isdisjoint(matches[0].entrants)
        luck = luck_of_deal(match.luck for match in matches if was_played)
        return self.tally.add([self._ranks(match) for match in matches], luck), luck

    def _ranks(self, match: DealtMatch) -> Ranks:
        assert match.result is not None
        last = len(match.entrants) + 1
        return {
            entrant: last if entrant in self._disqualified else rank
            for entrant, rank in zip(match.entrants, match.result.ranks, strict=True)
        }


def count_faults(by_entrant: Mapping[int, Counter[str]], match: DealtMatch) -> None:
    assert match.result is not None
    by_seat = match.result.timeouts, match.result.errors, match.result.forfeits
    for entrant, timeouts, errors, forfeit in zip(match.entrants, *by_seat, strict=True):
        if timeouts or errors or forfeit:
            faults = by_entrant[entrant]
            faults.update(timeouts=timeouts, errors=errors)
            faults[kind_of_forfeit(forfeit)] += bool(forfeit)
