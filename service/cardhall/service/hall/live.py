"""One match in memory, and the path of every change to it: check, apply, commit, then publish."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Final, TypeVar

from cardhall import v1
from cardhall.bots import thinks
from cardhall.engine.events import Event, RoundStarted
from cardhall.service.clock import SECOND, Timer
from cardhall.service.errors import Refusal, unknown_match
from cardhall.service.hall.autoplay import think, thinker_of, turn_of
from cardhall.service.hall.draft import Draft, append_for, listing_of
from cardhall.service.hall.house import House, Signal
from cardhall.service.match import referee
from cardhall.service.match.journal import Journal, encode, replayed
from cardhall.service.match.position import Position
from cardhall.service.match.record import Record
from cardhall.service.match.replay import redo
from cardhall.service.store import StoreError

T = TypeVar("T")

# What is due later than this needs no timer, since a sweep of the store will find it in time.
TIMER_HORIZON: Final = 2 * SECOND


class LiveMatch:
    position: Position  # The latest that is known to be committed.
    record: Record

    def __init__(self, match_id: str, house: House) -> None:
        self.id = match_id
        self.journal = Journal()
        self.changed = Signal()
        self.stale = True  # The store may know more than memory does.
        self.deleted = False
        self.used_at = 0
        self._house = house
        self._turnstile = asyncio.Lock()
        self._due: int | None = None
        self._timer: Timer | None = None
        self._bot_is_queued = False
        self._latest: list[Position] = []  # The last commit's, which saves watchers a replay.
        self._history: list[Event] | None = None  # This round's, if a bot here needs it.

    async def change(self, act: Callable[[Draft], T]) -> T:
        """Let `act` add to a draft, and commit that. Cancelling the caller does not stop it."""
        return await self._house.tasks.finish(self._change(act))

    async def _change(self, act: Callable[[Draft], T]) -> T:
        autoplay = self._house.autoplay
        async with self._turnstile:
            if self.stale:
                await self._catch_up()
            position = self.position
            draft = Draft(position, self.record, max(self._house.clock.now(), position.time))
            if position.setup.timing.clocked or self._due is None or self._due <= draft.now:
                autoplay.advance(draft)
            overdue = draft.positions.copy()
            try:
                answer = act(draft)
            except Refusal:
                # What was overdue stands, since the refusal may speak of it, as of a timeout.
                await self._commit(Draft(position, self.record, draft.now, overdue))
                raise
            autoplay.advance(draft)
            await self._commit(draft)
            return answer

    async def _commit(self, draft: Draft) -> None:
        position, encoded = draft.position, encode(draft.positions)
        due = self._house.autoplay.due(position, draft.now)
        if draft.positions or due != self._due:
            relist = any(not each.made or each.changes_seats for each in draft.positions)
            listed = listing_of(position, draft.record) if relist else None
            body = b"".join(encoded)
            change = append_for(position, draft.start.number, body, due, listed, draft.receipt)
            try:
                await self._house.commit(change, draft)
            except StoreError:
                self.stale = True
                with suppress(StoreError):
                    await self._catch_up()  # Watchers must hear of whatever landed.
                raise
            self.record, self._due = draft.record, due
            self._publish(draft.positions, encoded)
        self._schedule()

    def _publish(self, positions: list[Position], encoded: list[bytes]) -> None:
        for position, part in zip(positions, encoded, strict=True):
            self._advance_to(position, part)
        self._latest = positions if self.changed.listeners else []
        self.changed.fire()

    def _advance_to(self, position: Position, encoded: bytes) -> None:
        self.position = position
        self.journal.add(position, encoded)
        if position.kind == "start" and any(thinks(it.bot) for it in position.seats if it.bot):
            self._history = []
        if self._history is not None:
            for event in position.events:
                if isinstance(event, RoundStarted):
                    self._history.clear()
                self._history.append(event)

    # Loading

    async def ready(self) -> None:
        """Load the match, unless memory is known to be right."""
        if self.stale:
            await self._house.tasks.finish(self._load())

    async def _load(self) -> None:
        try:
            await self._change(lambda draft: None)  # Such as crediting downtime to its clock.
        except StoreError:
            if self.stale:
                raise

    async def _catch_up(self) -> None:
        if not self.stale:
            return
        stored = None if self.deleted else await self._house.store.load(self.id)
        if stored is None:
            self.deleted = True
            self.changed.fire()
            raise unknown_match(self.id)
        log = v1.Log.FromString(stored.journal)
        self.record, self._due, self._latest = stored.record, stored.due, []
        if not hasattr(self, "position"):
            opening = Position.opening(log.header)
            self._advance_to(opening, *encode([opening]))
        async for position in replayed(self.position, log.entries[self.position.number :]):
            self._advance_to(position, *encode([position]))
        self.stale = False
        self.changed.fire()

    def position_after(self, earlier: Position) -> Position:
        latest = self._latest
        if latest and (index := earlier.number + 1 - latest[0].number) >= 0:
            return latest[index]
        return redo(earlier, self.journal.entry(earlier.number + 1))

    # Time

    def wake(self) -> None:
        """Do whatever is due."""
        if not self._house.closing:
            self._house.tasks.spawn(self._change(lambda draft: None))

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
        if self._due > now or self.position.server_move is None:
            self._timer = self._house.clock.call_at(self._due, self._ring)
        elif not self._bot_is_queued:
            self._bot_is_queued = True
            self._house.tasks.spawn(self._let_bots_play(self.position))

    def _ring(self) -> None:
        self._timer = None
        self.wake()

    async def _let_bots_play(self, asked: Position) -> None:
        """Tables of bots queue for a few slots, or thousands of them would crowd out players."""
        house, thinker, index = self._house, thinker_of(asked), None

        def move(draft: Draft) -> None:
            self._bot_is_queued = False
            position, seat = draft.position, draft.position.seat_to_act
            if index is not None and seat is not None and position.move_number == asked.move_number:
                draft.add(referee.move(position, draft.now, seat, index, v1.MoveMade.CAUSE_BOT))

        try:
            async with house.thinking_slots if thinker else house.bot_slots:
                if house.closing:
                    return
                if thinker:
                    turn = turn_of(asked, self._history or ())
                    index = await house.workers.run(think, thinker, turn)
                await self._change(move)
        except BaseException:
            self._bot_is_queued = False
            raise

    # Erasing

    async def rewrite(self, edit: Callable[[Record], Record]) -> None:
        """Change the record, which unlike the log can be changed after the end."""
        async with self._turnstile:
            await self._catch_up()
            self.stale = True
            await self._house.store.rewrite(self.id, listing_of(self.position, edit(self.record)))
            await self._catch_up()
        self._house.lobby_changed.fire()

    async def delete(self) -> None:
        async with self._turnstile:
            self.stale = True
            await self._house.store.delete(self.id)
            self.deleted = True
            self.changed.fire()
        self._house.lobby_changed.fire()
