"""A loaded match that can be changed, and that keeps its own clocks and bots going."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Final, TypeVar, cast

from cardhall import v1
from cardhall.match import referee
from cardhall.match.game_faults import GameFailed
from cardhall.match.milliseconds import SECOND
from cardhall.match.position import Position
from cardhall.match.record import Record
from cardhall.match.refusals import Refusal
from cardhall.service.clock import Timer
from cardhall.service.runtime.autoplay import (
    choose_in_worker,
    due_while_a_bot_thinks,
    server_seat,
    slow_bot_to_act,
    turn_of,
)
from cardhall.service.runtime.changes import ATTEMPTS, Change, ChangeRunner
from cardhall.service.runtime.context import Runtime
from cardhall.service.runtime.draft import Draft
from cardhall.service.runtime.loaded import LoadedMatch
from cardhall.service.store import StoreError

T = TypeVar("T")

# What is due later than this needs no timer, since a sweep of the store will find it in time.
TIMER_HORIZON: Final = 2 * SECOND


class LiveMatch(LoadedMatch):
    def __init__(self, match_id: str, runtime: Runtime, runner: ChangeRunner) -> None:
        super().__init__(match_id, runtime)
        self.runner = runner
        self._timer: Timer | None = None
        self._bot_is_queued = False

    async def change(self, act: Callable[[Draft], T], attempts: int = ATTEMPTS) -> T:
        """Let `act` add to a draft, and commit that. Cancelling the caller does not stop it."""
        change = _AwaitedChange(self, act, attempts)
        change.submit()
        await change.done.wait()
        if change.error is not None:
            raise change.error
        return cast(T, change.answer)

    async def load(self) -> None:
        try:
            await self.change(lambda draft: None, attempts=1)  # Such as crediting downtime.
        except StoreError:
            if self.stale:
                raise

    # Timers and bots

    def wake(self) -> None:
        """Do whatever is due."""

        def take_timers(draft: Draft) -> None:
            self._runs_timers = True

        if not self._runtime.closing:
            self._runtime.tasks.spawn(self.change(take_timers, attempts=1))

    def take_over(self) -> None:
        """Do what another server should have done by now."""
        if not (self._bot_is_queued or self.lock.locked()):
            self.stale = True
            self.wake()

    def ensure_scheduled(self) -> None:
        """Make sure that what is due soon will be done. Sweeps call this."""
        if self.stale:
            self.wake()
        elif self._timer is None and not self.lock.locked():
            self.schedule(self._runtime.clock.now())

    def schedule(self, now: int) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
        runtime, due = self._runtime, self.due
        if due is None or due > now + TIMER_HORIZON or runtime.closing or not self._runs_timers:
            return
        if due > now or (seat := server_seat(self.position)) is None:
            self._timer = runtime.clock.call_at(due, self._on_timer)
            return
        if (also_due := due_while_a_bot_thinks(self.position)) is not None:
            self._timer = runtime.clock.call_at(also_due, self._on_timer)
        if not self._bot_is_queued:
            self._bot_is_queued = True
            runtime.tasks.spawn(self._let_bots_play(self.position, seat))

    def _on_timer(self) -> None:
        self._timer = None
        if self._runs_timers:
            self.wake()

    async def _let_bots_play(self, asked: Position, seat: int) -> None:
        """Matches of bots queue for a few slots, or thousands of them would crowd out players."""
        runtime, slow_bot = self._runtime, slow_bot_to_act(asked)
        index: int | None = None
        fault: GameFailed | None = None
        discards = self.discards

        def is_still_asked(position: Position) -> bool:
            is_same_move = position.move_number == asked.move_number and self.discards == discards
            return is_same_move and seat in position.awaited

        def move(draft: Draft) -> None:
            self._bot_is_queued = False
            position = draft.position
            if not is_still_asked(position):
                return
            if fault is not None:
                draft.add(referee.fail(position, draft.now, fault))
            elif index is not None:
                draft.add(referee.act(position, draft.now, seat, index, v1.MoveMade.CAUSE_BOT))

        try:
            caller = self.record.creator
            if slow_bot:
                slot = await runtime.workers.reserve(caller, slow_bot)
            else:
                slot = await runtime.bot_slots.take(caller)
            with slot:
                if runtime.closing:
                    return
                # The match may have ended, or another server have moved, during the wait.
                if slow_bot and is_still_asked(self.position):
                    turn = turn_of(asked, await self.transcript_to(asked), seat=seat)
                    choice = await choose_in_worker(runtime.workers, slow_bot, turn)
                    if isinstance(choice, GameFailed):
                        fault = choice
                    else:
                        index = choice
                await self.change(move, attempts=1)
        except BaseException:
            self._bot_is_queued = False
            raise

    # Erasing

    async def rewrite(self, edit: Callable[[Record], Record]) -> bool:
        """Change the record, which unlike the log can be changed after the end."""
        async with self.lock:
            self.stale = True
            was_there = await self._runtime.store.rewrite(self.id, edit)
            if self.was_loaded:
                with suppress(Refusal):  # It stays stale, and whoever next asks for it is told.
                    await self.catch_up()
        self._runtime.lobby_changed.fire()
        return was_there

    async def delete(self) -> None:
        async with self.lock:
            self.stale = True
            await self._runtime.store.delete(self.id)
            self.deleted = True
            self.changed.fire()
        self._runtime.damage.forget(self.id)
        self._runtime.lobby_changed.fire()


class _AwaitedChange(Change):
    def __init__(self, match: LiveMatch, act: Callable[[Draft], object], attempts: int) -> None:
        super().__init__(match.runner, match, attempts)
        self.done = asyncio.Event()
        self.answer: object = None
        self.error: Exception | None = None
        self._act = act

    def act(self, draft: Draft) -> None:
        self.answer = self._act(draft)

    def on_done(self, error: Exception | None) -> None:
        self.error = error
        self.done.set()
