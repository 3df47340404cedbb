"""What all of a server's matches share."""

import asyncio
import os
from collections.abc import Callable, Sequence
from time import perf_counter

from cardhall import v1
from cardhall.service.background import Tasks, Workers
from cardhall.service.clock import Clock
from cardhall.service.hall.autoplay import Autoplay
from cardhall.service.hall.draft import Draft
from cardhall.service.hall.express import Express
from cardhall.service.hall.signal import Signal
from cardhall.service.hall.uptime import Uptime
from cardhall.service.limits import Limits
from cardhall.service.logger import Logger
from cardhall.service.match.record import Record
from cardhall.service.metrics import Metrics
from cardhall.service.store import Append, Conflict, Store, StoreError

_BOT_TABLES_AT_ONCE = 4


class House:
    def __init__(self, store: Store, clock: Clock, limits: Limits, log: Logger) -> None:
        self.store = store
        self.peers = store.peers
        self.clock = clock
        self.limits = limits
        self.log = log
        self.metrics = Metrics()
        self.tasks = Tasks(log)
        self.workers = Workers()
        self.uptime = Uptime(store, clock)
        self.autoplay = Autoplay(limits, self.uptime)
        self.express = Express(self)
        self.lobby_changed = Signal()
        self.bot_slots = asyncio.Semaphore(_BOT_TABLES_AT_ONCE)
        self.thinking_slots = asyncio.Semaphore(2 * (os.cpu_count() or 1))
        self.on_match_end: list[Callable[[str, Record], None]] = []
        self.closing = False

    async def commit(self, change: Append, draft: Draft) -> None:
        """Write a draft's change, and account for it."""
        began = perf_counter()
        try:
            await self.store.append(change)
        except StoreError as error:
            self._note_failure(change, error)
            raise
        self.metrics.commit_seconds.observe(perf_counter() - began)
        position = draft.position
        self.metrics.moves.inc(position.move_number - draft.start.move_number)
        if change.listed is None:
            return
        log = self.log.bind(match_id=change.match_id, game=position.setup.game.id)
        if change.after is None:
            self.metrics.matches_created.inc()
            log.info("match created", seats=len(position.seats))
        if position.is_over:
            status = v1.MatchStatus.Name(position.status).removeprefix("MATCH_STATUS_").lower()
            self.metrics.matches_ended.labels(status).inc()
            log.info("match ended", status=status, moves=position.move_number)
            for listener in self.on_match_end:
                listener(change.match_id, draft.record)
        if draft.start.state is None:
            self.lobby_changed.fire()

    async def commit_moves(self, changes: list[Append]) -> Sequence[Exception | None]:
        """Write changes that list no match, and give each one's error."""
        began = perf_counter()
        try:
            errors = await self.store.append_each(changes)
        except Exception as error:
            errors = [error] * len(changes)
        if any(errors):
            for change, outcome in zip(changes, errors, strict=True):
                if isinstance(outcome, StoreError):
                    self._note_failure(change, outcome)
        if not all(errors):
            self.metrics.commit_seconds.observe(perf_counter() - began)
        return errors

    def _note_failure(self, change: Append, error: StoreError) -> None:
        if not isinstance(error, Conflict):
            self.metrics.commit_failures.inc()
            self.log.error("commit failed", match_id=change.match_id, cause=error.cause)

    def count_new(self, matches: Sequence[Append]) -> None:
        """Account for matches that were written with their tournament, some played to the end."""
        self.metrics.matches_created.inc(len(matches))
        self.metrics.moves.inc(sum(match.move_number for match in matches))
        if finished := sum(match.due is None for match in matches):
            self.metrics.matches_ended.labels("finished").inc(finished)
