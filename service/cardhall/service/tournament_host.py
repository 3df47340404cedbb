"""All of the service that tournaments may use."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Sequence
from dataclasses import replace
from time import perf_counter
from typing import Final, TypeVar

from cardhall import v1
from cardhall.match.record import Record
from cardhall.match.refusals import Refusal
from cardhall.service.access.callers import Caller
from cardhall.service.access.hidden_cards import cards_are_open
from cardhall.service.access.keys import Scope
from cardhall.service.access.policy import check_scope, refused
from cardhall.service.access.tokens import Grant, Role
from cardhall.service.api.checks import check_bot, check_text, check_workers_have
from cardhall.service.api.context import ApiContext, RequestClaim
from cardhall.service.api.matches.finding import query_for
from cardhall.service.api.play.playing import is_error
from cardhall.service.limits import Limits
from cardhall.service.runtime.autoplay import turn_of
from cardhall.service.runtime.draft import Draft
from cardhall.service.runtime.removal import PAGE_SIZE, TournamentKeeper
from cardhall.service.runtime.signal import Signal
from cardhall.service.store import (
    Append,
    Attendance,
    Conflict,
    Damaged,
    NewTournament,
    Query,
    Receipt,
    StoredTournament,
    Tag,
    TooManyLive,
    TournamentAppend,
    digest_after,
    is_url,
    without_password,
)
from cardhall.service.store.appends import append_for, listing_of
from cardhall.service.store.tags import tag

__all__ = [
    "ApiContext",
    "Append",
    "Attendance",
    "Caller",
    "Conflict",
    "Damaged",
    "Draft",
    "Grant",
    "Limits",
    "NewTournament",
    "Receipt",
    "RequestClaim",
    "Role",
    "Scope",
    "Signal",
    "StoredTournament",
    "TooManyLive",
    "TournamentAppend",
    "TournamentHost",
    "append_for",
    "cards_are_open",
    "check_bot",
    "check_scope",
    "check_text",
    "check_workers_have",
    "digest_after",
    "is_error",
    "is_url",
    "listing_of",
    "refused",
    "turn_of",
    "without_password",
]

T = TypeVar("T")

_SLICE_SECONDS: Final = 0.001


class TournamentHost:
    """The server, as the tournament service sees it."""

    def __init__(self, context: ApiContext) -> None:
        self.limits = context.limits
        self.tokens = context.tokens
        self.log = context.runtime.log
        self.tasks = context.runtime.tasks
        self.tournaments = context.store.tournaments
        self.once = context.once
        self.started = context.clock.now()
        self._context = context
        self._runtime = context.runtime
        self._slice_turn = asyncio.Lock()
        self._thread_turn = asyncio.Lock()

    # Time, and other servers.

    def now(self) -> int:
        return self._context.clock.now()

    @property
    def closing(self) -> bool:
        return self._runtime.closing

    @property
    def has_peers(self) -> bool:
        return self._runtime.peers is not None

    def uptime_since(self, since: int) -> int:
        """How long a server has been there to answer since then."""
        since, now = max(since, self.started), self.now()
        return now - since - self._runtime.uptime.lost_since(since, now)

    def on_peer_hint(self, listener: Callable[[str], None]) -> None:
        """It is given the id of whatever another server has changed."""
        if self._runtime.peers:
            self._runtime.peers.listen(listener)

    async def take_lease(self, name: str, length: int) -> bool:
        """Whether this server alone holds the name for that long."""
        peers, now = self._runtime.peers, self.now()
        return peers is None or await peers.claim(name, now, now + length)

    # Callers.

    def charge(self, caller: Caller) -> None:
        """Count a call against the caller's rate of creations. Raises a Refusal past it."""
        self._context.charge_for_match(caller)

    def take_creations(self, creator: str, wanted: int) -> int:
        """How many of these new matches the creator's rate allows now."""
        return self._context.creations.take(creator, self.now(), wanted)

    def listing_query(self, caller: Caller, page_token: str, limit: int) -> Query:
        return query_for(self.limits, caller, v1.MatchFilter(), page_token, limit)

    # Matches.

    def on_match_end(self, listener: Callable[[str, Record], None]) -> None:
        self._runtime.on_match_end.append(listener)

    def set_seal_check(self, is_sealed: Callable[[str, Record], Awaitable[bool]]) -> None:
        self._context.seal_check = is_sealed

    def set_deal_lookup(
        self, find: Callable[[str, Record], Awaitable[tuple[int, bool] | None]]
    ) -> None:
        """It gives exports a match's deal number, and whether the match counts."""
        self._context.deal_lookup = find

    def new_match(self, draft: Draft) -> Append:
        """What stores the match. The caller commits it, and then calls matches_stored()."""
        return self._context.registry.first_append(draft)

    def matches_stored(self, matches: Sequence[Append]) -> None:
        self._runtime.count_new(matches)
        for match in matches:
            self._context.registry.load_if_due_soon(match)

    async def change_match(self, match_id: str, act: Callable[[Draft], None]) -> None:
        await (await self._context.registry.find(match_id)).change(act)

    async def match_summary(self, match_id: str) -> v1.Match | None:
        listed = await self._context.store.describe(match_id)
        return listed.summary if listed else None

    async def match_journal(self, match_id: str) -> bytes:
        """A serialized v1.Log without events, which is empty if there is no such match."""
        stored = await self._context.store.load(match_id)
        return stored.journal if stored else b""

    async def illegal_move_counts(self, match_id: str) -> Counter[int]:
        """By seat."""
        incidents = await self._context.store.incidents(match_id)
        return Counter(incident.seat for incident in incidents if is_error(incident))

    # Damaged and deleted data.

    def report_damage(self, tournament_id: str, cause: str) -> Refusal:
        """What to answer the caller."""
        return self._runtime.damage.report_tournament(tournament_id, cause)

    def report_lost_history(self, tournament_id: str, **counts: int) -> None:
        self._runtime.metrics.histories_lost.inc()
        message = "the store has lost part of a tournament"
        self.log.warning(message, tournament_id=tournament_id, **counts)

    def set_keeper(self, keeper: TournamentKeeper) -> None:
        self._context.registry.removal.keeper = keeper

    async def tournaments_created_before(self, time: int) -> AsyncIterator[v1.Tournament]:
        query = Query(PAGE_SIZE, everything=True, end_time=time)
        while page := await self.tournaments.find(query):
            for summary, _ in page:
                yield summary
            query = replace(query, before=page[-1][1])

    async def delete_tournament(self, tournament_id: str) -> None:
        """Its matches go first, so that none is unsealed. No trace stays in the store's files."""
        tags = [Tag(tag("tournament", tournament_id), "")]
        await self._context.registry.removal.delete_all(
            Query(PAGE_SIZE, tags=tags, everything=True)
        )
        await self.tournaments.delete(tournament_id)
        self._runtime.damage.forget(tournament_id)
        await self._context.store.purge()

    # Long work.

    async def in_worker(
        self, function: Callable[..., T], *arguments: object, caller: str, kind: str
    ) -> T:
        return await self._runtime.workers.run(function, *arguments, caller=caller, kind=kind)

    async def off_the_loop(
        self, function: Callable[..., T], *arguments: object, caller: str, is_long: bool
    ) -> T:
        """Long work goes to a worker. Short work takes a thread, which is quicker to start."""
        if is_long:
            return await self.in_worker(function, *arguments, caller=caller, kind=function.__name__)
        async with self._thread_turn:
            return await asyncio.to_thread(function, *arguments)

    async def in_slices(self, work: Generator[None, None, T]) -> T:
        """Run a generator to its end, for about a millisecond at each turn of the event loop.

        All such work takes turns, so the loop is held no longer however much of it there is.
        """
        try:
            while True:
                async with self._slice_turn:
                    deadline = perf_counter() + _SLICE_SECONDS
                    while perf_counter() < deadline:
                        next(work)
                    await asyncio.sleep(0)
        except StopIteration as finished:
            result: T = finished.value
            return result
