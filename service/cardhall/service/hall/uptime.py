"""When the server was away, so that the time is not held against any player."""

from cardhall.service.clock import SECOND
from cardhall.service.store import Outage, Store

# The server beats every second. A longer silence is a crash, a freeze or a failing store.
_LONGEST_SILENCE = 3 * SECOND


class Uptime:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._outages: list[Outage] = []
        self._alive_at = 0

    async def start(self, now: int) -> None:
        alive_at, self._outages = await self._store.uptime()
        await self._beat(now, Outage(alive_at, now) if alive_at and alive_at < now else None, True)

    async def beat(self, now: int) -> None:
        await self._beat(now, self._silence(now), always=not self._store.healthy)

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
        return Outage(self._alive_at, now) if now - self._alive_at > _LONGEST_SILENCE else None

    async def _beat(self, now: int, outage: Outage | None, always: bool) -> None:
        await self._store.beat(now, outage, always)
        self._alive_at = now
        if outage:
            self._outages.append(outage)
