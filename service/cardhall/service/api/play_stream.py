"""Play: many seats of many matches on one stream."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator

from cardhall import v1
from cardhall.service.access.callers import Caller
from cardhall.service.api.backend import Backend
from cardhall.service.api.play_session import Session
from cardhall.service.api.playing import Playing


class PlayStreams:
    def __init__(self, backend: Backend, playing: Playing) -> None:
        self._backend = backend
        self._playing = playing

    async def play(
        self, caller: Caller, requests: AsyncIterator[v1.PlayRequest]
    ) -> AsyncGenerator[bytes, None]:
        """Its responses are already serialized."""
        session = Session(self._backend, self._playing, caller)
        news = session.news
        reader = asyncio.create_task(session.obey(requests))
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
