"""Runs one tournament. Each step starts from what is stored, so any server can take the next."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Final

from cardhall import v1
from cardhall.arena import entries, rulings
from cardhall.arena.bout import Bout
from cardhall.arena.entries import Entry
from cardhall.arena.ledger import Ledger
from cardhall.arena.play import dealer
from cardhall.arena.play.assignment import Assignment, result_of
from cardhall.arena.play.crew import Crew
from cardhall.arena.play.live import LiveTournament
from cardhall.arena.play.workforce import Contract
from cardhall.service.api.backend import Backend
from cardhall.service.api.playing import is_error
from cardhall.service.clock import SECOND, millis
from cardhall.service.errors import Refusal
from cardhall.service.hall.draft import Draft
from cardhall.service.match import referee
from cardhall.service.store import Attendance, Conflict, Receipt, TooManyLive

LEASE: Final = 6 * SECOND  # How long an entrant stays present after its server stops saying so.

# A match that ends on this server says so at once. Polling finds the others.
_POLL_INTERVAL: Final = 2 * SECOND


class Director:
    def __init__(
        self,
        tournament_id: str,
        backend: Backend,
        cores: asyncio.Semaphore,
        contract: Contract | None,
        server_start: int,
    ) -> None:
        self.tournament = LiveTournament(tournament_id, backend.house)
        self.followers = 0
        self._streams: set[str] = set()  # The entrants' streams that this server holds.
        self._backend = backend
        self._server_start = server_start
        self._crew = Crew(self.tournament, backend, cores, contract, self.wake)
        self._ended: set[str] = set()
        self._next_poll = 0
        self._woken = False
        self._crew_claim = False, 0  # Whether it was granted, and when to ask again.

    async def change(
        self, decide: Callable[[Ledger], tuple[Sequence[Entry], Receipt | None]]
    ) -> None:
        """Commit what `decide` gives. Cancelling the caller does not stop it."""

        async def commit(ledger: Ledger) -> None:
            made, receipt = decide(ledger)
            await self.tournament.commit(made, receipt=receipt)
            with suppress(Conflict):  # Whoever got in first lists it.
                await self.tournament.relist()

        async def change() -> None:
            try:
                await self.tournament.change(commit)
            finally:
                self.wake()

        await self._backend.house.tasks.finish(change())

    @contextmanager
    def followed(self) -> Iterator[None]:
        """Keeps the tournament in memory, and up to date with other servers."""
        self.followers += 1
        try:
            yield
        finally:
            self.followers -= 1

    async def arrive(self, entrant: int, stream: str, capacity: int, forced_moves: bool) -> None:
        backend, tournament = self._backend, self.tournament
        self._streams.add(stream)

        async def arrive() -> None:
            async with tournament.turn():
                if stream in self._streams:
                    until = backend.clock.now() + LEASE
                    attendance = Attendance(entrant, stream, capacity, forced_moves, until)
                    await backend.store.tournaments.attend(tournament.id, attendance)
                    await tournament.look_who_is_here()
            self.wake()

        await backend.house.tasks.finish(arrive())

    def leave(self, stream: str) -> None:
        backend, tournament = self._backend, self.tournament
        self._streams.discard(stream)

        async def leave() -> None:
            async with tournament.turn():
                await backend.store.tournaments.renew(tournament.id, [stream], backend.clock.now())
                await tournament.look_who_is_here()

        backend.house.tasks.spawn(leave())

    def match_ended(self, match_id: str) -> None:
        self._ended.add(match_id)
        self.wake()

    def wake(self) -> None:
        """Do whatever is due. Wakings that come during a step share the next one."""
        if not self._woken and not self._backend.house.closing:
            self._woken = True
            self._backend.house.tasks.spawn(self._step())

    async def _step(self) -> None:
        tournament, backend = self.tournament, self._backend
        began = False
        try:
            async with tournament.turn() as ledger:
                self._woken, began = False, True
                await self._take_attendance()
                await tournament.commit(await self._results(ledger))
                while made := rulings.overdue(ledger, backend.clock.now(), backend.limits):
                    await tournament.commit(made)
                for bout in list(ledger.running.values()):
                    await self._enforce(ledger, bout)
                if ledger.status == v1.TOURNAMENT_STATUS_RUNNING:
                    if self._crew.may_play():
                        self._crew.muster(await self._has_the_crew(ledger))
                    if await self._deal(ledger):
                        return self.wake()
                await tournament.relist()
        except Conflict:
            self._next_poll = 0  # The winner's hint brings the next step, with no result lost.
        except TooManyLive:
            pass  # Another match took the last place. The next sweep counts again.
        finally:
            if not began:
                self._woken = False

    async def _has_the_crew(self, ledger: Ledger) -> bool:
        """One server at a time plays the built-in bots' matches, or each would play them all."""
        peers, now = self._backend.house.peers, self._backend.clock.now()
        if peers is None:
            return True
        if now >= self._crew_claim[1]:
            self._crew_claim = await peers.claim(ledger.id, now, now + LEASE), now + LEASE // 3
        return self._crew_claim[0]

    async def _take_attendance(self) -> None:
        tournament, now = self.tournament, self._backend.clock.now()
        held = [each for each in tournament.attendance.values() if each.stream in self._streams]
        if any(each.until - now <= LEASE // 2 for each in held):
            streams = [each.stream for each in held]
            await self._backend.store.tournaments.renew(tournament.id, streams, now + LEASE)
        await tournament.look_who_is_here()

    async def _results(self, ledger: Ledger) -> list[Entry]:
        now = self._backend.clock.now()
        ended, self._ended = self._ended, set()
        bouts = list(ledger.running.values())
        if now >= self._next_poll:
            self._next_poll = now + _POLL_INTERVAL
        else:
            bouts = [bout for bout in bouts if bout.match_id in ended]
        return [it for it in await asyncio.gather(*map(self._result, bouts)) if it is not None]

    async def _result(self, bout: Bout) -> entries.Ended | None:
        store = self._backend.store
        listed = await store.describe(bout.match_id)
        if listed is None:
            return entries.Ended(bout.number)
        match = listed.summary
        if not match.HasField("outcome"):
            return None
        errors = Counter(it.seat for it in await store.incidents(bout.match_id) if is_error(it))
        stored = await store.load(bout.match_id) if any(s.forfeited for s in match.seats) else None
        log = v1.Log.FromString(stored.journal).entries if stored else ()
        return result_of(bout.number, match, errors, log)

    async def _enforce(self, ledger: Ledger, bout: Bout) -> None:
        """Abort a match that no longer counts, and take the disqualified out of one that does."""

        def enforce(draft: Draft) -> None:
            if bout.struck_out:
                return draft.add(referee.end(draft.position, draft.now, v1.MATCH_STATUS_ABORTED))
            for seat, entrant in enumerate(bout.entrants):
                chair = draft.position.seats[seat]
                if entrant in ledger.disqualified and not (chair.bot or chair.forfeited):
                    reason = v1.SeatForfeited.REASON_DISQUALIFIED
                    draft.add(referee.forfeit(draft.position, draft.now, seat, reason))
            return None

        if bout.struck_out or ledger.disqualified.intersection(bout.entrants):
            with suppress(Refusal):  # It is over already, or else the next step tries again.
                await (await self._backend.hall.find(bout.match_id)).change(enforce)

    async def _deal(self, ledger: Ledger) -> bool:
        """Whether anything was dealt."""
        backend, present = self._backend, self.tournament.present
        creator, now = ledger.created.creator, backend.clock.now()
        most = min(
            ledger.settings.concurrency - len(ledger.running),
            backend.limits.live_matches - await backend.store.tournaments.live_matches(creator),
        )
        capacities = {entrant: each.capacity for entrant, each in present.items()}
        seated = dealer.for_outside_bots(ledger, capacities, self._late(ledger, now), most)
        del seated[backend.creations.take(creator, now, len(seated)) :]
        forced_moves = {entrant for entrant, each in present.items() if each.forced_moves}
        made: list[Entry] = []
        matches = []
        for bout, (fixture, forfeits, walkover) in enumerate(seated, len(ledger.bouts)):
            assignment = Assignment.of(ledger, fixture, now)
            if walkover:
                made += assignment.dealt(""), assignment.walkover(bout, forfeits)
            else:
                matches.append(
                    backend.hall.first_append(assignment.started(forfeits, forced_moves))
                )
                made.append(assignment.dealt(matches[-1].match_id))
        await self.tournament.commit(made, matches)
        backend.house.count_new(matches)
        for match in matches:
            if match.due is None:
                self._ended.add(match.match_id)
            backend.hall.attend_if_due(match)
        return bool(made)

    def _late(self, ledger: Ledger, now: int) -> set[int]:
        """The outside bots that have been away too long, not counting when the server was."""
        attendance, uptime = self.tournament.attendance, self._backend.house.uptime
        late = set()
        for number, entrant in enumerate(ledger.entrants):
            if not entrant.bot and number not in self.tournament.present:
                seen = attendance[number].until if number in attendance else 0
                since = max(seen, ledger.status_time, self._server_start)
                away = now - since - uptime.lost_since(since, now)
                if away >= millis(ledger.settings.show_up_limit):
                    late.add(number)
        return late
