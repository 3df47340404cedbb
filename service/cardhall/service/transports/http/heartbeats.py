"""What an idle Connect or gRPC-Web stream is sent, so that a proxy does not cut it.

Those protocols have no message that means nothing, so each stream repeats what it last said.
"""

from collections.abc import Callable
from typing import Final

from cardhall import v1
from cardhall.match.milliseconds import timestamp

IDLE_SECONDS: Final = 25  # Proxies commonly allow 30 or 60.


def _same(last: bytes, now: int) -> bytes:
    return last


def _empty(last: bytes, now: int) -> bytes:
    return b""


def _no_new_events(last: bytes, now: int) -> bytes:
    response = v1.WatchMatchResponse.FromString(last)
    del response.update.events[:], response.update.seats[:]
    if response.update.HasField("clock"):
        response.update.clock.server_time.CopyFrom(timestamp(now))
    return response.SerializeToString()


def _no_new_seats(last: bytes, now: int) -> bytes:
    response = v1.EnterTournamentResponse.FromString(last)
    del response.seats[:]
    return response.SerializeToString()


# By method: a heartbeat from the last response and the time. Other streams are never idle.
HEARTBEATS: Final[dict[str, Callable[[bytes, int], bytes]]] = {
    "WatchMatch": _no_new_events,
    "WatchFeed": _empty,
    "WatchLobby": _same,
    "WatchQuickMatch": _same,
    "WatchRematch": _same,
    "WatchTournament": _same,
    "EnterTournament": _no_new_seats,
}
