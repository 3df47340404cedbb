"""One rated pool's waiting tables, and from when their players may meet.

Every table is compared, since any rule that looked at only some could be crowded out by a caller's
own. They are kept in arrays to make that quick.
"""

from collections.abc import Sequence
from math import inf, nan
from typing import Final, TypeAlias

import numpy as np

from cardhall.match.milliseconds import SECOND
from cardhall.match.record import Occupant
from cardhall.service.api.lobby.pairing import Table, identity_of

_Array: TypeAlias = np.ndarray[tuple[int, ...], np.dtype[np.float64]]

# A player is an identity and a Rating's fields. Not being a number, these stand in nobody's way.
_EMPTY_SEAT: Final = (nan,) * 6


class RatedTables:
    def __init__(self, seat_count: int) -> None:
        self._tables: list[Table] = []
        self._index_of: dict[str, int] = {}
        self._players = np.empty((len(_EMPTY_SEAT), seat_count - 1, 1))  # By field, seat and table.
        # When each table next needs a look. Of any two, the one that changed last minds the pair.
        self._due = np.empty(1)

    def __len__(self) -> int:
        return len(self._tables)

    def ids(self) -> set[str]:
        return set(self._index_of)

    def get(self, match_id: str) -> Table | None:
        index = self._index_of.get(match_id)
        return None if index is None else self._tables[index]

    def put(self, table: Table) -> None:
        index = self._index_of.setdefault(table.match_id, len(self))
        if index == len(self._due):
            self._players = np.concatenate([self._players] * 2, axis=-1)
            self._due = np.concatenate([self._due] * 2)
        self._tables[index : index + 1] = [table]
        self._players[:, :, index] = _columns(table.players, self._players.shape[1])
        self._due[index] = 0

    def drop(self, match_id: str) -> None:
        if (index := self._index_of.pop(match_id, None)) is None:
            return
        last = self._tables.pop()
        if index < len(self):
            self._tables[index], self._index_of[last.match_id] = last, index
            self._players[:, :, index] = self._players[:, :, len(self)]
            self._due[index] = self._due[len(self)]

    def best_for(self, player: Occupant, now: int) -> Table | None:
        """Of those that the player may join, the nearest in rating, and then the oldest."""
        players = self._players[:, :, : len(self)]
        (open_to,) = np.nonzero(_meeting_times([player], players) <= now)
        if not len(open_to):
            return None
        assert player.rating is not None
        ratings = players[1][:, open_to]
        with np.errstate(invalid="ignore"):  # A table may have nobody who is rated.
            means = np.nansum(ratings, axis=0) / np.isfinite(ratings).sum(axis=0)
        gaps = np.nan_to_num(abs(means - player.rating.value), nan=inf)
        nearest: list[Table] = [self._tables[it] for it in open_to[gaps == gaps.min()]]
        return min(nearest, key=lambda table: table.place)

    def next_due(self) -> float:
        return float(self._due[: len(self)].min(initial=inf))

    def due_by(self, now: int) -> list[str]:
        return [self._tables[it].match_id for it in np.nonzero(self._due[: len(self)] <= now)[0]]

    def pair_with(self, match_id: str, now: int) -> tuple[Table, Table] | None:
        """A table, and the one that it could first merge with. If none can yet, it notes when."""
        if (index := self._index_of.get(match_id)) is None:
            return None
        table, players = self._tables[index], self._players[:, :, : len(self)]
        times, has_no_rating = _meeting_times(table.players, players), np.isnan(players[1, 0])
        times[has_no_rating] = times[index] = inf
        first = int(times.argmin())
        self._due[index] = inf if has_no_rating[index] else times[first]
        return (table, self._tables[first]) if self._due[index] <= now else None


def _columns(players: Sequence[Occupant], seat_count: int) -> _Array:
    rows = sorted(map(_fields, players), key=lambda row: np.isnan(row[1]))  # The rated first.
    return np.array(rows + [_EMPTY_SEAT] * (seat_count - len(rows))).T


def _fields(player: Occupant) -> tuple[float, ...]:
    identity = identity_of(player)
    number = nan if identity is None else float(hash(identity))
    if player.rating is None:
        return number, *_EMPTY_SEAT[1:]
    value, window, widening, most, since = player.rating
    return number, value, window, widening, inf if most is None else most, since


def _meeting_times(some: Sequence[Occupant], tables: _Array) -> _Array:
    """For each table, from when all of these may play all at it. It is infinite for never."""
    identities, values, *terms = tables
    times = np.zeros(values.shape)
    for identity, value, *own_terms in map(_fields, some):
        gaps = abs(values - value)
        times = np.fmax(
            times, np.fmax(_time_to_reach(gaps, *terms), _time_to_reach(gaps, *own_terms))
        )
        times[identities == identity] = inf
    latest: _Array = times.max(axis=0)
    return latest


def _time_to_reach(gaps: _Array, *terms: _Array | float) -> _Array:
    window, widening, most, since = terms
    with np.errstate(all="ignore"):  # A window that does not widen takes for ever.
        times = since + np.ceil((gaps - window) / widening * SECOND)
    times[gaps <= window] = 0
    times[gaps > most] = inf
    return times
