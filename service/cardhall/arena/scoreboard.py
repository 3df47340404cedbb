"""What the results so far add up to."""

from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from typing import Final

from cardhall import v1
from cardhall.arena.bout import Bout
from cardhall.arena.statistics.sprt import Sprt
from cardhall.arena.statistics.tally import Ranks, Tally

_AWAY: Final = (v1.SeatForfeited.REASON_ABSENT, v1.SeatForfeited.REASON_DISQUALIFIED)


class Scoreboard:
    def __init__(self, sprt: Sprt | None, disqualified: Set[int]) -> None:
        self.tally = Tally()
        self.sprt = sprt
        self.faults: dict[int, Counter[str]] = defaultdict(Counter)  # As in Standing.Faults.
        self._disqualified = disqualified
        self._early: dict[int, list[Ranks]] = {}  # Deals that an SPRT has not come to.

    @property
    def decided(self) -> bool:
        """Whether an SPRT should stop. With one of its bots disqualified, it has no verdict."""
        return self.sprt is not None and bool(self.sprt.verdict or self._disqualified)

    def add_faults(self, bout: Bout) -> None:
        assert bout.result is not None
        _, _, *by_seat = bout.result
        for entrant, timeouts, errors, forfeit in zip(bout.entrants, *by_seat, strict=True):
            if timeouts or errors or forfeit:
                faults = self.faults[entrant]
                faults.update(timeouts=timeouts, errors=errors)
                faults["absences" if forfeit in _AWAY else "forfeits"] += bool(forfeit)

    def add_deal(self, bouts: Sequence[Bout]) -> None:
        """A deal whose matches have all ended."""
        matches = [self._ranks(bout) for bout in bouts]
        if self.sprt is None or self._disqualified:
            self.tally.add(matches)
            return
        # Taking deals as they finish would favour quick games, and depend on the concurrency.
        self._early[bouts[0].deal.number] = matches
        while not self.decided and (following := sum(self.sprt.counts)) in self._early:
            self.sprt.add(self.tally.add(self._early.pop(following)).points[0])

    def _ranks(self, bout: Bout) -> Ranks:
        assert bout.result is not None
        last = len(bout.entrants) + 1
        return {
            entrant: last if entrant in self._disqualified else rank
            for entrant, rank in zip(bout.entrants, bout.result.ranks, strict=True)
        }
