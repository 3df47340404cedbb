"""Finds, creates and forgets matches."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import replace
from weakref import WeakValueDictionary

from cardhall.match.milliseconds import SECOND
from cardhall.match.record import Record
from cardhall.match.refusals import Refusal, unknown_match
from cardhall.match.replay.journal import encode
from cardhall.match.setup import MATCH_ID
from cardhall.service.runtime.changes import ChangeRunner
from cardhall.service.runtime.context import Runtime
from cardhall.service.runtime.draft import Draft
from cardhall.service.runtime.live import TIMER_HORIZON, LiveMatch
from cardhall.service.runtime.removal import Removal
from cardhall.service.store import LOBBY_HINT, Append, StoreError, TooManyLive
from cardhall.service.store.appends import append_for, listing_of

_KEEP_ENDED_MATCH = 2 * SECOND  # Long enough for late retries, and for scrubbing through a replay.
_OVERDUE = SECOND  # What has been due for this long, any server takes over.


class MatchRegistry:
    def __init__(self, runtime: Runtime) -> None:
        self.removal = Removal(runtime, self._forget)
        self._runtime = runtime
        self._runner = ChangeRunner(runtime)
        # A match has one object for as long as anything refers to it, be it only a watcher.
        self._matches: WeakValueDictionary[str, LiveMatch] = WeakValueDictionary()
        self._recently_used: dict[str, LiveMatch] = {}
        self._last_failure = ""
        if runtime.peers:
            runtime.peers.listen(self._on_hint)

    def __len__(self) -> int:
        return len(self._matches)

    async def find(self, match_id: str, allow_stale: bool = False) -> LiveMatch:
        """Unless `allow_stale`, it has every change that any server has acknowledged."""
        if not MATCH_ID.fullmatch(match_id):
            raise unknown_match(match_id)
        match = self._object_for(match_id)
        known = match.was_loaded
        try:
            if match.stale:
                await match.load()
            elif self._runtime.peers and not allow_stale:
                await asyncio.shield(match.refresh())
        except Refusal:
            if known and match.deleted:  # Another match may have its id by now.
                return await self.find(match_id)
            raise
        self._keep(match)
        return match

    async def create(
        self, draft: Draft, journal: bytes | None = None, only_with_tag: bytes | None = None
    ) -> None:
        """Store a new match. `journal` leads up to the draft's start, if that is no opening."""
        await self._runtime.tasks.finish(self._create(draft, journal, only_with_tag))

    async def _create(
        self, draft: Draft, journal: bytes | None, only_with_tag: bytes | None
    ) -> None:
        self._runtime.games.check(draft.start.setup.game)
        runtime, change = self._runtime, self.first_append(draft, journal)
        change = replace(change, most_live=runtime.limits.live_matches, only_with_tag=only_with_tag)
        try:
            await runtime.store.append(change)
        except TooManyLive:
            raise runtime.limits.exceeded("live_matches", "too many unfinished matches") from None
        except StoreError as error:
            raise runtime.report_failed_commit(change.match_id, error) from None
        runtime.metrics.moves.inc(change.move_number - draft.start.move_number)
        runtime.report_listing_change(draft, is_new=True)
        self.load_if_due_soon(change)

    def first_append(self, draft: Draft, journal: bytes | None = None) -> Append:
        """What stores a new match, with whatever is due in it already done."""
        self._runtime.autoplay.advance(draft)
        position = draft.position
        due = self._runtime.autoplay.due(position, draft.now)
        body = (journal or encode([draft.start])[0]) + b"".join(encode(draft.positions))
        listed = listing_of(position, draft.record)
        return append_for(position, None, body, due, listed, draft.receipt)

    def load_if_due_soon(self, stored: Append) -> None:
        if stored.due is not None and stored.due <= self._runtime.clock.now() + TIMER_HORIZON:
            self._load_and_schedule(stored.match_id)

    async def rewrite(self, match_id: str, edit: Callable[[Record], Record]) -> bool:
        """False if there is no such match."""
        return await self._runtime.tasks.finish(self._object_for(match_id).rewrite(edit))

    async def delete(self, match_id: str) -> None:
        await self._runtime.tasks.finish(self._object_for(match_id).delete())

    async def sweep(self) -> None:
        """Run once a second. It alone is enough to keep every match going, timers or none."""
        runtime = self._runtime
        now = runtime.clock.now()
        idle = runtime.limits.idle_match_seconds * SECOND
        for match in list(self._recently_used.values()):
            over = not match.stale and match.position.is_over
            if now - match.used_at >= (_KEEP_ENDED_MATCH if over else idle) or match.deleted:
                del self._recently_used[match.id]
        self._recently_used = dict(self._recently_used)  # A dict never shrinks by itself.
        for match in list(self._matches.values()):
            if match.stale and match.changed.listeners and self._can_load(match.id):
                match.wake()
        try:
            await runtime.uptime.beat()
            if runtime.peers:
                await self._sweep_with_peers(now)
            else:
                await self._refresh_outdated(it for it in self._matches.values() if not it.stale)
                for match_id in await self._due(now + TIMER_HORIZON):
                    self._load_and_schedule(match_id)
            self._last_failure = ""
        except StoreError as error:  # The next sweep tries again.
            runtime.damage.report_if_damage(error)
            if error.cause != self._last_failure:
                runtime.log.error("the store is failing", cause=error.cause)
            self._last_failure = error.cause

    async def _sweep_with_peers(self, now: int) -> None:
        """Schedule this server's matches, poll for lost hints, and take over overdue matches."""
        self._on_hint(LOBBY_HINT)
        loaded = [match for match in self._matches.values() if not match.stale]
        for match in loaded:
            match.ensure_scheduled()
        await self._refresh_outdated(match for match in loaded if match.changed.listeners)
        for match_id in await self._due(now - _OVERDUE):
            match = self._object_for(match_id)
            self._keep(match)
            match.take_over()

    async def _refresh_outdated(self, matches: Iterable[LiveMatch]) -> None:
        for match_id in await self._runtime.store.outdated(match.head for match in matches):
            self._on_hint(match_id)

    async def _due(self, by: int) -> list[str]:
        return list(filter(self._can_load, await self._runtime.store.due(by)))

    def _can_load(self, match_id: str) -> bool:
        """One that cannot stays due for ever, and is tried again only when somebody asks for it."""
        return match_id not in self._runtime.damage and match_id not in self._runtime.held_matches

    def _forget(self, match_ids: Iterable[str]) -> None:
        """These have been deleted from the store, which each that is in memory now reads again."""
        for match_id in match_ids:
            self._runtime.damage.forget(match_id)
            if (match := self._matches.get(match_id)) is not None:
                match.stale = True
                match.on_change_elsewhere()

    def _on_hint(self, hint: str) -> None:
        if hint == LOBBY_HINT:
            self._runtime.lobby_changed.fire()
        elif (match := self._matches.get(hint)) is not None and not self._runtime.closing:
            match.on_change_elsewhere()

    def _load_and_schedule(self, match_id: str) -> None:
        match = self._object_for(match_id)
        self._keep(match)
        match.ensure_scheduled()

    def _object_for(self, match_id: str) -> LiveMatch:
        match = self._matches.get(match_id)
        if match is None or match.deleted:
            match = self._matches[match_id] = LiveMatch(match_id, self._runtime, self._runner)
        return match

    def _keep(self, match: LiveMatch) -> None:
        match.used_at = self._runtime.clock.now()
        self._recently_used[match.id] = match
