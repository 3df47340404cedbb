"""Has worker processes play a tournament's matches among built-in bots."""

import asyncio
import os
from collections.abc import Callable, Sequence
from typing import Final

from cardhall import v1
from cardhall.arena.bout import Fixture
from cardhall.arena.entries import Entry
from cardhall.arena.play import dealer
from cardhall.arena.play.assignment import Assignment, result_of
from cardhall.arena.play.live import LiveTournament
from cardhall.arena.play.offline import Job, play_for
from cardhall.service.api.backend import Backend
from cardhall.service.store import Append

CORES: Final = os.cpu_count() or 1

_SLICE_SECONDS: Final = 0.5
_LARGEST_BATCH: Final = 64


class Crew:
    """Nothing is stored until a match is over, so a crash costs only the time spent on it."""

    def __init__(
        self,
        tournament: LiveTournament,
        backend: Backend,
        cores: asyncio.Semaphore,
        on_results: Callable[[], None],
    ) -> None:
        self._tournament = tournament
        self._backend = backend
        self._cores = cores
        self._on_results = on_results
        self._claimed: set[Fixture] = set()
        self._hands = 0

    def muster(self) -> None:
        """One hand more than there are cores, so that none stands idle during a commit."""
        while self._hands < min(CORES + 1, self._tournament.ledger.settings.concurrency):
            if not (jobs := self._claim(1)):
                return
            self._hands += 1
            self._backend.house.tasks.spawn(self._work(jobs))

    async def _work(self, jobs: list[Job]) -> None:
        size = len(jobs)
        try:
            while jobs and self._may_play():
                async with self._cores:
                    jobs = await self._backend.house.workers.run(play_for, _SLICE_SECONDS, jobs)
                finished = [job for job in jobs if job.finished]
                await self._record(finished)
                self._release(finished)
                size = min(2 * size, _LARGEST_BATCH) if finished == jobs else max(1, len(finished))
                jobs = [job for job in jobs if not job.finished]
                self._release(jobs[size:])
                jobs = jobs[:size] + self._claim(size - len(jobs[:size]))
        finally:
            self._release(jobs)
            self._hands -= 1

    async def _record(self, jobs: Sequence[Job]) -> None:
        if not jobs:
            return
        async with self._tournament.turn() as ledger:
            made: list[Entry] = []
            matches: list[Append] = []
            for job in jobs:
                assert job.finished is not None
                assert job.finished.listed is not None
                if ledger.awaits(job.assignment.fixture):
                    bout = len(ledger.bouts) + len(matches)
                    made.append(job.assignment.dealt(job.finished.match_id))
                    made.append(result_of(bout, job.finished.listed.summary, {}, ()))
                    matches.append(job.finished)
            await self._tournament.commit(made, matches)
        self._backend.house.count_new(matches)
        self._on_results()

    def _may_play(self) -> bool:
        ledger = self._tournament.ledger
        running = ledger.status == v1.TOURNAMENT_STATUS_RUNNING and not ledger.scoreboard.decided
        return running and not self._backend.house.closing

    def _claim(self, most: int) -> list[Job]:
        if not self._may_play():
            return []
        ledger, now = self._tournament.ledger, self._backend.clock.now()
        fixtures = dealer.for_workers(ledger, self._claimed, most)
        del fixtures[self._backend.creations.take(ledger.created.creator, now, len(fixtures)) :]
        self._claimed.update(fixtures)
        return [Job(Assignment.of(ledger, fixture, now)) for fixture in fixtures]

    def _release(self, jobs: Sequence[Job]) -> None:
        self._claimed.difference_update(job.assignment.fixture for job in jobs)
