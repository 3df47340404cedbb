"""Play: many seats and watches of many matches on one stream."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable

from cardhall import v1
from cardhall.service.access.callers import Caller
from cardhall.service.api.context import ApiContext
from cardhall.service.api.play.playing import PlayHandlers
from cardhall.service.api.play.session import PlaySession


class PlayStreams:
    """The handler of Play. A WebSocket drives its session itself, with fewer task switches."""

    def __init__(self, context: ApiContext, playing: PlayHandlers) -> None:
        self._context = context
        self._playing = playing

    def session(self, caller: Caller, wake: Callable[[], None]) -> PlaySession:
        return PlaySession(self._context, self._playing, caller, wake)

    async def __call__(
        self, caller: Caller, requests: AsyncIterator[v1.PlayRequest]
    ) -> AsyncGenerator[bytes, None]:
        """Its responses are already serialized."""
        news = asyncio.Event()
        session = self.session(caller, news.set)
        reader = asyncio.create_task(_read(requests, session))
        reader.add_done_callback(lambda _: news.set())
        try:
            while session.is_busy or not reader.done():
                news.clear()
                if batch := session.next_batch():
                    yield batch
                elif session.fault:
                    raise session.fault
                elif session.has_news:
                    await asyncio.sleep(0)
                elif session.is_busy or not reader.done():
                    await news.wait()
        finally:
            reader.cancel()
            session.close()


async def _read(requests: AsyncIterator[v1.PlayRequest], session: PlaySession) -> None:
    try:
        async for request in requests:
            if not session.start_lone_move(request):
                await session.carry_out(request)
    except Exception as error:
        session.fail(error)
