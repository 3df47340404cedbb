"""Runs one tournament. Each step starts from what is stored, so any server can take the next."""

from collections.abc import Awaitable, Callable, Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import Any, Final, NamedTuple

from cardhall import v1
from cardhall.match import referee
from cardhall.match.milliseconds import SECOND
from cardhall.match.refusals import Refusal
from cardhall.service.tournament_host import (
    Append,
    Attendance,
    Conflict,
    Draft,
    Receipt,
    TooManyLive,
    TournamentHost,
)
from cardhall.tournaments.runtime.ladder_dealer import LadderDealer
from cardhall.tournaments.runtime.live import LiveTournament
from cardhall.tournaments.runtime.results import ResultCollector
from cardhall.tournaments.runtime.table_dealer import TableDealer
from cardhall.tournaments.scheduling import decisions
from cardhall.tournaments.scheduling.assignment import forfeit_together
from cardhall.tournaments.state.entries import Entry
from cardhall.tournaments.state.formats import State
from cardhall.tournaments.state.ladder import LadderState
from cardhall.tournaments.state.matches import DealtMatch
from cardhall.tournaments.workers.executors import WorkerSetup

LEASE: Final = 6 * SECOND  # How long an entrant stays present after its server stops saying so.


class Decision(NamedTuple):
    entries: Sequence[Entry]
    receipt: Receipt | None = None
    matches: Sequence[Append] = ()  # To create.


class Scheduler:
    def __init__(
        self, tournament_id: str, host: TournamentHost, worker_setup: WorkerSetup | None
    ) -> None:
        self.tournament = LiveTournament[State](tournament_id, host)
        self.stream_count = 0
        self._streams: set[str] = set()  # The entrants' streams that this server holds.
        self._host = host
        self._worker_setup = worker_setup
        self._results = ResultCollector(host)
        self._enforced: set[int] = set()  # Running matches that the disqualified are out of.
        self._enforced_for: set[int] = set()
        self._woken = False

    @cached_property
    def _dealer(self) -> TableDealer | LadderDealer:
        """It needs the tournament to be loaded."""
        tournament: LiveTournament[Any] = self.tournament
        if isinstance(tournament.state, LadderState):
            return LadderDealer(tournament, self._host)
        return TableDealer(tournament, self._host, self._worker_setup, self.wake)

    async def change(self, decide: Callable[[State], Awaitable[Decision]]) -> None:
        """Commit what `decide` gives. Cancelling the caller does not stop it."""

        async def commit(state: State) -> None:
            new_entries, receipt, matches = await decide(state)
            await self._commit(new_entries, matches, receipt)
            with suppress(Conflict):  # Whoever got in first lists it.
                await self.tournament.update_listing()

        async def change() -> None:
            try:
                await self.tournament.change(commit)
            finally:
                self.wake()

        await self._host.tasks.finish(change())

    @contextmanager
    def held_by_stream(self) -> Iterator[None]:
        """Keeps the tournament in memory, and up to date with other servers."""
        self.stream_count += 1
        try:
            yield
        finally:
            self.stream_count -= 1

    async def arrive(self, entrant: int, stream: str, capacity: int, forced_moves: bool) -> None:
        host, tournament = self._host, self.tournament
        self._streams.add(stream)

        async def arrive() -> None:
            async with tournament.locked():
                if stream in self._streams:
                    until = host.now() + LEASE
                    attendance = Attendance(entrant, stream, capacity, forced_moves, until)
                    await host.tournaments.attend(tournament.id, attendance)
                    await tournament.load_attendance()
            self.wake()

        await host.tasks.finish(arrive())

    def leave(self, stream: str) -> None:
        host, tournament = self._host, self.tournament
        self._streams.discard(stream)

        async def leave() -> None:
            async with tournament.locked():
                await host.tournaments.renew(tournament.id, [stream], host.now())
                await tournament.load_attendance()

        host.tasks.spawn(leave())

    def match_ended(self, match_id: str) -> None:
        self._results.match_ended(match_id)
        self.wake()

    def wake(self) -> None:
        """Do whatever is due. Calls that come during a step share the next one."""
        if not self._woken and not self._host.closing:
            self._woken = True
            self._host.tasks.spawn(self._step())

    async def _step(self) -> None:
        tournament, host = self.tournament, self._host

        def begin() -> None:
            # Before the log is read, so that a hint which comes during the read brings a new step.
            self._woken = False

        try:
            async with tournament.locked(begin) as state:
                await self._renew_attendance()
                await tournament.commit(await self._results.collect(state))
                while new_entries := decisions.overdue(state, host.now(), host.limits):
                    await tournament.commit(new_entries)
                await self._enforce_decisions(state)
                await self._dealer.start_background_work()
                if await self._deal(state) or self._results.has_more:
                    return self.wake()
                await tournament.update_listing()
        except Conflict:
            self._results.check_all_next_time()  # The winner's hint brings the next step.
        except TooManyLive:
            pass  # Another match took the last place. The next sweep counts again.

    async def _renew_attendance(self) -> None:
        tournament, now = self.tournament, self._host.now()
        held = [each for each in tournament.attendance.values() if each.stream in self._streams]
        if any(each.until - now <= LEASE // 2 for each in held):
            streams = [each.stream for each in held]
            await self._host.tournaments.renew(tournament.id, streams, now + LEASE)
        await tournament.load_attendance()

    async def _enforce_decisions(self, state: State) -> None:
        """Abort the matches that no longer count, and take the disqualified out of the others."""
        numbers = state.running_voided.union(*(state.running_of[it] for it in state.disqualified))
        self._enforced &= numbers
        self._enforced -= state.running_voided
        if self._enforced_for != state.disqualified:
            self._enforced_for, self._enforced = set(state.disqualified), set()
        for number in sorted(numbers - self._enforced):
            match = state.running[number]
            with suppress(Refusal):  # It is over already, or else the next step tries again.
                enforce = partial(_enforce, match, state.disqualified)
                await self._host.change_match(match.match_id, enforce)
                self._enforced.add(number)

    async def _deal(self, state: State) -> bool:
        """Whether anything was dealt."""
        if state.status != v1.TOURNAMENT_STATUS_RUNNING:
            return False
        host = self._host
        most = min(
            state.settings.concurrency - len(state.running),
            host.limits.live_matches - await host.tournaments.live_matches(state.created.creator),
        )
        new_entries, matches = await host.in_slices(self._dealer.deal(most))
        await self._commit(new_entries, matches)
        return bool(new_entries)

    async def _commit(
        self,
        new_entries: Sequence[Entry],
        matches: Sequence[Append],
        receipt: Receipt | None = None,
    ) -> None:
        await self.tournament.commit(new_entries, matches, receipt)
        self._host.matches_stored(matches)
        for match in matches:
            if match.due is None:
                self._results.match_ended(match.match_id)


def _enforce(match: DealtMatch, disqualified: Set[int], draft: Draft) -> None:
    if match.voided:
        draft.add(referee.end(draft.position, draft.now, v1.MATCH_STATUS_ABORTED))
        return
    reasons = dict.fromkeys(disqualified, v1.SeatForfeited.REASON_DISQUALIFIED)
    forfeit_together(draft, match.entrants, reasons)
