"""The state of a ladder. Nothing in it grows with the number of matches played."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import combinations
from math import ceil
from typing import Final, NamedTuple

from cardhall import v1
from cardhall.engine.text import counted
from cardhall.match.milliseconds import DAY, SECOND
from cardhall.service.tournament_host import Limits, check_text
from cardhall.tournaments.state import entries
from cardhall.tournaments.state.base import BaseState, Entrant
from cardhall.tournaments.state.entries import NO_ENTRANT
from cardhall.tournaments.state.matches import Deal, DealtMatch
from cardhall.tournaments.state.scoreboard import count_faults
from cardhall.tournaments.statistics.meetings import ROW_LENGTH, LadderTotals, Meetings

MATCHES_KEPT: Final = 2000
MOST_POINTS: Final = 64

_REPORTS_KEPT: Final = 100
ENTRIES_BETWEEN_SNAPSHOTS: Final = 2000
_SAVED_AT_ONCE: Final = 32 * ROW_LENGTH
_LONGEST_BURST: Final = 2 * SECOND  # Of dealing that was missed and is made up for.
# EntrantSaved has each under the same name. A ladder has no byes.
_SAVED_OF_AN_ENTRANT: Final = [it.name for it in fields(Entrant) if it.name != "byes"]


class RatingPoint(NamedTuple):
    time: int
    matches: int
    rating: float
    low: float
    high: float


@dataclass(slots=True)
class Version:
    entrant: int
    name: str
    matches: int = 0
    history: list[RatingPoint] = field(default_factory=list)
    named_time: int = 0
    latest_match: int = -1  # The highest number among its rated matches.
    built_in_matches: int = 0  # Those with no outside bot at the table.

    @property
    def has_new_results(self) -> bool:
        return self.matches > (self.history[-1].matches if self.history else 0)

    def record(self, point: RatingPoint) -> None:
        """When the history is full, the point whose neighbours are closest in time is dropped."""
        points = self.history
        points.append(point)
        if len(points) > MOST_POINTS:
            inner = range(1, len(points) - 1)
            del points[min(inner, key=lambda it: points[it + 1].time - points[it - 1].time)]


class Span(NamedTuple):
    start: int
    end: int


class LadderState(BaseState):
    """The anchor is entrant 0 and version 0."""

    is_planned = False

    def __init__(self, tournament_id: str, created: entries.Created) -> None:
        super().__init__(tournament_id, created)
        self.versions: list[Version] = []
        self.version_of: list[int] = []  # By entrant: the one that it is dealt matches as.
        self.version_numbers: dict[int, dict[str, int]] = defaultdict(dict)  # By entrant and name.
        self.meetings = Meetings(self.scoring)
        self.last_met: dict[tuple[int, int], Span] = {}  # By two entrants, the lower first.
        self._faults: dict[int, Counter[str]] = defaultdict(Counter)
        self.next_deal_time = 0.0
        self.recorded_time = 0
        self.entries_since_snapshot = 0
        self._ended: deque[DealtMatch] = deque()

    @property
    def faults(self) -> Mapping[int, Counter[str]]:
        return self._faults

    @property
    def wants_snapshot(self) -> bool:
        """A larger state is saved less often, so that saving costs the same for each match."""
        size = len(self.meetings.rows) // _SAVED_AT_ONCE + len(self.versions)
        return self.entries_since_snapshot >= ENTRIES_BETWEEN_SNAPSHOTS + size

    def deal_time_after(self, previous: float, now: int) -> float:
        """When the rate allows another match, if the one allowed at `previous` is dealt now."""
        interval = 60 * SECOND / self.settings.ladder.matches_per_minute
        return max(previous, now - _LONGEST_BURST) + interval

    def totals(self) -> LadderTotals:
        versions = [(it.entrant, it.name, it.matches) for it in self.versions]
        present, rows = self._shown_versions(), self.meetings.rows[:]
        provisional_matches = self.settings.ladder.provisional_matches
        return LadderTotals(
            self.table_size, versions, present, rows, provisional_matches, self.scoring
        )

    def version_names(self) -> list[str]:
        return [self.versions[number].name for number in self._shown_versions()]

    def _shown_versions(self) -> list[int]:
        present = self.version_of[:]
        if self.settings.ladder.provisional_matches:
            # Merely entering as a version changes no rating, so the matches alone give them all.
            for number, version in enumerate(self.versions):
                if version.latest_match > self.versions[present[version.entrant]].latest_match:
                    present[version.entrant] = number
        return present

    def version_change(
        self, entrant: int, name: str, now: int, limits: Limits
    ) -> list[entries.Entry]:
        known = self.version_numbers[entrant]
        if self.is_over or known.get(name) == self.version_of[entrant]:
            return []
        if name not in known:
            check_text(limits, "version", name)
            if len(known) > limits.entrant_versions:  # The unnamed one is not counted.
                raise limits.exceeded("entrant_versions", "this entrant can name no more versions")
            if len(self.versions) - len(self.entrants) >= limits.ladder_versions:
                raise limits.exceeded("ladder_versions", "this ladder can hold no more versions")
            times = [self.versions[it].named_time for it in known.values()]
            today = [time for time in times if time > max(0, now - DAY)]
            if len(today) >= limits.entrant_versions_per_day:
                wait = counted(ceil((min(today) + DAY - now) / (60 * SECOND)), "minute")
                message = f"this entrant can name another version in {wait}"
                raise limits.exceeded("entrant_versions_per_day", message)
        return [entries.VersionChosen(entrant, name, now)]

    def version_name(self, match: DealtMatch, seat: int) -> str:
        version = match.versions[seat]
        return "" if version == NO_ENTRANT else self.versions[version].name

    def matches_from(self, number: int) -> Iterator[DealtMatch]:
        later = (match for match in self.by_match_id.values() if match.number >= number)
        return iter(sorted(later, key=lambda match: match.number))

    def matches_back_from(self, number: int) -> Iterator[DealtMatch]:
        return reversed([match for match in self.matches_from(0) if match.number <= number])

    def _apply(self, entry: entries.Entry) -> None:
        if self._restore(entry):
            return
        self.entries_since_snapshot += 1
        super()._apply(entry)
        match entry:
            case entries.Registered():
                self.version_of.append(self._version_number(len(self.entrants) - 1, ""))
            case entries.VersionChosen(entrant, name, time):
                self.version_of[entrant] = self._version_number(entrant, name, time)
            case entries.StatusChanged(time):
                self.round = int(self.start_time is not None)
                self.next_deal_time = max(self.next_deal_time, time)
                for match in self.running.values() if self.is_over else ():
                    match.voided = True
                    self.running_voided.add(match.number)
            case entries.RateChanged(time, rate):
                self.settings.ladder.matches_per_minute, self.next_deal_time = rate, time
            case entries.LadderDealt(time, match_id, versions):
                self.next_deal_time = self.deal_time_after(self.next_deal_time, time)
                self._deal(match_id, versions, on_stream=True, time=time)
            case entries.PracticeDealt(match_id, versions, on_stream):
                self._deal(match_id, versions, on_stream)
            case entries.Ended():
                self._end(entry)
            case entries.RatingsRecorded(time, rows):
                self.recorded_time = time
                for version, matches, *figures in rows:
                    self.versions[int(version)].record(RatingPoint(time, int(matches), *figures))
            case entries.FaultReported():
                del self.entrants[entry.entrant].reported_faults[:-_REPORTS_KEPT]

    def _version_number(self, entrant: int, name: str, time: int = 0) -> int:
        number = self.version_numbers[entrant].setdefault(name, len(self.versions))
        if number == len(self.versions):
            self.versions.append(Version(entrant, name, named_time=time))
        return number

    def _deal(self, match_id: str, versions: Sequence[int], on_stream: bool, time: int = 0) -> None:
        self._add_running(self._match(self.dealt_count, match_id, versions, on_stream, time))
        self.dealt_count += 1

    def _match(
        self, number: int, match_id: str, versions: Sequence[int], on_stream: bool, time: int
    ) -> DealtMatch:
        entrants = [it if it == NO_ENTRANT else self.versions[it].entrant for it in versions]
        deal = Deal(0, number)
        return DealtMatch(
            number,
            deal,
            number,
            match_id,
            entrants,
            versions=versions,
            on_stream=on_stream,
            time=time,
        )

    def _end(self, result: entries.Ended) -> None:
        match = self._pop_running(result.match_number)
        match.result = result
        match.voided |= not result.ranks
        if not (match.voided or match.is_practice):
            self.ended_count += 1
            self.meetings.add_match(match.played(self.scoring)._replace(entrants=match.versions))
            count_faults(self._faults, match)
            is_built_in = all(self.entrants[entrant].bot for entrant in match.entrants)
            for version in map(self.versions.__getitem__, set(match.versions)):
                version.matches += 1
                version.built_in_matches += is_built_in
                version.latest_match = max(version.latest_match, match.number)
        self._keep_ended(match, result)

    def _keep_ended(self, match: DealtMatch, result: entries.Ended) -> None:
        if match.time:
            for pair in combinations(sorted(match.entrants), 2):
                self.last_met[pair] = Span(match.time, result.time)
        self._ended.append(match)
        if len(self._ended) > MATCHES_KEPT:
            del self.by_match_id[self._ended.popleft().match_id]

    def snapshot(self) -> Iterator[entries.Entry]:
        """A short log that leads to this state."""
        yield self.created
        yield entries.LadderSaved(
            status=self.status,
            status_time=self.status_time,
            start_time=self.start_time,
            matches_per_minute=self.settings.ladder.matches_per_minute,
            next_deal_time=self.next_deal_time,
            recorded_time=self.recorded_time,
            dealt_count=self.dealt_count,
            ended_count=self.ended_count,
            is_closing=self.is_closing,
        )
        for number, entrant in enumerate(self.entrants):
            yield entries.EntrantSaved(
                disqualified=number in self.disqualified,
                version=self.version_of[number],
                faults=dict(self._faults[number]),
                **{name: getattr(entrant, name) for name in _SAVED_OF_AN_ENTRANT},
            )
        for version in self.versions:
            yield entries.VersionSaved(
                **{it.name: getattr(version, it.name) for it in fields(Version)}
            )
        for first in range(0, len(self.meetings.rows), _SAVED_AT_ONCE):
            rows = self.meetings.rows[first : first + _SAVED_AT_ONCE]
            yield entries.MeetingsSaved([*map(int, rows)], ROW_LENGTH)
        for match in [*self._ended, *self.running.values()]:
            yield entries.MatchSaved(
                number=match.number,
                match_id=match.match_id,
                versions=match.versions,
                on_stream=match.on_stream,
                voided=match.voided,
                result=match.result,
                time=match.time,
            )

    def _restore(self, entry: entries.Entry) -> bool:
        """Whether the entry was part of a snapshot."""
        match entry:
            case entries.LadderSaved():
                self.status = v1.TournamentStatus.ValueType(entry.status)
                self.status_time, self.start_time = entry.status_time, entry.start_time
                self.round = int(self.start_time is not None)
                self.settings.ladder.matches_per_minute = entry.matches_per_minute
                self.next_deal_time, self.recorded_time = entry.next_deal_time, entry.recorded_time
                self.dealt_count, self.ended_count = entry.dealt_count, entry.ended_count
                self.is_closing = entry.is_closing
            case entries.EntrantSaved():
                self._restore_entrant(entry)
            case entries.VersionSaved(entrant, name):
                version = Version(**entry._asdict())
                version.history = list(map(RatingPoint._make, entry.history))
                self.versions[self._version_number(entrant, name)] = version
            case entries.MeetingsSaved(rows, row_length):
                self.meetings.add_rows(rows, row_length)
            case entries.MatchSaved():
                self._restore_match(entry)
            case _:
                return False
        return True

    def _restore_entrant(self, saved: entries.EntrantSaved) -> None:
        number = len(self.entrants)
        entrant = Entrant(**{name: getattr(saved, name) for name in _SAVED_OF_AN_ENTRANT})
        entrant.reported_faults = list(map(entries.FaultReported._make, saved.reported_faults))
        self.entrants.append(entrant)
        self.version_of.append(saved.version)
        self._faults[number].update(saved.faults)
        if saved.disqualified:
            self.disqualified.add(number)

    def _restore_match(self, saved: entries.MatchSaved) -> None:
        match = self._match(
            saved.number, saved.match_id, saved.versions, saved.on_stream, saved.time
        )
        match.voided = saved.voided
        if saved.result is not None:
            match.result = entries.Ended(*saved.result)
            self.by_match_id[match.match_id] = match
            self._keep_ended(match, match.result)
            return
        self._add_running(match)
        if match.voided:
            self.running_voided.add(match.number)
