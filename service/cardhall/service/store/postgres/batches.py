"""Many callers' small requests, sent as one statement."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Final, Generic, TypeVar

from cardhall.service.store.errors import Damaged

Item = TypeVar("Item")
Result = TypeVar("Result")

_LARGEST: Final = 500


class Batches(Generic[Item, Result]):
    """No timer gathers a batch: it is the requests that arrived during the one before."""

    def __init__(
        self, send: Callable[[list[Item]], Awaitable[Sequence[Result | Exception]]]
    ) -> None:
        """`send` gives each item's result, or the exception for its caller."""
        self._send = send
        self._waiting: list[tuple[Item, asyncio.Future[Result]]] = []
        self._sender: asyncio.Task[None] | None = None

    def submit(self, item: Item) -> asyncio.Future[Result]:
        answer = asyncio.get_running_loop().create_future()
        self._waiting.append((item, answer))
        if self._sender is None:
            self._sender = asyncio.create_task(self._send_all())
        return answer

    async def _send_all(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:_LARGEST], self._waiting[_LARGEST:]
            await self._answer(batch)
            await asyncio.sleep(0)  # Those just answered may have more to add.
        self._sender = None

    async def _answer(self, batch: list[tuple[Item, asyncio.Future[Result]]]) -> None:
        try:
            results = await self._send([item for item, _ in batch])
        except Exception as error:
            for item, answer in batch:
                if isinstance(error, Damaged) and len(batch) > 1:
                    await self._answer([(item, answer)])  # Only those that touch the damage fail.
                elif not answer.done():
                    answer.set_exception(error)
        else:
            for (_, answer), result in zip(batch, results, strict=True):
                if answer.done():
                    continue
                if isinstance(result, Exception):
                    answer.set_exception(result)
                else:
                    answer.set_result(result)
