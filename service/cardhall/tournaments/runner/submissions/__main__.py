"""The process that plays every submission. It is given a Job, and the owner's token.

It is apart from the command so that it shares no interpreter lock with an embedded server. Each
line that it prints is for the organiser.
"""

import asyncio
import logging
import os
import resource
import sys
from contextlib import suppress
from pathlib import Path
from typing import Final, NoReturn

import msgspec
import uvloop

from cardhall.client import AsyncClient, CardhallError
from cardhall.processes.submissions import TurnWriter
from cardhall.tournaments.runner.submissions.entrant import Contest, SubmittedEntrant
from cardhall.tournaments.runner.submissions.job import Job

_SCAN_SECONDS: Final = 1
_REPORT_SECONDS: Final = 10


class _Entrants:
    def __init__(self, contest: Contest) -> None:
        self._contest = contest
        self._by_name: dict[str, SubmittedEntrant] = {}

    async def play(self) -> None:
        """Until the tournament is over."""
        async with asyncio.TaskGroup() as helpers:
            reporting = helpers.create_task(self._keep_reporting())
            async with asyncio.TaskGroup() as tasks:
                if self._contest.is_ladder:
                    watching = tasks.create_task(self._enter_as_they_change(tasks))
                    async for _ in self._contest.client.watch_tournament(self._contest.owner_token):
                        pass
                    watching.cancel()
                    for entrant in self._by_name.values():
                        await entrant.leave()
                else:
                    await self._enter(self._contest.job.submissions.by_name(), tasks)
            reporting.cancel()
        await self._report_thinking()

    async def _enter(self, submissions: dict[str, Path], tasks: asyncio.TaskGroup) -> None:
        contest = self._contest
        if new := [{"name": name} for name in submissions if name not in self._by_name]:
            registered = (await contest.call("RegisterEntrants", entrants=new)).entrants
            tournament = await contest.client.get_tournament(contest.owner_token)
            standings = {it.entrant: it for it in tournament.standings}
            for access in registered:
                if not (standing := standings[access.entrant]).disqualified:
                    self._by_name[access.name] = SubmittedEntrant(contest, access, standing)
        for name, path in submissions.items():
            if name in self._by_name:
                await self._by_name[name].enter(path, tasks)

    async def _enter_as_they_change(self, tasks: asyncio.TaskGroup) -> NoReturn:
        submissions = self._contest.job.submissions
        entered: dict[str, int] = {}
        before = None
        while True:
            paths = submissions.by_name()
            now = await asyncio.to_thread(_stamps, paths)
            # One that is still being copied waits until it has stopped changing.
            settled = dict(now.items() & (now if before is None else before).items())
            changed = {name: paths[name] for name, _ in sorted(settled.items() - entered.items())}
            await self._enter(changed, tasks)
            entered |= settled
            for name in entered.keys() - now.keys():
                del entered[name]
                if name in self._by_name:
                    await self._by_name[name].leave()
            before = now
            await asyncio.sleep(_SCAN_SECONDS)

    async def _keep_reporting(self) -> NoReturn:
        while True:
            await asyncio.sleep(_REPORT_SECONDS)
            await self._report_thinking()

    async def _report_thinking(self) -> None:
        totals = {it.number: it.thinking for it in self._by_name.values()}
        await self._contest.call("ReportThinking", thinking=totals)


def _stamps(paths: dict[str, Path]) -> dict[str, int]:
    """For each, a number that changes when any of its files does."""
    stamps = dict.fromkeys(paths, 0)
    for name, path in paths.items():
        with suppress(OSError, RecursionError):
            stats = [it.lstat() for it in (path.resolve(), *path.rglob("*"))]
            stamps[name] = hash(frozenset((it.st_size, it.st_ctime_ns) for it in stats))
    return stamps


def _tls() -> bool | bytes:
    authority = os.environ.get("CARDHALL_TLS_CA")
    return Path(authority).read_bytes() if authority else "CARDHALL_TLS" in os.environ


async def _play(job: Job) -> None:
    token, writer = os.environ["CARDHALL_TOKEN"], TurnWriter()
    async with AsyncClient(os.environ["CARDHALL_SERVER"], tls=_tls()) as client:
        settings = (await client.get_tournament(token)).settings
        writer.learn(
            next(it for it in await client.list_games() if it.id == settings.game_id).schema
        )
        await _Entrants(Contest(job, client, token, settings, writer)).play()


def main() -> None:
    logging.getLogger("cardhall.client").setLevel(logging.ERROR)  # We say these things ourselves.
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    try:
        uvloop.run(_play(msgspec.json.decode(sys.argv[1], type=Job)))
    except* (CardhallError, OSError) as errors:
        first: BaseException = errors
        while isinstance(first, ExceptionGroup):
            first = first.exceptions[0]
        sys.exit(f"The submissions cannot play on: {first}")


if __name__ == "__main__":
    main()
