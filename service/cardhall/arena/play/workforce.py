"""Where a server has its tournaments' matches among built-in bots played."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from typing import Final, Protocol

from cardhall.arena.play.imported import CannotLoad, Sources
from cardhall.arena.play.offline import Job, play_for
from cardhall.service.background import Workers

SLICE_SECONDS: Final = 0.5
MOST_DEATHS: Final = 5  # Of workers on one batch, before the batch is taken to be the cause.


class WorkFailed(Exception):
    """Why, in one line."""


def workers_keep_dying() -> WorkFailed:
    return WorkFailed(f"{MOST_DEATHS} workers died on the same matches; a bot may be the cause")


class Workforce(Protocol):
    @property
    def width(self) -> int:
        """How many batches under way keep it busy."""

    async def play(self, jobs: Sequence[Job], sources: Sources) -> list[Job]:
        """The jobs as they stand a slice of time later. Raises WorkFailed."""


class Processes:
    """The server's own worker processes."""

    def __init__(self, workers: Workers, cores: asyncio.Semaphore, core_count: int) -> None:
        self.width = core_count + 1  # So that no core stands idle during a commit.
        self._workers = workers
        self._cores = cores

    async def play(self, jobs: Sequence[Job], sources: Sources) -> list[Job]:
        for _ in range(MOST_DEATHS):
            try:
                async with self._cores:
                    return await self._workers.run(play_for, SLICE_SECONDS, jobs, sources)
            except BrokenExecutor:
                continue
            except CannotLoad as error:
                raise WorkFailed(str(error)) from None
        raise workers_keep_dying()


class Contract:
    """For a server that lasts as long as one command, which ends if the work cannot be done."""

    def __init__(self, workforce: Workforce | None = None) -> None:
        self.workforce = workforce  # In place of the server's own processes.
        self.failure: WorkFailed | None = None

    def check(self) -> None:
        if self.failure is not None:
            raise self.failure
