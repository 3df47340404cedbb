"""One watcher as a stream of updates."""

import asyncio
from collections.abc import AsyncGenerator

from cardhall.service.hall.signal import Bell
from cardhall.service.hall.watch import Watcher


async def follow(watcher: Watcher) -> AsyncGenerator[bytes, None]:
    """Its updates, until the match is over."""
    changed, bell = watcher.match.changed, Bell()
    news = bell.rung
    changed.add(bell)
    try:
        while not watcher.ended:
            news.clear()
            if (update := watcher.next_update()) is not None:
                yield update
            if watcher.behind:
                await asyncio.sleep(0)
            elif not watcher.ended:
                await news.wait()
    finally:
        changed.remove(bell)
