"""Which matches to deal next."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import islice
from typing import Final, NamedTuple

from cardhall import v1
from cardhall.arena.bout import Fixture
from cardhall.arena.ledger import Ledger
from cardhall.arena.play.assignment import Forfeits

_MOST_AT_ONCE: Final = 64  # Then other work gets its turn on the event loop.


class Seated(NamedTuple):
    fixture: Fixture
    forfeits: Forfeits
    walkover: bool


def for_outside_bots(
    ledger: Ledger, capacities: Mapping[int, int], late: Set[int], most: int
) -> list[Seated]:
    """Matches for which every seat has room, of which `most` may need playing.

    `capacities` has the entrants that are connected, and `late` those whose time to be is up.
    """
    tables = [table for table in ledger.waiting_tables if not ledger.is_built_in(table)]
    away = dict.fromkeys(ledger.disqualified, v1.SeatForfeited.REASON_DISQUALIFIED)
    # A latecomer loses nothing for as long as the others have matches of their own to play.
    if late and not any(late.isdisjoint(ledger.tables[table]) for table in tables):
        away = dict.fromkeys(late, v1.SeatForfeited.REASON_ABSENT) | away
    room = Counter(capacities)
    for bout in ledger.running.values():
        room.subtract(bout.entrants)

    seated: list[Seated] = []
    queues: dict[int, Iterator[Fixture]] = {}
    while tables:
        served = []
        for table in tables:
            entrants = ledger.tables[table]
            playing = [it for it in entrants if it not in away]
            outside = [it for it in playing if not ledger.entrants[it].bot]
            walkover = len(playing) < 2
            if not all(it in capacities and (walkover or room[it] > 0) for it in outside):
                continue
            if not walkover and most <= 0:
                continue
            if fixture := next(queues.setdefault(table, ledger.fixtures_at(table)), None):
                # A built-in bot cannot forfeit its seat. If disqualified, it is scored last anyway.
                gone = [it for it in entrants if it in away]
                gone = [it for it in gone if walkover or not ledger.entrants[it].bot]
                seated.append(Seated(fixture, {it: away[it] for it in gone}, walkover))
                served.append(table)
                if len(seated) == _MOST_AT_ONCE:
                    return seated
                if not walkover:
                    room.subtract(outside)
                    most -= 1
        tables = served
    return seated


def for_workers(ledger: Ledger, claimed: Set[Fixture], most: int) -> list[Fixture]:
    """Matches among built-in bots alone, spread over the tables so that standings fill evenly."""
    queues = (
        (fixture for fixture in ledger.fixtures_at(table) if fixture not in claimed)
        for table in ledger.waiting_tables
        if ledger.is_built_in(table)
    )
    return list(islice(_in_turn(queues), most))


def _in_turn(queues: Iterable[Iterator[Fixture]]) -> Iterator[Fixture]:
    served = []
    for queue in queues:
        if fixture := next(queue, None):
            served.append(queue)
            yield fixture
    if served:
        yield from _in_turn(served)
