"""Choosing what to review from log files, going on past the matches that are damaged."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from cardhall.analysis.luck import SeatLuck, luck_in
from cardhall.analysis.review import real_choices
from cardhall.match.log import Decision, LogError, LoggedMatch
from cardhall.match.log.matches import matches_and_errors
from cardhall.match.log.reading import Source


@dataclass
class Selection:
    """The choices of one seat, player or match. None means any. It notes what it has seen."""

    seat: int | None = None
    player: str | None = None
    match_id: str | None = None
    on_fault: Callable[[str], object] = print

    file_of: dict[str, str] = field(default_factory=dict)  # By the id of each match selected.
    players: set[str] = field(default_factory=set)  # Whether or not they were selected.
    luck: list[SeatLuck] = field(default_factory=list)  # Of each seat selected.
    most_seats: int = 0
    faults: int = 0

    def matches_in(self, source: Source, name: str) -> Iterator[LoggedMatch]:
        """Each is verified. One that an earlier file held is not given again."""
        try:
            for match in matches_and_errors(source):
                if isinstance(match, LogError):
                    self._fault(name, match)
                    continue
                match_id = match.header.match_id
                wanted = self.match_id in (None, match_id) and match_id not in self.file_of
                if wanted and self._verifies(match, name):
                    self.file_of[match_id] = name
                    self.most_seats = max(self.most_seats, match.header.seat_count)
                    self.luck += filter(self._wants, luck_in(match))
                    yield match
        except OSError as error:
            self._fault(name, error.strerror or error)

    def choices_in(self, match: LoggedMatch) -> Iterator[Decision]:
        for decision in real_choices(match, self.seat):
            self.players.add(decision.player)
            if self.player in (None, decision.player):
                yield decision

    def _wants(self, luck: SeatLuck) -> bool:
        return self.seat in (None, luck.seat) and self.player in (None, luck.player)

    def _verifies(self, match: LoggedMatch, name: str) -> bool:
        try:
            match.final()
        except LogError as error:
            self._fault(name, error)
            return False
        return True

    def _fault(self, name: str, why: object) -> None:
        self.faults += 1
        self.on_fault(f"{name}: {why}")
