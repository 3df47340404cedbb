"""When no server was there, so that the time is not held against any player."""

import asyncio

from cardhall.match.milliseconds import SECOND
from cardhall.service.clock import Clock
from cardhall.service.store import Outage, Store, StoreError

# A server beats every second. A longer silence is a crash, a freeze or a failing store.
LONGEST_SILENCE = 3 * SECOND


class Uptime:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._beating = asyncio.Lock()
        self._outages: list[Outage] = []
        self._alive_at = 0

    async def start(self) -> None:
        now = self._clock.now()
        alive_at, self._outages = await self._store.uptime()
        # A lone server was away however short the gap. Peers may just be between beats.
        shortest = LONGEST_SILENCE if self._store.peers else 0
        away = Outage(alive_at, now) if alive_at and now - alive_at > shortest else None
        await self._beat(now, away, always=True)

    async def beat(self) -> None:
        async with self._beating:
            now = self._clock.now()
            if self._store.peers and self._silence(now):
                alive_at, outages = await self._store.uptime()
                self._alive_at, self._outages = max(self._alive_at, alive_at or 0), outages
            await self._beat(now, self._silence(now), always=not self._store.healthy)

    def is_silent(self) -> bool:
        return self._silence(self._clock.now()) is not None

    async def explain_silence(self) -> None:
        """If this server has been away, find out whether its peers were too."""
        if not self.is_silent():
            return
        if not self._beating.locked():
            await self.beat()
            return
        async with self._beating:  # One try serves all who were waiting.
            if self.is_silent():
                raise StoreError("the latest beat did not land")

    def lost_since(self, since: int, now: int) -> int:
        if since == now:
            return 0
        lost = 0
        if silence := self._silence(now):
            lost += now - max(silence.start, since)
        for start, end in reversed(self._outages):
            if end <= since:
                break
            lost += end - max(start, since)
        return min(lost, now - since)

    def _silence(self, now: int) -> Outage | None:
        return Outage(self._alive_at, now) if now - self._alive_at > LONGEST_SILENCE else None

    async def _beat(self, now: int, outage: Outage | None, always: bool) -> None:
        await self._store.beat(now, outage, always)
        self._alive_at = now
        if outage:
            self._outages.append(outage)
