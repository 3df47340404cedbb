"""FeedService. store/feed.py says why a feed misses nothing."""

import asyncio
import re
from collections.abc import AsyncGenerator
from typing import Final

from cardhall import v1
from cardhall.match.refusals import bad_request
from cardhall.service.access import policy
from cardhall.service.access.callers import Caller
from cardhall.service.api.context import ApiContext
from cardhall.service.api.matches.finding import present_listed
from cardhall.service.store.feed import NUMBERED_AT_ONCE
from cardhall.workers.fair_slots import FairSlots

# Streams poll, so that a move does no work for them and one way serves any number of servers.
POLL_SECONDS: Final = 0.25
# A busy feed polls less often, so that each item stands for more moves.
_WAIT_FOR_EACH_ITEM: Final = 0.025
_LONGEST_WAIT: Final = 1.0

_DEFAULT_PAGE: Final = 100
_CURSOR: Final = re.compile(r"([0-9]{18})-([0-9a-f]{8})")


class FeedHandlers:
    def __init__(self, context: ApiContext) -> None:
        self._context = context
        self._polls: dict[str, asyncio.Task[int]] = {}  # By key id.
        self._set_backs = FairSlots(per_caller=1)

    async def read_feed(self, caller: Caller, request: v1.ReadFeedRequest) -> v1.ReadFeedResponse:
        after = self._number_in(caller, request.after)
        size = min(request.page_size or _DEFAULT_PAGE, NUMBERED_AT_ONCE)
        await self._number_changes(caller.key_id)
        items = await self._items(caller, after, size)
        cursor = items[-1].cursor if items else request.after
        return v1.ReadFeedResponse(items=items, cursor=cursor, caught_up=_is_all(items, size))

    async def watch_feed(
        self, caller: Caller, request: v1.WatchFeedRequest
    ) -> AsyncGenerator[v1.WatchFeedResponse, None]:
        after, key_id = self._number_in(caller, request.after), caller.key_id
        highest, is_first, sent = await self._number_changes(key_id), True, 0
        while True:
            items = await self._items(caller, after, _DEFAULT_PAGE)
            if items or is_first:
                yield v1.WatchFeedResponse(items=items)
                is_first = False
            if items:
                after = self._number_in(caller, items[-1].cursor)
                sent += len(items)
            if not _is_all(items, _DEFAULT_PAGE):
                highest = await self._context.store.feeds.number(key_id, self._context.clock.now())
                continue
            seen = highest = max(highest, after)
            while highest == seen:
                wait = max(POLL_SECONDS, min(sent * _WAIT_FOR_EACH_ITEM, _LONGEST_WAIT))
                highest, sent = await asyncio.shield(self._next_poll(key_id, wait)), 0

    def _next_poll(self, key_id: str, wait: float) -> asyncio.Task[int]:
        """All of a key's streams share it."""

        async def poll() -> int:
            try:
                await asyncio.sleep(wait)
                return await self._number_changes(key_id)
            finally:
                del self._polls[key_id]

        if key_id not in self._polls:
            task = self._polls[key_id] = asyncio.create_task(poll())
            # Its streams may all have ended, and asyncio would then log a failure as unseen.
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return self._polls[key_id]

    async def _number_changes(self, key_id: str) -> int:
        context = self._context
        if (highest := await context.store.feeds.highest_if_current(key_id)) is not None:
            return highest
        await context.store.index_moves()
        return await context.store.feeds.number(key_id, context.clock.now())

    async def _items(self, caller: Caller, after: int, size: int) -> list[v1.FeedItem]:
        context, feed_id = self._context, self._feed_id(caller)
        page = await context.store.feeds.read(caller.key_id, after, size)
        # After the read, so that a restore between the two cannot pass unseen.
        if (kept := await context.store.feeds.kept_if_lost(caller.key_id, after)) is not None:
            await self._repeat_unfinished(caller.key_id, kept)
            set_back = v1.FeedItem.SetBack(lost_cursor=_cursor(after, feed_id))
            return [v1.FeedItem(cursor=_cursor(kept, feed_id), set_back=set_back)]
        return [
            v1.FeedItem(
                cursor=_cursor(listed.place[0], feed_id),
                match=await present_listed(context, listed, caller),
            )
            for listed in page
        ]

    async def _repeat_unfinished(self, key_id: str, kept: int) -> None:
        """It reads every unfinished match and a cursor can be made up, so each key is paced."""
        async with self._set_backs.hold(key_id):
            await asyncio.sleep(POLL_SECONDS)
            await self._context.store.feeds.repeat_unfinished(key_id, kept)

    def _number_in(self, caller: Caller, cursor: str) -> int:
        if not caller.key_id:
            raise policy.refused(caller, "an API key, since a feed belongs to one")
        if not cursor:
            return 0
        parts = _CURSOR.fullmatch(cursor)
        if parts is None or parts[2] != self._feed_id(caller):
            raise bad_request("after", "is not a cursor of this API key's feed in this database")
        return int(parts[1])

    def _feed_id(self, caller: Caller) -> str:
        """A cursor from another feed would silently skip items, so each names its own."""
        return self._context.tokens.sign("feed", caller.key_id.encode())[:4].hex()


def _cursor(number: int, feed_id: str) -> str:
    return f"{number:018}-{feed_id}"


def _is_all(items: list[v1.FeedItem], size: int) -> bool:
    return len(items) < size and not any(item.HasField("set_back") for item in items)
