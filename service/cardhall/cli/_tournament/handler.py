"""Looks after one bot that is a command: starts it, restarts it, and reports its faults."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from cardhall import v1
from cardhall.arena.ledger import OVER
from cardhall.cli._outside_bot import OutsideBot, Venue
from cardhall.cli._tournament.desk import Desk
from cardhall.cli._tournament.output_log import OutputLog
from cardhall.service.clock import SECOND, millis


@dataclass(frozen=True)
class Orders:
    command: Sequence[str]
    folder: Path
    venue: Venue
    entrant: v1.EntrantAccess
    restarts: int
    log: Path


class Handler:
    def __init__(self, orders: Orders, desk: Desk, say: Callable[[str], None]) -> None:
        self._orders = orders
        self._desk = desk
        self._say = say
        self._running: tuple[OutsideBot, OutputLog] | None = None
        self._failures = 0
        self._flood_reported = False
        self._forfeits = self._timeouts = 0  # As of its latest forfeit.
        self._excused_until = 0.0

    def attend(self, tournament: v1.Tournament) -> None:
        """Call it often, with the latest news."""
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
        orders, tournament = self._orders, self._desk.get()  # Watched news can be a moment old.
        standing, timing = self._standing(tournament), tournament.settings.timing
        if standing.disqualified or tournament.status in OVER:
            return
        self._forfeits, self._timeouts = standing.faults.forfeits, standing.faults.timeouts
        if self._failures:
            # The matches that the last process left may still run out, through no fault of this.
            longest = timing.max_timeouts * millis(timing.move_limit) + millis(timing.time_bank)
            self._excused_until = time.monotonic() + longest / SECOND
        token = orders.entrant.token
        bot = OutsideBot(orders.command, orders.venue, token, orders.folder, captured=True)
        assert bot.output is not None
        self._running = bot, OutputLog(bot.output, orders.log)

    def _has_hung(self, faults: v1.Standing.Faults) -> bool:
        if faults.forfeits == self._forfeits:
            return False
        hung = faults.forfeits > self._forfeits and faults.timeouts > self._timeouts
        self._forfeits, self._timeouts = faults.forfeits, faults.timeouts
        return hung and time.monotonic() >= self._excused_until

    def _fail(self, how: str) -> None:
        self.stop()
        tournament = self._desk.get()
        if tournament.status in OVER or self._standing(tournament).disqualified:
            return  # It was told to go.
        self._failures += 1
        if self._failures <= self._orders.restarts:
            self._report(f"{how}, and was restarted ({self._failures} of {self._orders.restarts})")
        else:
            self._failures = 0  # In case it is reinstated.
            self._report(f"{how}, and is disqualified", disqualify=True)

    def _report(self, reason: str, disqualify: bool = False) -> None:
        entrant = self._orders.entrant
        self._desk.call(
            "ReportFault", entrant=entrant.entrant, reason=reason, disqualify=disqualify
        )
        printed = f" Its output is in {self._orders.log}" if self._orders.log.exists() else ""
        self._say(f"{entrant.name} {reason}.{printed}")

    def _standing(self, tournament: v1.Tournament) -> v1.Standing:
        return next(it for it in tournament.standings if it.entrant == self._orders.entrant.entrant)
