"""A tournament's tables, and which of them have matches waiting to be dealt.

A round robin can have 250,000, so sets of tables are integers with a bit for each. Finding those
that can be dealt then takes one operation for each entrant, and no pass over the tables.
"""

import re
from array import array
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, combinations_with_replacement, islice
from typing import Final, TypeAlias

from cardhall.tournaments.state.schedule import Table
from cardhall.workers.slices import Sliced

TableSet: TypeAlias = int

_ADDED_AT_ONCE: Final = 1024


def round_robin(entrant_count: int, seats: int, repeatable: Sequence[int] = ()) -> Iterator[Table]:
    """Only the `repeatable` entrants can have more than one seat."""
    others = sorted(set(range(entrant_count)).difference(repeatable))
    for count in range(seats + 1) if repeatable else [seats]:
        for single in combinations(others, count):
            for rest in combinations_with_replacement(repeatable, seats - count):
                yield tuple(sorted(single + rest))


def gauntlet(entrant_count: int, seats: int, challengers: int) -> Iterator[Table]:
    for challenger in range(challengers):
        for others in combinations(range(challengers, entrant_count), seats - 1):
            yield (challenger, *others)


class Tables:
    """Tables are numbered from 0, in the order in which they were added."""

    def __init__(self, table_size: int) -> None:
        self.seats = array("I")  # Every table's entrants, one table after another.
        self.waiting_count = 0
        self._table_size = table_size
        self._tables_of: dict[int, TableSet] = defaultdict(int)
        self._waiting = bytearray()
        self._waiting_since = array("q")
        self._clock = 0  # Counts the times that a table has gone to the back of the queue.
        self._last_dealt = -1

    def __len__(self) -> int:
        return len(self._waiting_since)

    def __getitem__(self, table: int) -> Table:
        return tuple(self.seats[table * self._table_size : (table + 1) * self._table_size])

    def add(self, tables: Iterable[Iterable[int]]) -> Sliced[None]:
        remaining = iter(tables)
        while chunk := list(islice(remaining, _ADDED_AT_ONCE)):
            first, new_tables_of = len(self), defaultdict[int, TableSet](int)
            self.seats.extend(chain.from_iterable(chunk))
            self._waiting_since.extend([0] * len(chunk))
            self._waiting += bytes(len(self) // 8 + 1 - len(self._waiting))
            for offset, entrants in enumerate(chunk):
                for entrant in entrants:
                    new_tables_of[entrant] |= 1 << offset
                yield
            for entrant, new_tables in new_tables_of.items():
                self._tables_of[entrant] |= new_tables << first
                yield
            for table in range(first, len(self)):
                self.queue(table)
                yield

    def queue(self, table: int) -> None:
        """The table has matches to be dealt. If it had none, it joins the back of the queue."""
        if not self.is_waiting(table):
            self._waiting[table // 8] |= 1 << table % 8
            self.waiting_count += 1
            self._clock += 1
            self._waiting_since[table] = self._clock

    def dequeue(self, table: int) -> None:
        self._waiting[table // 8] &= ~(1 << table % 8)
        self.waiting_count -= 1
        self._last_dealt = table

    def is_waiting(self, table: int) -> bool:
        return bool(self._waiting[table // 8] >> table % 8 & 1)

    def waiting(self) -> TableSet:
        return int.from_bytes(self._waiting, "little")

    def with_any(self, entrants: Iterable[int]) -> TableSet:
        tables = 0
        for entrant in entrants:
            tables |= self._tables_of[entrant]
        return tables

    def with_two(self, entrants: Iterable[int]) -> TableSet:
        """Those that seat at least two of these."""
        one = two = 0
        for entrant in entrants:
            two |= one & self._tables_of[entrant]
            one |= self._tables_of[entrant]
        return two

    def longest_waiting_first(self, tables: TableSet, most: int) -> list[int]:
        """If there are more than `most`, it takes those that follow the table dealt last."""
        start = self._last_dealt + 1
        following = (start + table for table in _members(tables >> start))
        found = islice(chain(following, _members(tables & ((1 << start) - 1))), most)
        return sorted(found, key=self._waiting_since.__getitem__)


def _members(tables: TableSet) -> Iterator[int]:
    data = tables.to_bytes(tables.bit_length() // 8 + 1, "little")
    for found in re.finditer(rb"[^\x00]", data):
        place = found.start()
        yield from (8 * place + bit for bit in range(8) if data[place] >> bit & 1)


class WaitingSlots:
    """One table's slots that have yet to be dealt, in order. They are drawn as they are needed."""

    def __init__(self, blocks: Iterator[list[int]], count: int) -> None:
        self._blocks = blocks
        self._drawn: OrderedDict[int, None] = OrderedDict()
        self._undrawn_count = count

    def __bool__(self) -> bool:
        return bool(self._drawn or self._undrawn_count)

    def __iter__(self) -> Iterator[int]:
        yield from self._drawn
        while self._undrawn_count:
            yield from self._draw()

    def __contains__(self, slot: int) -> bool:
        """For a slot that has been drawn."""
        return slot in self._drawn

    def remove(self, slot: int) -> None:
        while slot not in self._drawn:
            self._draw()
        del self._drawn[slot]

    def put_back(self, slot: int, first: bool) -> None:
        self._drawn[slot] = None
        if first:
            self._drawn.move_to_end(slot, last=False)

    def _draw(self) -> list[int]:
        block = next(self._blocks)
        self._drawn.update(dict.fromkeys(block))
        self._undrawn_count -= len(block)
        return block
