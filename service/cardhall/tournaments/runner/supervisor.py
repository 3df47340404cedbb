"""Looks after one bot that is a command: starts it, restarts it, and reports its faults."""

import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from cardhall import v1
from cardhall.match.milliseconds import SECOND, millis
from cardhall.processes import BotProcess, Endpoint
from cardhall.processes.output_file import last_lines
from cardhall.processes.output_log import OutputLog
from cardhall.tournaments.runner.handle import TournamentHandle
from cardhall.tournaments.state.base import OVER


@dataclass(frozen=True)
class BotCommand:
    words: Sequence[str]
    folder: Path
    endpoint: Endpoint
    entrant: v1.EntrantAccess
    restarts: int
    log: Path


class BotSupervisor:
    def __init__(
        self, bot: BotCommand, handle: TournamentHandle, say: Callable[[str], None]
    ) -> None:
        self._bot = bot
        self._handle = handle
        self._say = say
        self._running: tuple[BotProcess, OutputLog] | None = None
        self._failures = 0
        self._flood_reported = False
        self._forfeits = self._timeouts = 0  # As of its latest forfeit.
        self._excused_until = 0.0

    def check(self, tournament: v1.Tournament) -> None:
        """Call it often, with the latest standings."""
        standing = self._standing(tournament)
        if standing.disqualified:
            self.stop()
        elif self._running is None:
            self._start()
        elif ending := self._running[0].ending():
            self._fail(ending)
        elif self._has_hung(standing.faults):
            self._fail("forfeited a match on time")
        elif self._running[1].flooded and not self._flood_reported:
            self._flood_reported = True
            self._report("flooded its output, which is now read slowly")

    def ask_to_stop(self, grace_seconds: float) -> None:
        if self._running is not None:
            self._running[0].ending(grace_seconds)
            self._running[0].ask_to_stop()

    def stop(self) -> None:
        if self._running is not None:
            self._running[0].stop()
            self._running[1].close()
            self._running = None

    def _start(self) -> None:
        bot, tournament = self._bot, self._handle.get()  # A watched update can be a moment old.
        standing, timing = self._standing(tournament), tournament.settings.timing
        if standing.disqualified or tournament.status in OVER:
            return
        self._forfeits, self._timeouts = standing.faults.forfeits, standing.faults.timeouts
        if self._failures:
            # The matches that the last process left may still run out, through no fault of this.
            longest = timing.max_timeouts * millis(timing.move_limit) + millis(timing.time_bank)
            self._excused_until = time.monotonic() + longest / SECOND
        token = bot.entrant.token
        process = BotProcess(bot.words, bot.endpoint, token, bot.folder, output=subprocess.PIPE)
        assert process.output is not None
        self._running = process, OutputLog(process.output, bot.log)

    def _has_hung(self, faults: v1.Standing.Faults) -> bool:
        if faults.forfeits == self._forfeits:
            return False
        hung = faults.forfeits > self._forfeits and faults.timeouts > self._timeouts
        self._forfeits, self._timeouts = faults.forfeits, faults.timeouts
        return hung and time.monotonic() >= self._excused_until

    def _fail(self, how: str) -> None:
        self.stop()
        tournament = self._handle.get()
        if tournament.status in OVER or self._standing(tournament).disqualified:
            return  # It was told to go.
        self._failures += 1
        if self._failures <= self._bot.restarts:
            self._report(f"{how}, and was restarted ({self._failures} of {self._bot.restarts})")
        else:
            self._failures = 0  # In case it is reinstated.
            self._report(f"{how}, and is disqualified", disqualify=True)

    def _report(self, reason: str, disqualify: bool = False) -> None:
        entrant = self._bot.entrant
        self._handle.call(
            "ReportFault", entrant=entrant.entrant, reason=reason, disqualify=disqualify
        )
        printed = f" Its output is in {self._bot.log}" if self._bot.log.exists() else ""
        self._say(f"{entrant.name} {reason}.{printed}")
        for line in last_lines(self._bot.log)[-1:] if printed and self._running is None else ():
            self._say(f"Its last line was: {line}")

    def _standing(self, tournament: v1.Tournament) -> v1.Standing:
        return next(it for it in tournament.standings if it.entrant == self._bot.entrant.entrant)
