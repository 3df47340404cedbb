"""How much one caller may ask of a server."""

from dataclasses import dataclass, fields

from cardhall.match.milliseconds import SECOND
from cardhall.match.refusals import Reason, Refusal

_MINUTE = 60 * SECOND


@dataclass(frozen=True)
class Limits:
    """What one caller may use. docs/hosting.md explains each.

    >>> Limits(live_matches=0)
    Traceback (most recent call last):
    ValueError: live_matches must be from 1 to 2147483647, not 0
    """

    message_bytes: int = 8 * 2**20
    import_bytes: int = 64 * 2**20
    name_length: int = 100
    labels: int = 32
    live_matches: int = 20_000
    creations_per_minute: int = 30_000
    uploads_per_minute: int = 600
    streams: int = 2_000
    seats_per_stream: int = 50_000
    stalled_stream_seconds: int = 30
    incidents_per_seat: int = 100
    unstarted_match_seconds: int = 24 * 60 * 60
    abandoned_match_seconds: int = 7 * 24 * 60 * 60
    idle_match_seconds: int = 60
    live_tournaments: int = 100
    tournament_entrants: int = 256
    tournament_matches: int = 250_000
    idle_tournament_seconds: int = 30 * 24 * 60 * 60
    replay_cache_bytes: int = 256 * 2**20
    hints_per_minute: int = 600
    seat_changes: int = 1_000
    message_elements: int = 20_000
    watches: int = 200_000
    watches_of_one_match: int = 16
    reviews_per_minute: int = 120
    bytes_at_once: int = 128 * 2**20
    entrant_versions: int = 100
    entrant_versions_per_day: int = 10
    ladder_versions: int = 2_000
    request_memory_bytes: int = 256 * 2**20

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if type(value) is not int or not 1 <= value < 2**31:
                raise ValueError(f"{field.name} must be from 1 to {2**31 - 1}, not {value!r}")

    def exceeded(self, limit: str, what: str) -> Refusal:
        most = getattr(self, limit)
        message = f"{what}; this server's limit {limit} is {most}"
        return Refusal(Reason.LIMIT_EXCEEDED, message, limit=limit, max=most)


class RateLimiter:
    """A token bucket for each caller, which holds a minute's worth."""

    def __init__(self, limits: Limits, limit: str, what: str) -> None:
        self._limits, self._limit, self._what = limits, limit, what
        self._per_minute: int = getattr(limits, limit)
        # When each bucket will be full again, in units of 1/per_minute of a millisecond.
        self._full_at: dict[str, int] = {}

    def spend(self, caller: str, now: int) -> None:
        if not self.take(caller, now, 1):
            raise self._limits.exceeded(self._limit, f"too many {self._what} for now")

    def take(self, caller: str, now: int, wanted: int) -> int:
        """Spend as many of these as the bucket holds, and say how many that was."""
        now *= self._per_minute
        full_at = max(now, self._full_at.get(caller, now))
        taken = max(0, min(wanted, (now + _MINUTE * self._per_minute - full_at) // _MINUTE))
        self._full_at[caller] = full_at + taken * _MINUTE
        return taken

    def forget_idle(self, now: int) -> None:
        now *= self._per_minute
        self._full_at = {caller: full for caller, full in self._full_at.items() if full > now}
