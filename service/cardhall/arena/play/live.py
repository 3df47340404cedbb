"""One tournament in memory, and the path of every change: catch up, decide, commit, publish."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import TypeVar

from cardhall import v1
from cardhall.arena import entries, rulings
from cardhall.arena.entries import Entry
from cardhall.arena.ledger import Ledger
from cardhall.arena.standings import summary_of, with_standings
from cardhall.service.errors import Reason, Refusal
from cardhall.service.hall.house import House
from cardhall.service.hall.signal import Signal
from cardhall.service.store import Append, Attendance, Conflict, Receipt, TournamentAppend

T = TypeVar("T")


def unknown_tournament(tournament_id: str) -> Refusal:
    return Refusal(Reason.UNKNOWN_TOURNAMENT, f"there is no tournament {tournament_id[:80]!r}")


class LiveTournament:
    ledger: Ledger  # Only what is known to be committed.

    def __init__(self, tournament_id: str, house: House) -> None:
        self.id = tournament_id
        self.attendance: dict[int, Attendance] = {}  # Each entrant's latest stream, on any server.
        self.present: dict[int, Attendance] = {}  # Those of them that are open.
        self.changed = Signal()
        self.loaded = False
        self.deleted = False
        self._house = house
        self._store = house.store.tournaments
        self._turnstile = asyncio.Lock()
        self._commit_count = 0
        self._listed: tuple[v1.Tournament, int | None] | None = None
        self._shown: tuple[int, asyncio.Task[v1.Tournament]] | None = None

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[Ledger]:
        """Sole use of an up-to-date ledger. Another server may still win the race to commit."""
        async with self._turnstile:
            await self._catch_up()
            yield self.ledger

    async def change(self, act: Callable[[Ledger], Awaitable[T]]) -> T:
        """Act in a turn, and in another for as long as other servers get in first."""
        tried_at = None
        while True:
            async with self.turn() as ledger:
                before, tried_at = tried_at, self._commit_count
                try:
                    return await act(ledger)
                except Conflict:
                    if not self._house.peers or before == self._commit_count:
                        raise

    async def refresh(self) -> None:
        async with self.turn():
            pass

    async def commit(
        self, made: Sequence[Entry], matches: Sequence[Append] = (), receipt: Receipt | None = None
    ) -> None:
        """During a turn. The entries and the new matches land together, or not at all."""
        if made or receipt:
            # Due at once, so that a sweep finishes the job if this server stops before relist().
            await self._append(made, 0, matches, receipt)
            for entry in made:
                self.ledger.apply(entry)
            self.changed.fire()

    async def relist(self) -> None:
        """During a turn: store how the tournament is now to be listed, and when it is next due."""
        due = rulings.due(self.ledger, self._house.limits)
        if self._listed != (summary_of(self.ledger), due):
            await self._append([], due)

    async def look_who_is_here(self) -> None:
        """During a turn."""
        now = self._house.clock.now()
        self.attendance = {each.entrant: each for each in await self._store.attendance(self.id)}
        before = {each.stream for each in self.present.values()}
        self.present = {who: each for who, each in self.attendance.items() if each.until > now}
        if before != {each.stream for each in self.present.values()}:
            self.changed.fire()

    async def shown(self) -> v1.Tournament:
        """With its standings: one fit for each change, however many are watching."""
        if self._shown is None or self._shown[0] != self.changed.version:
            fitting = with_standings(self.ledger, set(self.present))
            self._shown = self.changed.version, self._house.tasks.spawn(fitting)
        return await asyncio.shield(self._shown[1])

    def forget(self) -> None:
        self.deleted = True
        self.changed.fire()

    async def _append(
        self,
        made: Sequence[Entry],
        due: int | None,
        matches: Sequence[Append] = (),
        receipt: Receipt | None = None,
    ) -> None:
        summary, body = summary_of(self.ledger), entries.encode(made) if made else b""
        most_live = self._house.limits.live_matches
        self._listed = None
        await self._store.append(
            TournamentAppend(summary, self._commit_count, body, due, matches, most_live, receipt)
        )
        self._commit_count += bool(made)
        self._listed = summary, due

    async def _catch_up(self) -> None:
        bodies = None if self.deleted else await self._store.load(self.id, self._commit_count)
        if bodies is None:
            self.forget()
            raise unknown_tournament(self.id)
        for body in bodies:
            for entry in entries.decode(body):
                if isinstance(entry, entries.Created):
                    self.ledger = Ledger(self.id, entry)
                else:
                    self.ledger.apply(entry)
            self._commit_count += 1
            await asyncio.sleep(0)  # A long log does not hold up the event loop.
        if not self.loaded:
            await self.look_who_is_here()
            self.loaded = True
        if bodies:
            self._listed = None
            self.changed.fire()
