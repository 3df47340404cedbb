"""The streams that are open: how many a caller may have, and cutting them off."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from cardhall.match.milliseconds import SECOND
from cardhall.match.refusals import Reason, Refusal
from cardhall.service.access.callers import Caller, revoked_key
from cardhall.service.clock import Clock
from cardhall.service.limits import Limits


class Allowance:
    """Counts what each holder has of something, up to one of the limits."""

    def __init__(self, limits: Limits, limit: str, what: str) -> None:
        self._limits, self._limit, self._what = limits, limit, what
        self._most: int = getattr(limits, limit)
        self._counts: Counter[object] = Counter()

    def take(self, holder: object, count: int = 1) -> None:
        if self._counts[holder] + count > self._most:
            raise self._limits.exceeded(self._limit, f"too many {self._what}")
        self._counts[holder] += count

    def give_back(self, holder: object, count: int = 1) -> None:
        if left := self._counts.pop(holder) - count:
            self._counts[holder] = left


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
        self.subscriptions = Allowance(limits, "watches", "attached seats and watches")
        self._limits = limits
        self._clock = clock
        self._open: set[Stream] = set()
        self._allowance = Allowance(limits, "streams", "open streams")

    def __len__(self) -> int:
        return len(self._open)

    def transfer(self, stream: Stream, caller: Caller) -> None:
        """Count a stream against another caller from now on."""
        self._allowance.take(_holder(caller))
        self._allowance.give_back(_holder(stream.caller))
        stream.caller = caller

    @contextmanager
    def open(self, caller: Caller) -> Iterator[Stream]:
        """Count the current task as a stream. Being cut off raises a Refusal inside it."""
        task = asyncio.current_task()
        assert task is not None
        self._allowance.take(_holder(caller))
        stream = Stream(caller, task)
        self._open.add(stream)
        try:
            yield stream
        except asyncio.CancelledError:
            if stream.cut_by is None:
                raise
            task.uncancel()
            raise stream.cut_by from None
        finally:
            self._open.remove(stream)
            self._allowance.give_back(_holder(stream.caller))

    def sweep(self, is_revoked: Callable[[str], bool]) -> None:
        stalled_before = self._clock.now() - self._limits.stalled_stream_seconds * SECOND
        for stream in self._open:
            if stream.sending_since is not None and stream.sending_since <= stalled_before:
                message = "the stream was not being read; resume it from where you are"
                stream.cut(Refusal(Reason.WATCHER_TOO_SLOW, message))
            elif stream.caller.used_key_id and is_revoked(stream.caller.used_key_id):
                stream.cut(revoked_key())

    def cut_all(self) -> None:
        for stream in self._open:
            stream.cut(shutting_down())


def _holder(caller: Caller) -> object:
    """A seat has its own allowance, so that players behind one address cannot use each other's."""
    return caller.identity if caller.seat is None else caller.grant


def shutting_down() -> Refusal:
    return Refusal(Reason.SHUTTING_DOWN, "the server is shutting down; try again")
