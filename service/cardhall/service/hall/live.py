"""The path of every change to a match: check, apply, commit, then publish."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Final, TypeVar

from cardhall import v1
from cardhall.service.clock import SECOND, Timer
from cardhall.service.errors import Refusal
from cardhall.service.hall.autoplay import think, thinker_of, turn_of
from cardhall.service.hall.draft import Draft, listing_of
from cardhall.service.hall.express import Rider
from cardhall.service.hall.house import House
from cardhall.service.hall.replica import Replica
from cardhall.service.match import referee
from cardhall.service.match.position import Position
from cardhall.service.match.record import Record
from cardhall.service.store import Conflict, StoreError

T = TypeVar("T")

# What is due later than this needs no timer, since a sweep of the store will find it in time.
TIMER_HORIZON: Final = 2 * SECOND

_FAR_OFF: Final = 60 * SECOND  # So far beyond the horizon that the clock need not be read again.
_ATTEMPTS: Final = 10


class Overtaken(Conflict):
    """Another server changed the match first. Memory has caught up with it."""


class LiveMatch(Replica):
    def __init__(self, match_id: str, house: House) -> None:
        super().__init__(match_id, house)
        self._autoplay = house.autoplay
        self._timer: Timer | None = None
        self._bot_is_queued = False

    async def change(self, act: Callable[[Draft], T]) -> T:
        """Let `act` add to a draft, and commit that. Cancelling the caller does not stop it."""
        return await self._house.tasks.finish(self._change(act))

    async def _change(self, act: Callable[[Draft], T], attempts: int = _ATTEMPTS) -> T:
        async with self._turnstile:
            if self._house.peers:
                await self._house.uptime.explain_silence()
            if caught_up := self.stale:
                await self._catch_up()
            while True:
                try:
                    return await self._attempt(act, caught_up)
                except Overtaken:
                    attempts, caught_up = attempts - 1, True
                    if not attempts:
                        raise

    async def _attempt(self, act: Callable[[Draft], T], caught_up: bool) -> T:
        position, draft = self.position, self._new_draft()
        overdue = draft.positions.copy()
        try:
            answer = act(draft)
        except Refusal as error:
            refusal = error
        else:
            self._autoplay.advance(draft)
            await self._commit(draft, caught_up)
            return answer
        # What was overdue stands, since the refusal may speak of it, as of a timeout.
        await self._commit(Draft(position, self.record, draft.now, overdue), caught_up)
        raise refusal

    def _new_draft(self) -> Draft:
        """With whatever is overdue already in it."""
        position = self.position
        draft = Draft(position, self.record, max(self._house.clock.now(), position.time))
        if position.timing.clocked or self._due is None or self._due <= draft.now:
            self._autoplay.advance(draft)
        return draft

    async def _commit(self, draft: Draft, caught_up: bool) -> None:
        due = self._autoplay.due(draft.position, draft.now)
        if draft.positions or due != self._due:
            failure: StoreError | None = None
            try:
                await self._house.commit(draft.seal(due), draft)
            except StoreError as error:
                failure = error
            if failure is not None:
                await self._look_after(failure)
                raise failure
            self._adopt(draft)
        elif self._house.peers and not caught_up and await self._catch_up():
            raise Overtaken("the match has moved on")  # No write has vouched for memory.
        self._schedule()

    def _adopt(self, draft: Draft) -> None:
        self.record, self._due, self._minding = draft.record, draft.due, True
        self._publish(draft.positions, draft.encoded)

    async def _look_after(self, error: Exception) -> None:
        """Find out what a failed commit left in the store."""
        self.stale, news = True, False
        with suppress(StoreError):
            news = await self._catch_up()  # Watchers must hear of whatever landed.
        if news and isinstance(error, Conflict):
            raise Overtaken(error.cause) from None

    # The same path in three steps, for hall/express.py

    def draft_at_once(self) -> Draft | None:
        """An empty draft, if there is nothing to wait for and nothing overdue."""
        if self.stale or self._turnstile.locked():
            return None
        if self._house.peers and self._house.uptime.is_silent():
            return None
        draft = self._new_draft()
        return None if draft.positions else draft

    def send(self, draft: Draft, rider: Rider) -> bool:
        """Start to commit a draft just begun, unless it holds more than plain moves."""
        self._autoplay.advance(draft)
        if draft.relists:
            return False
        change = draft.seal(self._autoplay.due(draft.position, draft.now))
        if not self._turnstile.try_to_enter():
            return False
        self._house.express.add(self, draft, change, rider)
        return True

    def conclude(self, draft: Draft) -> None:
        try:
            self._adopt(draft)
            if self._timer or (draft.due or 0) <= draft.now + _FAR_OFF:
                self._schedule()
        finally:
            self._turnstile.leave()

    async def abandon(self, error: Exception) -> None:
        try:
            await self._look_after(error)
        finally:
            self._turnstile.leave()

    # Loading

    async def load(self) -> None:
        await self._house.tasks.finish(self._load())

    async def _load(self) -> None:
        try:
            await self._change(lambda draft: None, attempts=1)  # Such as crediting downtime.
        except StoreError:
            if self.stale:
                raise

    # Time

    def wake(self) -> None:
        """Do whatever is due."""

        def mind(draft: Draft) -> None:
            self._minding = True

        if not self._house.closing:
            self._house.tasks.spawn(self._change(mind, attempts=1))

    def take_over(self) -> None:
        """Do what another server should have done by now."""
        if not (self._bot_is_queued or self._turnstile.locked()):
            self.stale = True
            self.wake()

    def attend(self) -> None:
        """Make sure that what is due soon will be done. Sweeps call this."""
        if self.stale:
            self.wake()
        elif self._timer is None and not self._turnstile.locked():
            self._schedule()

    def _schedule(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
        now = self._house.clock.now()
        if self._due is None or self._due > now + TIMER_HORIZON or self._house.closing:
            return
        if not self._minding:
            return
        if self._due > now or self.position.server_move is None:
            self._timer = self._house.clock.call_at(self._due, self._ring)
        elif not self._bot_is_queued:
            self._bot_is_queued = True
            self._house.tasks.spawn(self._let_bots_play(self.position))

    def _ring(self) -> None:
        self._timer = None
        if self._minding:
            self.wake()

    async def _let_bots_play(self, asked: Position) -> None:
        """Tables of bots queue for a few slots, or thousands of them would crowd out players."""
        house, thinker = self._house, thinker_of(asked)
        index: int | None = None

        def move(draft: Draft) -> None:
            self._bot_is_queued = False
            position, seat = draft.position, draft.position.seat_to_act
            if index is not None and seat is not None and position.move_number == asked.move_number:
                draft.add(referee.move(position, draft.now, seat, index, v1.MoveMade.CAUSE_BOT))

        try:
            async with house.thinking_slots if thinker else house.bot_slots:
                if house.closing:
                    return
                # Another server may have moved meanwhile, and the history gone past the question.
                if thinker and self.position.move_number == asked.move_number:
                    turn = turn_of(asked, self._history or ())
                    index = await house.workers.run(think, thinker, turn)
                await self._change(move, attempts=1)
        except BaseException:
            self._bot_is_queued = False
            raise

    # Erasing

    async def rewrite(self, edit: Callable[[Record], Record]) -> None:
        """Change the record, which unlike the log can be changed after the end."""
        async with self._turnstile:
            for attempts_left in reversed(range(_ATTEMPTS)):
                await self._catch_up()
                record = replace(edit(self.record), revision=self.record.revision + 1)
                listed, self.stale = listing_of(self.position, record), True
                try:
                    await self._house.store.rewrite(self.id, self.position.number, listed)
                    break
                except Conflict:
                    if not attempts_left:
                        raise
            await self._catch_up()
        self._house.lobby_changed.fire()

    async def delete(self) -> None:
        async with self._turnstile:
            self.stale = True
            await self._house.store.delete(self.id)
            self.deleted = True
            self.changed.fire()
        self._house.lobby_changed.fire()
