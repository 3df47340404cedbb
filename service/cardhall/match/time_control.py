"""A match's clocks and pauses, in milliseconds."""

from typing import Final

from google.protobuf.duration_pb2 import Duration
from mypy_extensions import mypyc_attr

from cardhall import v1
from cardhall.match.milliseconds import DAY, SECOND, duration, millis
from cardhall.match.refusals import bad_request

_DEFAULT_MAX_TIMEOUTS: Final = 3
_SPANS: Final = ("move_limit", "time_bank", "bot_pace", "round_pause", "reaction_limit")


@mypyc_attr(serializable=True)
class TimeControl:
    def __init__(
        self,
        move_limit: int,
        time_bank: int,
        bot_pace: int,
        round_pause: int,
        reaction_limit: int,
        max_timeouts: int,
    ) -> None:
        self.move_limit = move_limit
        self.time_bank = time_bank
        self.bot_pace = bot_pace
        self.round_pause = round_pause
        self.reaction_limit = reaction_limit
        self.max_timeouts = max_timeouts
        self.clocked = move_limit + time_bank > 0

    @classmethod
    def read(cls, message: v1.Timing) -> "TimeControl":
        spans = {name: read_span(f"timing.{name}", getattr(message, name)) for name in _SPANS}
        if message.HasField("max_timeouts") and message.max_timeouts == 0:
            raise bad_request("timing.max_timeouts", "must be at least 1")
        most = message.max_timeouts or _DEFAULT_MAX_TIMEOUTS
        return cls(**spans, max_timeouts=most)

    def time_to_react(self, games_seconds: float) -> int:
        usual = max(1, round(games_seconds * SECOND))
        return self.reaction_limit or min(usual, self.move_limit or usual)

    def to_message(self) -> v1.Timing:
        spans = {name: duration(span) for name in _SPANS if (span := getattr(self, name))}
        return v1.Timing(max_timeouts=self.max_timeouts, **spans)


def read_span(field: str, value: Duration) -> int:
    span = millis(value)
    if value.seconds < 0 or value.nanos < 0 or span > 30 * DAY:
        raise bad_request(field, "must be from 0 to 30 days")
    return span or int(value.nanos > 0)  # A tiny limit must not round down to "no limit".
