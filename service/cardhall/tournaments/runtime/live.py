"""One tournament in memory, and the path of every change: catch up, decide, commit, publish."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from itertools import chain
from typing import Final, Generic, TypeVar, cast

from cardhall import v1
from cardhall.match.refusals import Reason, Refusal
from cardhall.service.tournament_host import (
    Append,
    Attendance,
    Conflict,
    Damaged,
    Receipt,
    Signal,
    StoredTournament,
    TournamentAppend,
    TournamentHost,
    digest_after,
)
from cardhall.tournaments.reports.standings import summary_of, with_entrants, with_results
from cardhall.tournaments.scheduling import decisions
from cardhall.tournaments.state import entries
from cardhall.tournaments.state.entries import Entry
from cardhall.tournaments.state.formats import State, new_state
from cardhall.workers.slices import Sliced

T = TypeVar("T")
S = TypeVar("S", bound=State)

_MOST_QUICK_ENTRANTS: Final = 32  # Standings with more are worked out by a worker.


def unknown_tournament(tournament_id: str) -> Refusal:
    return Refusal(Reason.UNKNOWN_TOURNAMENT, f"there is no tournament {tournament_id[:80]!r}")


class LiveTournament(Generic[S]):
    state: S  # Only what is known to be committed.

    def __init__(self, tournament_id: str, host: TournamentHost) -> None:
        self.id = tournament_id
        self.attendance: dict[int, Attendance] = {}  # Each entrant's latest stream, on any server.
        self.present: dict[int, Attendance] = {}  # Those of them that are open.
        self.changed = Signal()
        self.loaded = False
        self.deleted = False
        self.discards = 0  # As a match's.
        self._host = host
        self._store = host.tournaments
        self._lock = asyncio.Lock()
        self._commit_count = 0
        self._digest = 0
        self._listed: tuple[v1.Tournament, int | None] | None = None
        self._shown: tuple[int, asyncio.Task[v1.Tournament]] | None = None

    @asynccontextmanager
    async def locked(self, on_acquired: Callable[[], None] = lambda: None) -> AsyncIterator[S]:
        """Sole use of an up-to-date state. Another server may still win the race to commit."""
        async with self._lock:
            on_acquired()
            await self._catch_up()
            yield self.state

    async def change(self, act: Callable[[S], Awaitable[T]]) -> T:
        """Act under the lock, and again for as long as other servers get in first."""
        tried_at = None
        while True:
            async with self.locked() as state:
                before, tried_at = tried_at, self._digest
                try:
                    return await act(state)
                except Conflict:
                    if not self._host.has_peers or before == self._digest:
                        raise

    async def refresh(self) -> None:
        async with self.locked():
            pass

    async def commit(
        self,
        new_entries: Sequence[Entry],
        matches: Sequence[Append] = (),
        receipt: Receipt | None = None,
    ) -> None:
        """Under the lock. The entries and the new matches land together or not at all."""
        if new_entries or receipt:
            # Due at once, so that a sweep updates the listing if this server stops first.
            await self._append(new_entries, 0, matches, receipt)
            await self._host.in_slices(self.state.apply(new_entries))
            await self._host.in_slices(self.state.recount())
            self.changed.fire()

    async def save_snapshot(self, snapshot: Iterable[Entry]) -> None:
        """Under the lock. It replaces the stored log, so that loading stays quick."""
        await self._append(snapshot, 0, is_snapshot=True)

    async def update_listing(self) -> None:
        """Under the lock: store the tournament's summary, and when it is next due."""
        due = decisions.due(self.state, self._host.limits)
        if self._listed != (summary_of(self.state), due):
            await self._append([], due)

    async def load_attendance(self) -> None:
        """Under the lock."""
        now = self._host.now()
        self.attendance = {each.entrant: each for each in await self._store.attendance(self.id)}
        before = {each.stream for each in self.present.values()}
        self.present = {who: each for who, each in self.attendance.items() if each.until > now}
        if before != {each.stream for each in self.present.values()}:
            self.changed.fire()

    async def shown(self) -> v1.Tournament:
        """With its standings: one fit for each change, however many are watching."""
        if self._shown is None or self._shown[0] != self.changed.version:
            self._shown = self.changed.version, self._host.tasks.spawn(self._with_standings())
        try:
            return await asyncio.shield(self._shown[1])
        except Exception:
            self._shown = None
            raise

    def forget(self) -> None:
        self.deleted = True
        self.changed.fire()

    async def _with_standings(self) -> v1.Tournament:
        state: State = self.state
        tournament = with_entrants(state, self.present.keys())
        totals = state.totals()
        is_long = totals.is_large or len(state.entrants) > _MOST_QUICK_ENTRANTS
        return await self._host.off_the_loop(
            with_results, tournament, totals, caller=state.created.creator, is_long=is_long
        )

    async def _append(
        self,
        new_entries: Iterable[Entry],
        due: int | None,
        matches: Sequence[Append] = (),
        receipt: Receipt | None = None,
        is_snapshot: bool = False,
    ) -> None:
        summary = summary_of(self.state)
        body = await self._host.in_slices(entries.encode(new_entries))
        most_live = self._host.limits.live_matches
        self._listed = None
        change = TournamentAppend(
            summary, self._digest, body, due, matches, most_live, receipt, is_snapshot
        )
        await self._store.append(change)
        self._commit_count, self._digest = self._commit_count + bool(body), change.digest
        self._listed = summary, due

    async def _catch_up(self) -> None:
        stored = await self._load(after=self._commit_count)
        if self._commit_count and not self._follows(stored):
            stored = await self._start_again()
        if not self._follows(stored):
            raise self._damaged("its log does not have the digest that was stored with it")
        await self._host.in_slices(self._replay(stored.bodies))
        self._commit_count, self._digest = stored.commit_count, stored.digest
        if not self.loaded:
            await self.load_attendance()
            self.loaded = True
        if stored.bodies:
            self._listed = None
            self.changed.fire()

    def _replay(self, bodies: Sequence[bytes]) -> Sliced[None]:
        """A log that begins anew is built up beside the old state, which readers still see."""
        state = None
        for body in bodies:
            log = entries.decode(body)
            if isinstance(first := next(log), entries.Created):
                state = cast(S, new_state(self.id, first))
            state = state or self.state
            yield from state.apply(chain([first], log))
        if state is not None:
            yield from state.recount()
            self.state = state

    def _follows(self, stored: StoredTournament) -> bool:
        """Whether its commits continue those in memory, or else begin with the whole state."""
        return any(digest_after(it, stored.bodies) == stored.digest for it in (self._digest, 0))

    async def _start_again(self) -> StoredTournament:
        """A failover or a restore has lost commits that memory has."""
        stored = await self._load(after=0)
        self._host.report_lost_history(
            self.id,
            commits_in_memory=self._commit_count,
            commits_stored=stored.commit_count,
        )
        self._commit_count, self._digest, self.loaded = 0, 0, False
        self.discards += 1
        return stored

    async def _load(self, after: int) -> StoredTournament:
        try:
            stored = None if self.deleted else await self._store.load(self.id, after)
        except Damaged as error:
            raise self._damaged(error.cause) from None
        if stored is None:
            self.forget()
            raise unknown_tournament(self.id)
        return stored

    def _damaged(self, cause: str) -> Refusal:
        return self._host.report_damage(self.id, cause)
