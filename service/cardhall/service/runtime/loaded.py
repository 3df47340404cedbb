"""A match's log in memory, and how it catches up with the store."""

import asyncio
from typing import Final

from mypy_extensions import mypyc_attr

from cardhall import v1
from cardhall.engine.history import Transcript
from cardhall.match.position import Position
from cardhall.match.record import Record
from cardhall.match.refusals import Refusal, unknown_match
from cardhall.match.replay.journal import Journal, encode
from cardhall.match.replay.loop import redo
from cardhall.match.replay.paced import replayed
from cardhall.service.runtime.context import Runtime
from cardhall.service.runtime.draft import Draft
from cardhall.service.runtime.match_lock import MatchLock
from cardhall.service.runtime.rebuilding import check_digest
from cardhall.service.runtime.signal import Signal
from cardhall.service.store import Head, StoredMatch, short_digest

_MOST_POSITIONS_KEPT: Final = 64


@mypyc_attr(weakrefs=True)
class LoadedMatch:
    position: Position  # The latest that is known to be committed.
    record: Record

    def __init__(self, match_id: str, runtime: Runtime) -> None:
        self.id = match_id
        self.journal = Journal()
        self.changed = Signal()
        self.stale = True  # The store may know more than memory does.
        self.deleted = False
        # How often memory has been thrown away because a failover or a restore lost its history.
        self.discards = 0
        self.used_at = 0
        self._runtime = runtime
        self.lock = MatchLock()
        self.due: int | None = None
        self._runs_timers = True  # What falls due is left to the server that wrote last.
        self._queued_refresh: asyncio.Task[None] | None = None
        self._latest: list[Position] = []  # The last commit's, which saves watchers a replay.
        self._told: tuple[Position, Transcript] | None = None  # transcript_to()'s last answer.

    @property
    def was_loaded(self) -> bool:
        return hasattr(self, "position")

    @property
    def head(self) -> Head:
        position = self.position
        return Head(self.id, position.number, short_digest(position.digest), self.record.revision)

    def position_after(self, earlier: Position) -> Position:
        latest = self._latest
        if latest and (index := earlier.number + 1 - latest[0].number) >= 0:
            return latest[index]
        return redo(earlier, self.journal.entry(earlier.number + 1))

    async def transcript_to(self, until: Position) -> Transcript:
        start, transcript = Position.opening(until.setup.header), Transcript(until.setup.game)
        discards = self.discards
        if self._told is not None and self._told[0].number <= until.number:
            start, transcript = self._told[0], self._told[1].copy()
        async for position in self.journal.replay(start, until.number):
            position.add_to(transcript)
        if discards == self.discards:
            self._told = until, transcript
        return transcript

    def refresh(self) -> asyncio.Task[None]:
        """Catch up with the other servers. Callers share a read that has not yet begun."""

        async def refresh() -> None:
            async with self.lock:
                self._queued_refresh = None
                try:
                    await self.catch_up()
                except Refusal:
                    self.stale = True  # Now even a caller that allows stale must reload.
                    raise

        if self._queued_refresh is None:
            self._queued_refresh = self._runtime.tasks.spawn(refresh())
        return self._queued_refresh

    def on_change_elsewhere(self) -> None:
        if self.changed.listeners or self.lock.locked():
            self.refresh()
        else:
            self.stale, self._runs_timers = True, False

    async def catch_up(self) -> bool:
        """Make memory agree with the store, under the lock. Gives whether it had to change."""
        known = self.head if self.was_loaded else None
        if known is None or not await self._extend_from_store(known):
            await self._load_whole()
        self.stale = False
        if has_changed := self.head != known:
            self.changed.fire()
        return has_changed

    async def _extend_from_store(self, known: Head) -> bool:
        """False if the stored log does not continue the one in memory, which is left as it is."""
        stored, peers = await self._read(known), self._runtime.peers
        try:
            positions = await _positions_after(self.position, stored)
        except Exception:  # Another history's entries can make the rules fail in any way.
            return False
        self.record, self.due = stored.record, stored.due
        for position in positions:
            self._advance_to(position, encode([position])[0])
        if positions:
            keep = self.changed.listeners and len(positions) <= _MOST_POSITIONS_KEPT
            self._latest, self._runs_timers = positions if keep else [], False
        self._runs_timers |= not peers
        return True

    async def _load_whole(self) -> None:
        runtime, before = self._runtime, self.position if self.was_loaded else None
        self.stale = True
        try:
            stored = await self._read(None)
            journal, position = await runtime.held_matches.rebuilt(self.id, stored)
            if before is not None and position.setup.created != before.setup.created:
                raise self._note_deleted()  # A deleted rematch has been opened again.
            self.journal, self.position, self._latest, self._told = journal, position, [], None
            self.record, self.due, self._runs_timers = stored.record, stored.due, True
        finally:
            if before is not None:
                self.discards += 1
                self.changed.fire()
        runtime.damage.forget(self.id)
        if before is not None:
            runtime.metrics.histories_lost.inc()
            runtime.log.warning(
                "the store has lost part of a match",
                match_id=self.id,
                moves_in_memory=before.move_number,
                moves_stored=position.move_number,
            )

    async def _read(self, known: Head | None) -> StoredMatch:
        runtime, stored = self._runtime, None
        with runtime.damage.guard(self.id):
            if known and runtime.peers and not self.deleted:
                stored = await runtime.peers.load_after(known)
            elif not self.deleted:
                stored = await runtime.store.load(self.id)
        if stored is None:
            raise self._note_deleted()
        return stored

    def _note_deleted(self) -> Refusal:
        self.stale = self.deleted = True
        self.changed.fire()
        return unknown_match(self.id)

    def publish(self, draft: Draft) -> None:
        """Adopt a committed draft, and tell the watchers."""
        self.record, self.due, self._runs_timers = draft.record, draft.due, True
        for index, position in enumerate(draft.positions):
            self._advance_to(position, draft.encoded[index])
        self._latest = draft.positions if self.changed.listeners else []
        self.changed.fire()

    def schedule(self, now: int) -> None:
        """Arrange for whatever is due next. It is called after each change."""
        raise NotImplementedError

    def _advance_to(self, position: Position, encoded: bytes) -> None:
        self.position = position
        self.journal.add(position, encoded)


async def _positions_after(start: Position, stored: StoredMatch) -> list[Position]:
    entries = [it for it in v1.Log.FromString(stored.journal).entries if it.number > start.number]
    positions = []
    async for position in replayed(start, entries):
        positions.append(position)
    check_digest(positions[-1] if positions else start, stored)
    return positions
