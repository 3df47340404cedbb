"""Which waiting players may share a table, and from when."""

from collections.abc import Iterable, Sequence
from math import ceil, inf
from statistics import fmean
from typing import Final

from cardhall import v1
from cardhall.match.record import Occupant, Rating
from cardhall.match.times import SECOND
from cardhall.service.store import Listing

_NEIGHBOURS: Final = 8  # A table is compared with this many, in order of rating.


def players_at(table: Listing) -> list[Occupant]:
    seats = zip(table.summary.seats, table.record.occupants, strict=True)
    return [occupant for seat, occupant in seats if seat.taken and not seat.bot]


def meeting_time(some: Iterable[Occupant], others: Sequence[Occupant]) -> float:
    """From when each of these may play each of the others. It is infinite for never."""
    return max((_pair_time(one, other) for one in some for other in others), default=0)


def tables_for(player: Occupant, newest_first: Sequence[Listing], now: int) -> list[v1.Match]:
    """Those that the player may join: the nearest in rating first, and then the oldest."""
    tables = [it for it in reversed(newest_first) if meeting_time([player], players_at(it)) <= now]
    if (rating := player.rating) is not None:
        tables.sort(key=lambda table: abs(_mean_rating(table) - rating.value))
    return [table.summary for table in tables]


def tables_to_close(newest_first: Sequence[Listing], now: int) -> tuple[list[str], float]:
    """The tables whose players can now join a fuller or older one, and when there may be more."""
    seated = [table for table in newest_first if players_at(table)]
    merit = {it.summary.match_id: (len(players_at(it)), age) for age, it in enumerate(seated)}
    tables = [(it.summary.match_id, players_at(it)) for it in sorted(seated, key=_mean_rating)]
    to_close: list[str] = []
    paired: set[str] = set()
    next_time = inf
    for index, (one, players) in enumerate(tables):
        for other, others in tables[index + 1 : index + 1 + _NEIGHBOURS]:
            time = meeting_time(players, others)
            if time <= now and not paired & {one, other}:
                paired |= {one, other}
                to_close.append(min(one, other, key=merit.__getitem__))
            next_time = min(next_time, time)
    return to_close, next_time


def _pair_time(one: Occupant, other: Occupant) -> float:
    # Without a key, being kept apart would tell a stranger that they had guessed the other's id.
    is_known = one.key_id and one.player_id
    if is_known and (one.key_id, one.player_id) == (other.key_id, other.player_id):
        return inf
    if one.rating is None or other.rating is None:
        return 0
    gap = abs(one.rating.value - other.rating.value)
    return max(_time_to_reach(one.rating, gap), _time_to_reach(other.rating, gap))


def _time_to_reach(rating: Rating, gap: float) -> float:
    if rating.max_window is not None and gap > rating.max_window:
        return inf
    if gap <= rating.window:
        return 0
    millis = (gap - rating.window) / rating.widening * SECOND if rating.widening else inf
    return millis if millis == inf else rating.since + ceil(millis)


def _mean_rating(table: Listing) -> float:
    values = [player.rating.value for player in players_at(table) if player.rating is not None]
    return fmean(values) if values else inf
