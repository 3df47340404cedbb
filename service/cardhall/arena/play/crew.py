"""Has a workforce play a tournament's matches among built-in and imported bots."""

import asyncio
import os
from collections.abc import Callable, Sequence
from typing import Final

from cardhall import v1
from cardhall.arena.bout import Fixture
from cardhall.arena.entries import Entry, FaultReported
from cardhall.arena.ledger import Ledger
from cardhall.arena.play import dealer, imported
from cardhall.arena.play.assignment import Assignment, result_of
from cardhall.arena.play.live import LiveTournament
from cardhall.arena.play.offline import Job
from cardhall.arena.play.workforce import Contract, Processes, WorkFailed
from cardhall.service.api.backend import Backend
from cardhall.service.store import Append

CORES: Final = os.cpu_count() or 1

_LARGEST_BATCH: Final = 64


class Crew:
    """Nothing is stored until a match is over, so a crash costs only the time spent on it."""

    def __init__(
        self,
        tournament: LiveTournament,
        backend: Backend,
        cores: asyncio.Semaphore,
        contract: Contract | None,
        on_results: Callable[[], None],
    ) -> None:
        self._tournament = tournament
        self._backend = backend
        self._contract = contract
        hired = contract.workforce if contract else None
        self._workforce = hired or Processes(backend.house.workers, cores, CORES)
        self._on_results = on_results
        self._claimed: set[Fixture] = set()
        self._hands = 0
        self._on_duty = False

    def muster(self, on_duty: bool) -> None:
        """Off duty, the hands finish the matches that they have and take no more."""
        self._on_duty = on_duty
        while self._hands < min(
            self._workforce.width, self._tournament.ledger.settings.concurrency
        ):
            if not (jobs := self._claim(1)):
                return
            self._hands += 1
            self._backend.house.tasks.spawn(self._work(jobs))

    async def _work(self, jobs: list[Job]) -> None:
        size, sources = len(jobs), imported.sources_of(self._tournament.ledger.bots)
        try:
            while jobs and self.may_play():
                jobs = await self._play(jobs, sources)
                finished = [job for job in jobs if job.finished]
                await self._record(finished)
                self._release(finished)
                size = min(2 * size, _LARGEST_BATCH) if finished == jobs else max(1, len(finished))
                jobs = [job for job in jobs if not job.finished]
                self._release(jobs[size:])
                jobs = jobs[:size] + self._claim(size - len(jobs[:size]))
        except WorkFailed as failure:
            if self._contract is None:
                raise  # It is logged, and the next sweep tries again.
            self._contract.failure = failure
        finally:
            self._release(jobs)
            self._hands -= 1

    async def _play(self, jobs: list[Job], sources: imported.Sources) -> list[Job]:
        """A batch can wait for ever on a cluster with no CPU free, and a server must still stop."""
        playing = asyncio.create_task(self._workforce.play(jobs, sources))
        while not (await asyncio.wait([playing], timeout=1))[0]:
            if self._backend.house.closing:
                playing.cancel()
                return jobs
        return playing.result()

    async def _record(self, jobs: Sequence[Job]) -> None:
        async def record(ledger: Ledger) -> list[Append]:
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
            await self._tournament.commit(made + self._disqualifications(ledger, jobs), matches)
            return matches

        if jobs:
            self._backend.house.count_new(await self._tournament.change(record))
            self._on_results()

    def _disqualifications(self, ledger: Ledger, jobs: Sequence[Job]) -> list[Entry]:
        """An imported bot cannot forfeit a match, so a blunder costs it the tournament."""
        made: list[Entry] = []
        for entrant, blunder in {k: v for job in jobs for k, v in job.blunders.items()}.items():
            if entrant not in ledger.disqualified and not ledger.is_over:
                made.append(FaultReported(self._backend.clock.now(), entrant, blunder, True))
                bot = ledger.entrants[entrant].bot
                self._backend.house.log.warning("bot disqualified", bot=bot, cause=blunder)
        return made

    def may_play(self) -> bool:
        ledger = self._tournament.ledger
        if self._contract is not None and self._contract.failure is not None:
            return False
        if not all(map(imported.is_loaded, filter(imported.is_import_path, ledger.bots))):
            return False  # The database is being served by something other than its command.
        running = ledger.status == v1.TOURNAMENT_STATUS_RUNNING and not ledger.scoreboard.decided
        return running and not self._backend.house.closing

    def _claim(self, most: int) -> list[Job]:
        if not (self._on_duty and self.may_play()):
            return []
        ledger, now = self._tournament.ledger, self._backend.clock.now()
        fixtures = dealer.for_workers(ledger, self._claimed, most)
        del fixtures[self._backend.creations.take(ledger.created.creator, now, len(fixtures)) :]
        self._claimed.update(fixtures)
        return [Job(Assignment.of(ledger, fixture, now)) for fixture in fixtures]

    def _release(self, jobs: Sequence[Job]) -> None:
        self._claimed.difference_update(job.assignment.fixture for job in jobs)
