"""A match's log in memory, and how it catches up with the store."""

import asyncio
from typing import Final

from mypy_extensions import mypyc_attr

from cardhall import v1
from cardhall.bots import thinks
from cardhall.engine.events import Event, RoundStarted
from cardhall.service.errors import unknown_match
from cardhall.service.hall.house import House
from cardhall.service.hall.signal import Signal
from cardhall.service.hall.turnstile import Turnstile
from cardhall.service.match.journal import Journal, encode
from cardhall.service.match.position import Position
from cardhall.service.match.record import Record
from cardhall.service.match.replay import redo, replayed
from cardhall.service.store import Head, StoreError

_MOST_POSITIONS_KEPT: Final = 64


@mypyc_attr(weakrefs=True)
class Replica:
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
        self._turnstile = Turnstile()
        self._due: int | None = None
        self._minding = True  # What falls due is left to the server that wrote last.
        self._queued_refresh: asyncio.Task[None] | None = None
        self._latest: list[Position] = []  # The last commit's, which saves watchers a replay.
        self._history: list[Event] | None = None  # This round's, if a bot here needs it.

    @property
    def was_loaded(self) -> bool:
        return hasattr(self, "position")

    @property
    def head(self) -> Head:
        position = self.position
        return Head(self.id, position.setup.created, position.number, self.record.revision)

    def position_after(self, earlier: Position) -> Position:
        latest = self._latest
        if latest and (index := earlier.number + 1 - latest[0].number) >= 0:
            return latest[index]
        return redo(earlier, self.journal.entry(earlier.number + 1))

    def refresh(self) -> asyncio.Task[None]:
        """Catch up with the other servers. Callers share a look that has not yet begun."""

        async def refresh() -> None:
            async with self._turnstile:
                self._queued_refresh = None
                try:
                    await self._catch_up()
                except StoreError:
                    self.stale = True  # Not even a hurried caller may trust it now.
                    raise

        if self._queued_refresh is None:
            self._queued_refresh = self._house.tasks.spawn(refresh())
        return self._queued_refresh

    def hear_of_change(self) -> None:
        if self.changed.listeners or self._turnstile.locked():
            self.refresh()
        else:
            self.stale, self._minding = True, False

    async def _catch_up(self) -> bool:
        """Whether the store knew more than memory did."""
        known, peers = self.head if self.was_loaded else None, self._house.peers
        if self.deleted:
            stored = None
        elif known and peers:
            stored = await peers.load_after(known)
        else:
            stored = await self._house.store.load(self.id)
        if stored is None:
            self.stale = self.deleted = True
            self.changed.fire()
            raise unknown_match(self.id)
        log = v1.Log.FromString(stored.journal)
        self.record, self._due = stored.record, stored.due
        if known is None:
            opening = Position.opening(log.header)
            self._advance_to(opening, encode([opening])[0])
        if entries := [entry for entry in log.entries if entry.number > self.position.number]:
            await self._replay(entries)
            self._minding = known is None or not peers
        self.stale = False
        if news := self.head != known:
            self.changed.fire()
        return news

    async def _replay(self, entries: list[v1.LogEntry]) -> None:
        self._latest = []
        keep = self.changed.listeners and len(entries) <= _MOST_POSITIONS_KEPT
        async for position in replayed(self.position, entries):
            self._advance_to(position, encode([position])[0])
            if keep:
                self._latest.append(position)

    def _publish(self, positions: list[Position], encoded: list[bytes]) -> None:
        for index, position in enumerate(positions):
            self._advance_to(position, encoded[index])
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
