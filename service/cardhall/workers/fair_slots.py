"""A semaphore that is fair between callers, however much work each has queued."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager
from math import inf
from time import perf_counter
from typing import TypeVar

T = TypeVar("T")


class FairSlots:
    """A free slot goes to the caller who holds fewest, and among equals to each in turn.

    A caller's own kinds of work share its slots in the same way. Running work is never
    interrupted, so work of a kind that holds no slot may take one of the `spare` ones at once.
    One caller can have only one of those, and never more than `per_caller` slots in all.

        with await slots.take(caller, "upload"):
            ...
    """

    def __init__(self, count: float = inf, spare: int = 0, per_caller: float = inf) -> None:
        self._count, self._most, self._per_caller = count, count + spare, per_caller
        self._waiting: dict[str, dict[str, deque[asyncio.Future[None]]]] = {}
        self._held = 0
        self._held_by_caller: Counter[str] = Counter()
        self._held_by_kind: Counter[tuple[str, str]] = Counter()

    async def take(self, caller: str, kind: str = "") -> AbstractContextManager[None]:
        """Wait for a slot, which is given back at the end of the `with` block."""
        is_free = self._held < self._count and self._held_by_caller[caller] < self._per_caller
        if is_free and not self._waiting:
            self._count_held(caller, kind, +1)
            return self._holding(caller, kind)
        granted = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(caller, {}).setdefault(kind, deque()).append(granted)
        self._grant()
        try:
            await granted
        except asyncio.CancelledError:
            if not granted.cancelled():
                self._give_back(caller, kind)
            raise
        return self._holding(caller, kind)

    @asynccontextmanager
    async def hold(self, caller: str) -> AsyncIterator[None]:
        """A slot for work that runs on the event loop."""
        with await self.take(caller):
            # Work that never waits would free its slot at once, and all would run back to back.
            await asyncio.sleep(0)
            yield

    @contextmanager
    def _holding(self, caller: str, kind: str) -> Iterator[None]:
        try:
            yield
        finally:
            self._give_back(caller, kind)

    def _give_back(self, caller: str, kind: str) -> None:
        self._count_held(caller, kind, -1)
        if self._waiting:
            self._grant()

    def _grant(self) -> None:
        while self._held < self._most and (chosen := self._next_in_line()):
            caller, kind = chosen
            # Taken out and put back, which sends both to the end of their lines.
            kinds = self._waiting.pop(caller)
            queue = kinds.pop(kind)
            granted = queue.popleft()
            if queue:
                kinds[kind] = queue
            if kinds:
                self._waiting[caller] = kinds
            if not granted.cancelled():
                self._count_held(caller, kind, +1)
                granted.set_result(None)

    def _next_in_line(self) -> tuple[str, str] | None:
        for caller in _fewest_first(self._waiting, self._held_by_caller):
            if self._held_by_caller[caller] >= self._per_caller:
                break
            kinds = ((caller, kind) for kind in self._waiting[caller])
            work = next(_fewest_first(kinds, self._held_by_kind))
            may_take_spare = (
                work not in self._held_by_kind and self._held_by_caller[caller] <= self._count
            )
            if self._held < self._count or may_take_spare:
                return work
        return None

    def _count_held(self, caller: str, kind: str, change: int) -> None:
        self._held += change
        _add(self._held_by_caller, caller, change)
        _add(self._held_by_kind, (caller, kind), change)


class RestingSlots(FairSlots):
    """A slot stays taken after its work for as long again, though the answer does not wait.

    Another caller's call takes several turns of the event loop, and a burst would fill them all.
    """

    @contextmanager
    def _holding(self, caller: str, kind: str) -> Iterator[None]:
        loop, began = asyncio.get_running_loop(), perf_counter()
        try:
            yield
        finally:
            loop.call_later(perf_counter() - began, self._give_back, caller, kind)


def _add(counts: Counter[T], key: T, change: int) -> None:
    counts[key] += change
    if not counts[key]:
        del counts[key]


def _fewest_first(waiting: Iterable[T], held: Counter[T]) -> Iterator[T]:
    """Sorted, but lazily: few hold a slot, so the first is found early in a long line."""
    holders = []
    for each in waiting:
        if each in held:
            holders.append(each)
        else:
            yield each
    yield from sorted(holders, key=held.__getitem__)
