"""The streams that are open: how many a caller may have, and cutting them off."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from cardhall.service.access.callers import Caller, revoked_key
from cardhall.service.clock import SECOND, Clock
from cardhall.service.errors import Reason, Refusal
from cardhall.service.limits import Limits


@dataclass(slots=True, eq=False)
class Stream:
    caller: Caller
    task: asyncio.Task[Any]
    sending_since: int | None = None  # Set by the transport while it waits for the client.
    cut_by: Refusal | None = None

    def cut(self, refusal: Refusal) -> None:
        if self.cut_by is None:
            self.cut_by = refusal
            self.task.cancel()


class Streams:
    def __init__(self, limits: Limits, clock: Clock) -> None:
        self._limits = limits
        self._clock = clock
        self._open: set[Stream] = set()
        self._counts: Counter[object] = Counter()

    def __len__(self) -> int:
        return len(self._open)

    @contextmanager
    def open(self, caller: Caller) -> Iterator[Stream]:
        """Count the current task as a stream. Being cut off raises a Refusal inside it."""
        # A seat has its own allowance, so that players behind one address cannot use each other's.
        holder = caller.identity if caller.seat is None else caller.grant
        if self._counts[holder] >= self._limits.streams:
            raise self._limits.exceeded("streams", "too many open streams")
        task = asyncio.current_task()
        assert task is not None
        stream = Stream(caller, task)
        self._open.add(stream)
        self._counts[holder] += 1
        try:
            yield stream
        except asyncio.CancelledError:
            if stream.cut_by is None:
                raise
            task.uncancel()
            raise stream.cut_by from None
        finally:
            self._open.remove(stream)
            self._counts[holder] -= 1
            if not self._counts[holder]:
                del self._counts[holder]

    def sweep(self, key_is_valid: Callable[[str], bool]) -> None:
        stalled_before = self._clock.now() - self._limits.stalled_stream_seconds * SECOND
        for stream in self._open:
            if stream.sending_since is not None and stream.sending_since <= stalled_before:
                message = "the stream was not being read; resume it from where you are"
                stream.cut(Refusal(Reason.WATCHER_TOO_SLOW, message))
            elif stream.caller.key_id and not key_is_valid(stream.caller.key_id):
                stream.cut(revoked_key())

    def cut_all(self) -> None:
        for stream in self._open:
            stream.cut(shutting_down())


def shutting_down() -> Refusal:
    return Refusal(Reason.SHUTTING_DOWN, "the server is shutting down; try again")
