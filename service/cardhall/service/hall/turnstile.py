"""Lets a match's changes through one at a time, in the order in which they came."""

import asyncio


class Turnstile:
    """Unlike asyncio.Lock, it can be entered without awaiting, and costs little while idle."""

    def __init__(self) -> None:
        self._held = False
        self._queue: list[asyncio.Future[None]] | None = None

    def locked(self) -> bool:
        return self._held

    def try_to_enter(self) -> bool:
        was_free, self._held = not self._held, True
        return was_free

    def leave(self) -> None:
        """Whoever has waited longest now holds it."""
        while self._queue:
            turn = self._queue.pop(0)
            if not turn.cancelled():
                turn.set_result(None)
                return
        self._held, self._queue = False, None

    async def __aenter__(self) -> None:
        if self.try_to_enter():
            return
        turn = asyncio.get_running_loop().create_future()
        if self._queue is None:
            self._queue = []
        self._queue.append(turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():  # It was handed over just before.
                self.leave()
            raise

    async def __aexit__(self, *exception: object) -> None:
        self.leave()
