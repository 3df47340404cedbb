"""Lets one thing at a time change a match, in the order of asking."""

import asyncio


class LockWaiter:
    def on_lock_acquired(self) -> None:
        raise NotImplementedError


class MatchLock:
    """Unlike asyncio.Lock, it can be waited for without a task. Use `async with`, or acquire()."""

    def __init__(self) -> None:
        self._queue: list[LockWaiter] = []  # The first holds the lock.

    def locked(self) -> bool:
        return bool(self._queue)

    def acquire(self, waiter: LockWaiter) -> None:
        self._queue.append(waiter)
        if len(self._queue) == 1:
            waiter.on_lock_acquired()

    def release(self) -> None:
        self._queue.pop(0)
        if self._queue:
            self._queue[0].on_lock_acquired()

    async def __aenter__(self) -> None:
        waiter = _Task()
        self.acquire(waiter)
        try:
            await waiter.acquired.wait()
        except asyncio.CancelledError:
            if waiter.acquired.is_set():
                self.release()
            else:
                self._queue.remove(waiter)
            raise

    async def __aexit__(self, *exception: object) -> None:
        self.release()


class _Task(LockWaiter):
    def __init__(self) -> None:
        self.acquired = asyncio.Event()

    def on_lock_acquired(self) -> None:
        self.acquired.set()
