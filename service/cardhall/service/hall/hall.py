"""Finds, creates and forgets matches."""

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
from cardhall.service.store import Append, TooManyLive

_KEEP_ENDED_MATCH = 2 * SECOND  # Long enough for late retries, and for scrubbing through a replay.


class Hall:
    def __init__(self, house: House) -> None:
        self._house = house
        # A match has one object for as long as anything refers to it, be it only a watcher.
        self._matches: WeakValueDictionary[str, LiveMatch] = WeakValueDictionary()
        self._recently_used: dict[str, LiveMatch] = {}

    def __len__(self) -> int:
        return len(self._matches)

    async def find(self, match_id: str) -> LiveMatch:
        if not MATCH_ID.fullmatch(match_id):
            raise unknown_match(match_id)
        match = self._object_for(match_id)
        await match.ready()
        self._keep(match)
        return match

    async def create(self, draft: Draft, journal: bytes | None = None) -> None:
        """Store a new match. `journal` leads up to the draft's start, if that is no opening."""
        await self._house.tasks.finish(self._create(draft, journal))

    async def _create(self, draft: Draft, journal: bytes | None) -> None:
        house, change = self._house, self.first_append(draft, journal)
        try:
            await house.commit(replace(change, most_live=house.limits.live_matches), draft)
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
            await house.uptime.beat(now)
            due = await house.store.due(now + TIMER_HORIZON)
        except Refusal:
            return  # Health reports it, and the next sweep tries again.
        for match_id in due:
            self._attend(match_id)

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
