"""Has an executor play a tournament's matches among built-in and imported bots."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Final

from cardhall import v1
from cardhall.service.tournament_host import Append, TournamentHost
from cardhall.tournaments import imported_bots
from cardhall.tournaments.runtime.live import LiveTournament
from cardhall.tournaments.scheduling import selection
from cardhall.tournaments.scheduling.assignment import Assignment, result_of
from cardhall.tournaments.state.entries import Entry, FaultReported
from cardhall.tournaments.state.matches import Fixture
from cardhall.tournaments.state.tournament import TournamentState
from cardhall.tournaments.workers.executors import ProcessExecutor, WorkerSetup, WorkFailed
from cardhall.tournaments.workers.offline import Job

_LARGEST_BATCH: Final = 64


class BatchRunner:
    """Nothing is stored until a match is over, so a crash costs only the time spent on it."""

    def __init__(
        self,
        tournament: LiveTournament[TournamentState],
        host: TournamentHost,
        worker_setup: WorkerSetup | None,
        on_results: Callable[[], None],
    ) -> None:
        self._tournament = tournament
        self._host = host
        self._worker_setup = worker_setup
        chosen = worker_setup.executor if worker_setup else None
        self._executor = chosen or ProcessExecutor(host, tournament.state.created.creator)
        self._on_results = on_results
        self._claimed: set[Fixture] = set()
        self._batch_count = 0
        self._enabled = False

    def start_batches(self, enabled: bool) -> None:
        """When not enabled, the batches under way finish their matches and take no more."""
        self._enabled = enabled
        while self._batch_count < min(
            self._executor.width, self._tournament.state.settings.concurrency
        ):
            if not (jobs := self._claim(1)):
                return
            self._batch_count += 1
            self._host.tasks.spawn(self._work(jobs))

    async def _work(self, jobs: list[Job]) -> None:
        size, sources = len(jobs), imported_bots.sources_of(self._tournament.state.bots)
        discards = self._tournament.discards
        try:
            while jobs and self.may_play():
                jobs = await self._play(jobs, sources)
                finished = [job for job in jobs if job.finished]
                await self._record(finished, discards)
                if discards != self._tournament.discards:
                    break
                self._release(finished)
                size = min(2 * size, _LARGEST_BATCH) if finished == jobs else max(1, len(finished))
                jobs = [job for job in jobs if not job.finished]
                self._release(jobs[size:])
                jobs = jobs[:size] + self._claim(size - len(jobs[:size]))
        except WorkFailed as failure:
            if self._worker_setup is None:
                raise  # It is logged, and the next sweep tries again.
            self._worker_setup.failure = failure
        finally:
            self._release(jobs)
            self._batch_count -= 1

    async def _play(self, jobs: list[Job], sources: imported_bots.Sources) -> list[Job]:
        """A batch can wait for ever on a cluster with no CPU free, and a server must still stop."""
        playing = asyncio.create_task(self._executor.play(jobs, sources))
        while not (await asyncio.wait([playing], timeout=1))[0]:
            if self._host.closing:
                playing.cancel()
                return jobs
        return playing.result()

    async def _record(self, jobs: Sequence[Job], discards: int) -> None:
        async def record(state: TournamentState) -> list[Append]:
            if discards != self._tournament.discards:
                return []  # They were assigned in a history that the store has lost.
            new_entries: list[Entry] = []
            matches: list[Append] = []
            aborted = set()  # These deals get new cards, so their other matches are out of date.
            for job in jobs:
                assert job.finished is not None
                assert job.finished.listed is not None
                fixture = job.assignment.fixture
                deal = state.deal_of(fixture.table, fixture.slot)
                if state.awaits(fixture) and deal not in aborted:
                    number = state.dealt_count + len(matches)
                    new_entries.append(job.assignment.dealt(job.finished.match_id))
                    summary = job.finished.listed.summary
                    result = result_of(state, number, summary, {}, (), job.luck)
                    new_entries.append(result)
                    matches.append(job.finished)
                    if not result.ranks:
                        aborted.add(deal)
            await self._tournament.commit(
                new_entries + self._disqualifications(state, jobs), matches
            )
            return matches

        if jobs:
            self._host.matches_stored(await self._tournament.change(record))
            self._on_results()

    def _disqualifications(self, state: TournamentState, jobs: Sequence[Job]) -> list[Entry]:
        """An imported bot cannot forfeit a match, so an error costs it the tournament."""
        new_entries: list[Entry] = []
        for entrant, error in {k: v for job in jobs for k, v in job.bot_errors.items()}.items():
            if entrant not in state.disqualified and not state.is_over:
                new_entries.append(FaultReported(self._host.now(), entrant, error, True))
                bot = state.entrants[entrant].bot
                self._host.log.warning("bot disqualified", bot=bot, cause=error)
        return new_entries

    def may_play(self) -> bool:
        state = self._tournament.state
        if self._worker_setup is not None and self._worker_setup.failure is not None:
            return False
        if not all(map(imported_bots.is_loaded, filter(imported_bots.is_import_path, state.bots))):
            return False  # The database is being served by something other than its command.
        running = state.status == v1.TOURNAMENT_STATUS_RUNNING and not state.scoreboard.decided
        return running and not self._host.closing

    def _claim(self, most: int) -> list[Job]:
        if not (self._enabled and self.may_play()):
            return []
        state, now = self._tournament.state, self._host.now()
        fixtures = selection.for_workers(state, self._claimed, most)
        del fixtures[self._host.take_creations(state.created.creator, len(fixtures)) :]
        self._claimed.update(fixtures)
        return [Job(assignment) for assignment in Assignment.of_each(state, fixtures, now)]

    def _release(self, jobs: Sequence[Job]) -> None:
        self._claimed.difference_update(job.assignment.fixture for job in jobs)
