"""A store that fails on demand."""

import asyncio

from cardhall.service.store import StoreError


class FaultyStore:
    """Each entry of `faults` decides one append: "fail", "land" (and report failure), or a
    coroutine function to await first."""

    def __init__(self, store):
        self._store = store
        self.faults = []
        self.unreadable = False

    def __getattr__(self, name):
        return getattr(self._store, name)

    async def append(self, change):
        fault = self.faults.pop(0) if self.faults else None
        if fault == "fail":
            raise StoreError("planted: the commit failed")
        if callable(fault):
            await fault()
        await self._store.append(change)
        if fault == "land":
            raise StoreError("planted: the commit landed, but nobody was told")

    async def append_each(self, changes):
        if not self.faults:
            return await self._store.append_each(changes)
        return await asyncio.gather(*map(self.append, changes), return_exceptions=True)

    async def load(self, match_id):
        if self.unreadable:
            raise StoreError("planted: the read failed")
        return await self._store.load(match_id)
