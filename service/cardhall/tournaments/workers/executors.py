"""Where a server has its tournaments' matches among built-in bots played."""

from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from functools import partial
from typing import Final, Protocol

from cardhall.service.tournament_host import TournamentHost
from cardhall.tournaments.errors import TournamentError
from cardhall.tournaments.imported_bots import CannotLoad, Sources
from cardhall.tournaments.workers.offline import Job, play_for
from cardhall.workers.jobs import usable_cores

SLICE_SECONDS: Final = 0.5
MOST_DEATHS: Final = 5  # Of workers on one batch, before the batch is taken to be the cause.


class WorkFailed(TournamentError):
    """The workers cannot play the matches."""


def workers_keep_dying() -> WorkFailed:
    return WorkFailed(f"{MOST_DEATHS} workers died on the same matches; a bot may be the cause")


class Executor(Protocol):
    @property
    def width(self) -> int:
        """How many batches under way keep it busy."""

    async def play(self, jobs: Sequence[Job], sources: Sources) -> list[Job]:
        """The jobs as they stand a slice of time later. Raises WorkFailed."""


class ProcessExecutor:
    """The server's own worker processes, which are shared fairly between creators."""

    width = usable_cores() + 1  # So that no core stands idle during a commit.

    def __init__(self, host: TournamentHost, creator: str) -> None:
        self._run = partial(host.in_worker, caller=creator, kind="tournament")
        self._log = host.log

    async def play(self, jobs: Sequence[Job], sources: Sources) -> list[Job]:
        for _ in range(MOST_DEATHS):
            try:
                return await self._run(play_for, SLICE_SECONDS, jobs, sources)
            except BrokenExecutor:
                self._log.warning("a worker died while it played a tournament's matches")
            except CannotLoad as error:
                raise WorkFailed(str(error)) from None
        raise workers_keep_dying()


class WorkerSetup:
    """For a server that lasts as long as one command, which ends if the work cannot be done."""

    def __init__(self, executor: Executor | None = None) -> None:
        self.executor = executor  # In place of the server's own processes.
        self.failure: WorkFailed | None = None

    def check(self) -> None:
        if self.failure is not None:
            raise self.failure
