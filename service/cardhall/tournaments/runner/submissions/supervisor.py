"""Builds a plan's submissions, and looks after the process that plays them."""

import asyncio
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Final

import msgspec

from cardhall import v1
from cardhall.engine.text import counted
from cardhall.processes import BotProcess, Endpoint
from cardhall.processes.sandbox import check_sandbox
from cardhall.processes.submissions.building import builds_folder
from cardhall.processes.submissions.reading import BrokenSubmission
from cardhall.tournaments.errors import TournamentError
from cardhall.tournaments.files.plan import Plan
from cardhall.tournaments.runner.submissions.job import Job
from cardhall.workers.jobs import usable_cores

_LAST_REPORT_SECONDS: Final = 30  # It leaves as soon as it has sent the thinking times.


@contextmanager
def built_submissions(
    plan: Plan, folder: Path, private: Sequence[Path], say: Callable[[str], None]
) -> Iterator[Job]:
    """Before the tournament is opened, so that no clock runs meanwhile."""
    assert plan.submissions is not None
    for path in plan.submissions.left_out():
        say(f"{path.name} is neither a folder nor a zip, so it is left out.")
    with builds_folder() as builds:
        hidden = [str(it.absolute()) for it in (*private, Path(plan.submissions.path), builds)]
        job = Job(plan.submissions, str(builds), hidden, str(folder.absolute()), plan.restarts)
        asyncio.run(_build_all(job, say))
        yield job


async def _build_all(job: Job, say: Callable[[str], None]) -> None:
    builder, cores = job.builder, asyncio.Semaphore(usable_cores())

    async def build(path: Path) -> None:
        async with cores:
            with suppress(BrokenSubmission):  # That is reported once it is an entrant.
                await builder.build(path)

    await check_sandbox(builder.sandbox, builder.folder)
    paths = job.submissions.by_name().values()
    say(f"Preparing {counted(len(paths), 'submission')}.")
    await asyncio.gather(*map(build, paths))


class SubmissionsSupervisor:
    def __init__(
        self, job: Job, endpoint: Endpoint, owner_token: str, say: Callable[[str], None]
    ) -> None:
        self._say = say
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        command = sys.executable, "-P", "-m", __package__, msgspec.json.encode(job).decode()
        self._start = partial(BotProcess, command, endpoint, owner_token, output=subprocess.PIPE)
        self._process: BotProcess | None = None
        self._reader = threading.Thread(target=self._read, daemon=True)

    def check(self, tournament: v1.Tournament) -> None:
        if self._process is None:
            self._process = self._start()
            self._reader.start()
        self._say_its_lines()
        if self._process.status:
            raise TournamentError(
                f"the process that plays the submissions {self._process.ending()}; "
                "the same command resumes the tournament"
            )

    def ask_to_stop(self, grace_seconds: float) -> None:
        if self._process is not None:
            self._process.ending(grace_seconds and _LAST_REPORT_SECONDS)
            self._process.ask_to_stop()

    def stop(self) -> None:
        if self._process is not None:
            self._process.stop()
            self._reader.join()
            self._say_its_lines()

    def _read(self) -> None:
        assert self._process is not None
        assert self._process.output is not None
        with self._process.output as output:
            for line in output:
                self._lines.put(line)

    def _say_its_lines(self) -> None:
        while not self._lines.empty():
            self._say(self._lines.get().decode(errors="replace").rstrip())
