"""Times and durations, as whole milliseconds. A time counts from 1970."""

from typing import Final

from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

SECOND: Final = 1000
DAY: Final = 24 * 60 * 60 * SECOND


def timestamp(moment: int) -> Timestamp:
    return Timestamp(seconds=moment // SECOND, nanos=moment % SECOND * 1_000_000)


def duration(span: int) -> Duration:
    return Duration(seconds=span // SECOND, nanos=span % SECOND * 1_000_000)


def millis(value: Timestamp | Duration) -> int:
    return value.seconds * SECOND + value.nanos // 1_000_000
