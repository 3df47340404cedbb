"""Finds, creates and forgets matches."""

import asyncio
from collections.abc import Container
from dataclasses import replace
from weakref import WeakValueDictionary

from cardhall.service.clock import SECOND
from cardhall.service.errors import Refusal, unknown_match
from cardhall.service.hall.draft import Draft, append_for, listing_of
from cardhall.service.hall.house import House
from cardhall.service.hall.live import TIMER_HORIZON, LiveMatch
from cardhall.service.match.journal import encode
from cardhall.service.match.setup import MATCH_ID
from cardhall.service.store import LOBBY_HINT, Append, Peers, StoreError, TooManyLive

_KEEP_ENDED_MATCH = 2 * SECOND  # Long enough for late retries, and for scrubbing through a replay.
_OVERDUE = SECOND  # What has been due for this long, any server takes over.


class Hall:
    def __init__(self, house: House) -> None:
        self._house = house
        # A match has one object for as long as anything refers to it, be it only a watcher.
        self._matches: WeakValueDictionary[str, LiveMatch] = WeakValueDictionary()
        self._recently_used: dict[str, LiveMatch] = {}
        self._trouble = ""
        if house.peers:
            house.peers.listen(self._hear)

    def __len__(self) -> int:
        return len(self._matches)

    async def find(self, match_id: str, hurried: bool = False) -> LiveMatch:
        """Unless hurried, it has every change that any server has acknowledged."""
        if not MATCH_ID.fullmatch(match_id):
            raise unknown_match(match_id)
        match = self._object_for(match_id)
        known = match.was_loaded
        try:
            if match.stale:
                await match.load()
            elif self._house.peers and not hurried:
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
        await self._house.tasks.finish(self._create(draft, journal, only_with_tag))

    async def _create(
        self, draft: Draft, journal: bytes | None, only_with_tag: bytes | None
    ) -> None:
        house, change = self._house, self.first_append(draft, journal)
        change = replace(change, most_live=house.limits.live_matches, only_with_tag=only_with_tag)
        try:
            await house.commit(change, draft)
        except TooManyLive:
            raise house.limits.exceeded("live_matches", "too many unfinished matches") from None
        self.attend_if_due(change)

    def first_append(self, draft: Draft, journal: bytes | None = None) -> Append:
        """What stores a new match, with whatever is due in it already done."""
        self._house.autoplay.advance(draft)
        position = draft.position
        due = self._house.autoplay.due(position, draft.now)
        body = (journal or encode([draft.start])[0]) + b"".join(encode(draft.positions))
        listed = listing_of(position, draft.record)
        return append_for(position, None, body, due, listed, draft.receipt)

    def attend_if_due(self, stored: Append) -> None:
        if stored.due is not None and stored.due <= self._house.clock.now() + TIMER_HORIZON:
            self._attend(stored.match_id)

    def forget(self, match_ids: Container[str]) -> None:
        """These have been deleted from the store."""
        for match in list(self._matches.values()):
            if match.id in match_ids:
                match.stale = match.deleted = True
                match.changed.fire()

    async def delete(self, match_id: str) -> None:
        await self._house.tasks.finish(self._object_for(match_id).delete())

    async def sweep(self) -> None:
        """Run once a second. It alone is enough to keep every match going, timers or none."""
        house = self._house
        now = house.clock.now()
        idle = house.limits.idle_match_seconds * SECOND
        for match in list(self._recently_used.values()):
            over = not match.stale and match.position.is_over
            if now - match.used_at >= (_KEEP_ENDED_MATCH if over else idle) or match.deleted:
                del self._recently_used[match.id]
        self._recently_used = dict(self._recently_used)  # A dict never shrinks by itself.
        for match in list(self._matches.values()):
            if match.stale and match.changed.listeners:
                match.wake()
        try:
            await house.uptime.beat()
            if house.peers:
                await self._sweep_among(house.peers, now)
            else:
                for match_id in await house.store.due(now + TIMER_HORIZON):
                    self._attend(match_id)
            self._trouble = ""
        except StoreError as error:  # The next sweep tries again.
            if error.cause != self._trouble:
                house.log.error("the store is failing", cause=error.cause)
            self._trouble = error.cause

    async def _sweep_among(self, peers: Peers, now: int) -> None:
        """Mind this server's own matches, poll in case a hint was lost, and cover for the rest."""
        self._hear(LOBBY_HINT)
        loaded = [match for match in self._matches.values() if not match.stale]
        for match in loaded:
            match.attend()
        for match_id in await peers.moved([it.head for it in loaded if it.changed.listeners]):
            self._hear(match_id)
        for match_id in await self._house.store.due(now - _OVERDUE):
            match = self._object_for(match_id)
            self._keep(match)
            match.take_over()

    def _hear(self, hint: str) -> None:
        if hint == LOBBY_HINT:
            self._house.lobby_changed.fire()
        elif (match := self._matches.get(hint)) is not None and not self._house.closing:
            match.hear_of_change()

    def _attend(self, match_id: str) -> None:
        match = self._object_for(match_id)
        self._keep(match)
        match.attend()

    def _object_for(self, match_id: str) -> LiveMatch:
        match = self._matches.get(match_id)
        if match is None or match.deleted:
            match = self._matches[match_id] = LiveMatch(match_id, self._house)
        return match

    def _keep(self, match: LiveMatch) -> None:
        match.used_at = self._house.clock.now()
        self._recently_used[match.id] = match
