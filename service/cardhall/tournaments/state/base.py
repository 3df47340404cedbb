"""What a tournament of any format has: its status, its entrants and its running matches."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Final

from cardhall import v1
from cardhall.service.tournament_host import Limits
from cardhall.tournaments.state import entries
from cardhall.tournaments.state.matches import Deal, DealtMatch
from cardhall.tournaments.state.schedule import Schedule
from cardhall.tournaments.state.settings import table_size
from cardhall.tournaments.statistics.scoring import Scoring
from cardhall.tournaments.statistics.sprt import Sprt
from cardhall.workers.slices import Sliced

OVER: Final = (
    v1.TOURNAMENT_STATUS_FINISHED,
    v1.TOURNAMENT_STATUS_CANCELLED,
    v1.TOURNAMENT_STATUS_EXPIRED,
)


@dataclass(slots=True)
class Entrant:
    name: str
    bot: str
    serial: int = 1  # Of its present token. Any other is void.
    byes: int = 0
    reported_faults: list[entries.FaultReported] = field(default_factory=list)
    reported_count: int = 0  # A ladder keeps only the latest of the reports themselves.
    token_fetches: int = 0  # How often the owner has been given its token since it registered.
    token_fetch_time: int = 0
    thinking: Sequence[float] = (0, 0, 0)  # The totals of its latest ThinkingReported.
    program: str = ""  # The only one that is sent its seats.
    took_over: bool = False  # That program arrived in the middle of another's matches.
    handovers: int = 0  # How often one has.
    handover_time: int = 0


class BaseState:
    """A tournament as it stands after the entries of its log. It records, and decides nothing."""

    # Whether its matches are planned at the start, so that nobody can join later, it keeps them
    # all, and those among built-in bots are played in workers.
    is_planned: ClassVar[bool]

    def __init__(self, tournament_id: str, created: entries.Created) -> None:
        self.id = tournament_id
        self.created = created
        self.settings = v1.TournamentSettings.FromString(bytes.fromhex(created.settings))
        self.scoring = Scoring.of(self.settings)
        self.schedule = Schedule(bytes.fromhex(created.seed))
        self.status = v1.TOURNAMENT_STATUS_REGISTERING
        self.status_time = created.time
        self.start_time: int | None = None
        self.is_closing = False
        self.entrants: list[Entrant] = []
        self.disqualified: set[int] = set()
        self.round = 0
        self.dealt_count = 0
        self.ended_count = 0  # Only the matches that count.
        self.running: dict[int, DealtMatch] = {}  # By number.
        self.running_of: dict[int, dict[int, DealtMatch]] = defaultdict(dict)  # By entrant.
        self.running_voided: set[int] = set()
        self.by_match_id: dict[str, DealtMatch] = {}

    @property
    def is_over(self) -> bool:
        return self.status in OVER

    @property
    def bots(self) -> list[str]:
        return [entrant.bot for entrant in self.entrants]

    @property
    def table_size(self) -> int:
        return table_size(self.settings)

    @property
    def faults(self) -> Mapping[int, Counter[str]]:
        """By entrant, as in Standing.Faults."""
        raise NotImplementedError

    @property
    def sprt(self) -> Sprt | None:
        return None

    @property
    def game_keeps_failing(self) -> bool:
        return False

    @property
    def final_status(self) -> int | None:
        """What a running one should end as, if it has nothing more to play."""
        return None

    def over_forfeit_limit(self) -> list[int]:
        """The entrants who should be disqualified, and are not yet."""
        return []

    def replayable_matches(self) -> Iterable[DealtMatch]:
        """In the order in which they were dealt."""
        return ()

    def spare_deals(self) -> list[Deal]:
        """Those that were begun, and would not count if it ended now."""
        return []

    def version_change(
        self, entrant: int, name: str, now: int, limits: Limits
    ) -> list[entries.Entry]:
        """What makes the entrant's next matches count for that version of its bot."""
        return []

    def version_names(self) -> list[str]:
        """By entrant, the version that its standing is for."""
        return [""] * len(self.entrants)

    def version_name(self, match: DealtMatch, seat: int) -> str:
        return ""

    def seats_from(self, first: int) -> range:
        """The seats of the outside bot that has this one: more only if it fills a team."""
        end = first + 1 if self.settings.partner else self.settings.seat_count
        return range(first, end, self.table_size)

    def matches_from(self, number: int) -> Iterator[DealtMatch]:
        """In the order in which they were dealt. It can be read while more are being dealt."""
        raise NotImplementedError

    def matches_back_from(self, number: int) -> Iterator[DealtMatch]:
        """The newest first."""
        raise NotImplementedError

    def is_sealed(self, match: DealtMatch) -> bool:
        """Once false, false for good: a deal that is played again gets new cards."""
        return False

    def has_opened(self, match_id: str) -> bool:
        return match_id in self.by_match_id and not self.is_sealed(self.by_match_id[match_id])

    def apply(self, log: Iterable[entries.Entry]) -> Sliced[None]:
        """Follow it with recount()."""
        for entry in log:
            yield from self._apply(entry) or [None]

    def recount(self) -> Sliced[None]:
        """Add the results up again, if an entry has taken any back."""
        yield

    def _apply(self, entry: entries.Entry) -> Sliced[None] | None:
        """It gives the work to do for an entry that takes long."""
        match entry:
            case entries.Registered(name, bot, serial):
                self.entrants.append(Entrant(name, bot, serial))
            case entries.TokenReissued(number, time) | entries.TokenFetched(number, time):
                entrant = self.entrants[number]
                if isinstance(entry, entries.TokenReissued):
                    entrant.serial = entry.serial or entrant.serial + 1
                entrant.token_fetches += 1
                entrant.token_fetch_time = time
            case entries.ProgramEntered(number, program, time):
                entrant = self.entrants[number]
                is_playing = any(match.on_stream for match in self.running_of[number].values())
                entrant.program, entrant.took_over = program, is_playing and bool(entrant.program)
                if entrant.took_over:
                    entrant.handovers, entrant.handover_time = entrant.handovers + 1, time
            case entries.StatusChanged(time, status):
                self.status, self.status_time = v1.TournamentStatus.ValueType(status), time
                if status == v1.TOURNAMENT_STATUS_RUNNING and self.start_time is None:
                    self.start_time = time
                self.is_closing = False
            case entries.ClosingBegan(time):
                self.status, self.status_time = v1.TOURNAMENT_STATUS_PAUSED, time
                self.is_closing = True
            case entries.FaultReported():
                self.entrants[entry.entrant].reported_faults.append(entry)
                self.entrants[entry.entrant].reported_count += 1
                if entry.disqualified:
                    self.disqualified.add(entry.entrant)
            case entries.ThinkingReported(number):
                self.entrants[number].thinking = list(entry[1:])
            case entries.Reinstated(number):
                self.disqualified.discard(number)
        return None

    def _add_running(self, match: DealtMatch) -> None:
        self.running[match.number] = match
        for entrant in match.entrants:
            self.running_of[entrant][match.number] = match
        if match.match_id:
            self.by_match_id[match.match_id] = match

    def _pop_running(self, number: int) -> DealtMatch:
        match = self.running.pop(number)
        for entrant in set(match.entrants):
            del self.running_of[entrant][number]
        self.running_voided.discard(number)
        return match
