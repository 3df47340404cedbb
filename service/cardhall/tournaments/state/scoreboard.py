"""What the results so far add up to."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set
from typing import Final

from cardhall import v1
from cardhall.tournaments.state.matches import DealtMatch
from cardhall.tournaments.statistics.scoring import Scoring
from cardhall.tournaments.statistics.sprt import Sprt
from cardhall.tournaments.statistics.tally import Tally

_AWAY: Final = (v1.SeatForfeited.REASON_ABSENT, v1.SeatForfeited.REASON_DISQUALIFIED)


def kind_of_forfeit(reason: int) -> str:
    """Its field in Standing.Faults."""
    return "absences" if reason in _AWAY else "forfeits"


class Scoreboard:
    def __init__(self, scoring: Scoring, sprt: Sprt | None, disqualified: Set[int]) -> None:
        self._scoring = scoring
        self.tally = Tally(scoring)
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
            credit, luck = self._count(self.untested.pop(following))
            self.sprt.add(credit[0], (luck[0] - luck[1]) / 2 * self._scoring.luck_in_wins(2))

    def _count(self, matches: Sequence[DealtMatch]) -> tuple[list[int], list[int]]:
        return self.tally.add([it.played(self._scoring, self._disqualified) for it in matches])


def count_faults(by_entrant: Mapping[int, Counter[str]], match: DealtMatch) -> None:
    assert match.result is not None
    by_seat = match.result.timeouts, match.result.errors, match.result.forfeits
    for entrant, timeouts, errors, forfeit in zip(match.entrants, *by_seat, strict=True):
        if timeouts or errors or forfeit:
            faults = by_entrant[entrant]
            faults.update(timeouts=timeouts, errors=errors)
            faults[kind_of_forfeit(forfeit)] += bool(forfeit)
