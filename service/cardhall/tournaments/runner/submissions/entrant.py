"""One submission as an entrant: a sandbox for each of its seats, and a report of each fault."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from cardhall import v1
from cardhall.client import AsyncClient, CardhallError, Choice
from cardhall.match.printable import printable
from cardhall.processes.output_log import append_to_log
from cardhall.processes.sandbox import OutOfTime, Stopped
from cardhall.processes.submissions import (
    NO_MOVE,
    BrokenSubmission,
    Build,
    SandboxedSeat,
    TurnWriter,
    WrongAnswer,
)
from cardhall.tournaments.runner.folder import Folder
from cardhall.tournaments.runner.submissions.job import Job

_LONGEST_REASON: Final = 100  # That a server takes by default.
_LONGEST_QUOTE: Final = 200
_RETRY_SECONDS: Final = 600


@dataclass(frozen=True)
class Contest:
    """What the entrants share."""

    job: Job
    client: AsyncClient
    owner_token: str
    settings: v1.TournamentSettings
    writer: TurnWriter

    @property
    def is_ladder(self) -> bool:
        return self.settings.HasField("ladder")

    async def call(self, method: str, **fields: object) -> Any:
        request = getattr(v1, f"{method}Request")(**fields)
        stub = getattr(self.client.tournaments, method, None) or getattr(
            self.client.matches, method
        )
        return await self.client.call(stub, request, self.owner_token)


class SubmittedEntrant:
    def __init__(self, contest: Contest, access: v1.EntrantAccess, standing: v1.Standing) -> None:
        self.number = access.entrant
        self.thinking = standing.thinking
        self._contest = contest
        self._access = access
        self._log = Folder(Path(contest.job.folder)).log_of(access)
        self._seats: dict[tuple[str, int], SandboxedSeat] = {}
        self._builds: dict[str, Build] = {}  # A match is finished by the version that began it.
        self._last_played: Build | None = None
        self._closing: set[asyncio.Task[None]] = set()
        self._playing: asyncio.Task[None] | None = None
        self._has_finished_a_match = standing.matches > standing.faults.forfeits
        self._failures = 0
        self._has_been_mentioned = False

    async def enter(self, submission: Path, tasks: asyncio.TaskGroup) -> None:
        """Plays this from now on. If it is broken, any version before it plays on."""
        self._has_been_mentioned = False
        try:
            build = await self._contest.job.builder.build(submission)
        except BrokenSubmission as broken:
            await self._report(str(broken), broken.printed, not self._contest.is_ladder)
            return
        if self._playing is not None:
            self._has_finished_a_match, self._failures = False, 0
            await self.leave()
            print(f"{self._access.name} has handed in version {build.version}.")
        self._playing = tasks.create_task(self._play_once_allowed(build))

    async def leave(self) -> None:
        if self._playing is not None:
            self._playing.cancel()
            await asyncio.wait([self._playing])

    async def _play_once_allowed(self, build: Build) -> None:
        """A ladder rations new versions. Meanwhile the one before plays on."""
        refusal = await self._play(build)
        if refusal:
            await self._report(f"must wait to play as a new version: {refusal}")
        while refusal:
            with suppress(TimeoutError):
                async with asyncio.timeout(_RETRY_SECONDS):
                    if self._last_played and not await self._play(self._last_played):
                        return
                    await asyncio.sleep(_RETRY_SECONDS)
            refusal = await self._play(build)

    async def _play(self, build: Build) -> CardhallError | None:
        """Until the tournament is over, unless a ladder refuses this version."""
        contest = self._contest

        def choose(turn: v1.Update) -> Awaitable[Choice]:
            self._last_played = build
            if (key := (turn.match_id, turn.seat)) not in self._seats:
                folder = self._builds.setdefault(turn.match_id, build).folder
                sandbox, clock = contest.job.builder.sandbox, contest.job.submissions.clock
                self._seats[key] = SandboxedSeat(sandbox, folder, clock, contest.writer)
            return self._choose(self._seats[key], turn)

        try:
            await contest.client.play_tournament(
                choose,
                self._access.token,
                self._note_update,
                capacity=contest.settings.concurrency,
                forced_moves=True,
                version=build.version,
            )
        except CardhallError as error:
            if error.reason != "LIMIT_EXCEEDED" or not contest.is_ladder:
                raise
            return error
        else:
            return None
        finally:
            for key in list(self._seats):
                self._close(key)
            await asyncio.gather(*self._closing)

    async def _choose(self, seat: SandboxedSeat, turn: v1.Update) -> Choice:
        try:
            return await seat.choose(turn)
        except WrongAnswer as wrong:
            self._tell(str(wrong), b"", turn.match_id)
            return NO_MOVE
        except Stopped as stopped:
            if self._seats.get((turn.match_id, turn.seat)) is seat:  # Or else we stopped it.
                await self._give_up(seat, turn, stopped)
            return 0  # It is refused as too late.

    async def _give_up(self, seat: SandboxedSeat, turn: v1.Update, why: Stopped) -> None:
        """Reported first, since the forfeit may end the tournament."""
        self._close((turn.match_id, turn.seat), keep_errors=False)
        self.thinking.timeouts += isinstance(why, OutOfTime)
        self._failures += 1
        is_hopeless = self._failures > self._contest.job.restarts and not self._has_finished_a_match
        disqualify = is_hopeless and not self._contest.is_ladder
        await self._report(str(why), seat.program.errors, disqualify, turn.match_id)
        try:
            resigned = v1.SeatForfeited.REASON_RESIGNED
            await self._contest.call(
                "ForfeitSeat", match_id=turn.match_id, seat=turn.seat, reason=resigned
            )
        except CardhallError as error:
            if error.reason not in ("MATCH_OVER", "UNKNOWN_MATCH"):
                raise

    def _note_update(self, update: v1.Update) -> None:
        if update.HasField("outcome"):
            self._builds.pop(update.match_id, None)
            if (key := (update.match_id, update.seat)) in self._seats:
                self._has_finished_a_match |= not update.outcome.by_forfeit
                self._close(key)

    def _close(self, key: tuple[str, int], keep_errors: bool = True) -> None:
        seat = self._seats.pop(key)

        async def close() -> None:
            await seat.program.close()
            self.thinking.moves += seat.moves
            self.thinking.cpu_seconds += seat.program.cpu_seconds
            if keep_errors and (errors := seat.program.errors):
                append_to_log(self._log, f"--- match {key[0]}\n".encode() + errors)

        task = asyncio.create_task(close())
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)

    async def _report(
        self, reason: str, printed: bytes = b"", disqualify: bool = False, match_id: str = ""
    ) -> None:
        is_news = disqualify and self._failures <= self._contest.job.restarts + 1
        self._tell(reason, printed, match_id)
        if is_news:
            print(f"{self._access.name} is disqualified.")
        reason = reason[:_LONGEST_REASON].removesuffix(".")
        await self._contest.call(
            "ReportFault", entrant=self.number, reason=reason, disqualify=disqualify
        )

    def _tell(self, reason: str, printed: bytes, match_id: str) -> None:
        """Every fault goes in its log, for its author. The organiser hears of the first."""
        sentence = printable(f"{self._access.name} {reason.removesuffix('.')}.")
        heading = f"--- match {match_id}\n" if match_id else ""
        ending = b"\n" * (printed[-1:] not in b"\n") + f"cardhall: {sentence}\n".encode()
        append_to_log(self._log, heading.encode() + printed + ending)
        if not self._has_been_mentioned:
            self._has_been_mentioned = True
            print(f"{sentence} See {self._log}")
            for line in printed.decode(errors="replace").strip().splitlines()[-1:]:
                print(f"Its last line was: {line[:_LONGEST_QUOTE]}")
