"""A clock that moves only when a test moves it."""

import asyncio
import heapq
import itertools

START = 1_800_000_000_000


class FakeTimer:
    def __init__(self, callback):
        self.callback = callback

    def cancel(self):
        self.callback = None

    def ring(self):
        if self.callback is not None:
            self.callback()


class FakeClock:
    def __init__(self, now=START):
        self._now = now
        self._timers = []
        self._order = itertools.count()

    def now(self):
        return self._now

    def call_at(self, moment, callback):
        timer = FakeTimer(callback)
        if moment <= self._now:
            asyncio.get_running_loop().call_soon(timer.ring)
        else:
            heapq.heappush(self._timers, (moment, next(self._order), timer))
        return timer

    def jump(self, seconds):
        """Time passes while nothing runs, as for a server that is down or frozen."""
        self._now += round(seconds * 1000)

    async def advance(self, seconds, settle):
        """Time passes with every timer ringing on time, and its work done before the next."""
        end = self._now + round(seconds * 1000)
        await settle()
        while self._timers and self._timers[0][0] <= end:
            moment, _, timer = heapq.heappop(self._timers)
            self._now = max(self._now, moment)
            timer.ring()
            await settle()
        self._now = end
