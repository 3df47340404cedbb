"""Which matches to deal next."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import islice
from typing import Final, NamedTuple

from cardhall import v1
from cardhall.tournaments.scheduling.assignment import Forfeits
from cardhall.tournaments.state.matches import Fixture
from cardhall.tournaments.state.settings import has_table_of_built_ins
from cardhall.tournaments.state.tables import TableSet
from cardhall.tournaments.state.tournament import TournamentState

_MOST_AT_ONCE: Final = 64  # Then other work gets its turn on the event loop.
_TABLES_AT_ONCE: Final = 256


class Seated(NamedTuple):
    fixture: Fixture
    forfeits: Forfeits
    walkover: bool


def for_outside_bots(
    state: TournamentState, capacities: Mapping[int, int], late: Set[int], most: int
) -> list[Seated]:
    """Matches for which every seat has room, of which `most` may need playing.

    `capacities` has the entrants that are connected, and `late` those whose time to be is up.
    """
    away = _away(state, late)
    room = Counter({it: seats - len(state.running_of[it]) for it, seats in capacities.items()})
    tables = state.tables.longest_waiting_first(_ready(state, room, away, most), _TABLES_AT_ONCE)
    seated: list[Seated] = []
    queues: dict[int, Iterator[Fixture]] = {}
    while tables:
        served = []
        for table in tables:
            entrants = state.tables[table]
            playing = [it for it in entrants if it not in away]
            outside = {it for it in playing if not state.entrants[it].bot}
            walkover = len(playing) < (len(entrants) if state.scoring.together else 2)
            if not all(it in capacities and (walkover or room[it] > 0) for it in outside):
                continue
            if not walkover and most <= 0:
                continue
            if fixture := next(queues.setdefault(table, state.fixtures_at(table)), None):
                # A built-in bot cannot forfeit its seat. If disqualified, it is scored last anyway.
                gone = [it for it in entrants if it in away]
                gone = [it for it in gone if walkover or not state.entrants[it].bot]
                seated.append(Seated(fixture, {it: away[it] for it in gone}, walkover))
                served.append(table)
                if len(seated) == _MOST_AT_ONCE:
                    return seated
                if not walkover:
                    room.subtract(outside)
                    most -= 1
        tables = served
    return seated


def _away(state: TournamentState, late: Set[int]) -> Forfeits:
    away = dict.fromkeys(state.disqualified, v1.SeatForfeited.REASON_DISQUALIFIED)
    if late:
        # A latecomer loses nothing for as long as the others have matches of their own to play.
        tables = state.tables
        others = tables.with_any(_outside_bots(state) - late) & tables.waiting()
        if not (others and others & ~tables.with_any(late)):
            return dict.fromkeys(late, v1.SeatForfeited.REASON_ABSENT) | away
    return away


def _ready(state: TournamentState, room: Mapping[int, int], away: Forfeits, most: int) -> TableSet:
    """The waiting tables with an outside bot, at which a match or a walkover can be dealt."""
    tables, outside = state.tables, _outside_bots(state)
    expected = outside - away.keys()
    ready = tables.with_any(outside & (room.keys() | away.keys())) & tables.waiting()
    if ready:
        ready &= ~tables.with_any(expected - room.keys())
    if ready:
        full = ready if most <= 0 else tables.with_any(it for it in expected if room[it] <= 0)
        if away:
            full &= tables.with_two(set(range(len(state.entrants))) - away.keys())
        ready &= ~full
    return ready


def _outside_bots(state: TournamentState) -> set[int]:
    return {number for number, entrant in enumerate(state.entrants) if not entrant.bot}


def for_workers(state: TournamentState, claimed: Set[Fixture], most: int) -> list[Fixture]:
    """Matches among built-in bots alone, spread over the tables so that standings fill evenly."""
    if not has_table_of_built_ins(state.settings, state.bots):
        return []
    tables = state.tables.waiting() & ~state.tables.with_any(_outside_bots(state))
    queues = (
        (fixture for fixture in state.fixtures_at(table) if fixture not in claimed)
        for table in state.tables.longest_waiting_first(tables, _TABLES_AT_ONCE + len(claimed))
    )
    return list(islice(_in_turn(queues), most))


def _in_turn(queues: Iterable[Iterator[Fixture]]) -> Iterator[Fixture]:
    while True:
        served = []
        for queue in queues:
            if fixture := next(queue, None):
                served.append(queue)
                yield fixture
        if not served:
            return
        queues = served
