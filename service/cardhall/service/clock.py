"""Time, as whole milliseconds since 1970. It is passed in, so that tests can supply their own."""

import asyncio
import time
from collections.abc import Callable
from typing import Final, Protocol

from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

SECOND: Final = 1000
DAY: Final = 24 * 60 * 60 * SECOND


class Timer(Protocol):
    def cancel(self) -> None: ...


class Clock(Protocol):
    def now(self) -> int: ...

    def call_at(self, moment: int, callback: Callable[[], object]) -> Timer: ...


class SystemClock:
    def now(self) -> int:
        return time.time_ns() // 1_000_000

    def call_at(self, moment: int, callback: Callable[[], object]) -> Timer:
        return asyncio.get_running_loop().call_later(max(0, moment - self.now()) / SECOND, callback)


def timestamp(moment: int) -> Timestamp:
    return Timestamp(seconds=moment // SECOND, nanos=moment % SECOND * 1_000_000)


def duration(span: int) -> Duration:
    return Duration(seconds=span // SECOND, nanos=span % SECOND * 1_000_000)


def millis(value: Timestamp | Duration) -> int:
    return value.seconds * SECOND + value.nanos // 1_000_000
