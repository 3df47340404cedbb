"""One watcher as a stream of updates."""

import asyncio
from collections.abc import AsyncGenerator

from cardhall.service.runtime.signal import EventListener
from cardhall.service.runtime.watcher import Watcher


async def follow(watcher: Watcher) -> AsyncGenerator[bytes, None]:
    """Its updates, until the match is over."""
    changed, listener = watcher.match.changed, EventListener()
    has_changed = listener.event
    changed.add(listener)
    try:
        while not watcher.ended:
            has_changed.clear()
            if (update := watcher.next_update()) is not None:
                yield update
            if watcher.behind:
                await asyncio.sleep(0)
            elif not watcher.ended:
                await has_changed.wait()
    finally:
        changed.remove(listener)
