"""A match's log in its stored form: one serialized v1.Log with no events, grown by appending."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import AsyncIterator, Iterable
from hashlib import sha256

from cardhall import v1
from cardhall.match import wire
from cardhall.match.position import Position, RecordedMove
from cardhall.match.replay.paced import replayed


def encode(positions: Iterable[Position]) -> list[bytes]:
    """The stored form of each position's entry, or of the header for the opening position."""
    return [
        wire.log_of_entry(each.encoded)
        if each.number
        else v1.Log(header=each.setup.header).SerializeToString()
        for each in positions
    ]


def digest_as_stored(log: v1.Log) -> bytes:
    """Without the rules, so it tells a changed byte from a game that has changed."""
    digest = sha256(log.header.SerializeToString(deterministic=True)).digest()
    for entry in log.entries:
        hashed = entry
        if entry.HasField("end"):
            hashed = v1.LogEntry.FromString(entry.SerializeToString())
            hashed.end.digest = ""
        digest = sha256(digest + hashed.SerializeToString()).digest()
    return digest


def retry_index(made: RecordedMove) -> int:
    """The move's index in its update, or ~index if that means the move only with its number."""
    return ~made.index if made.move.is_above_lowest else made.index


class Journal:
    """The committed log of a match in memory, at a few dozen bytes an entry."""

    def __init__(self) -> None:
        self._bytes = bytearray()
        self._ends = array("I")  # Where the header ends, and then each entry.
        self._move_entries = array("I")
        self._move_indexes = array("i")
        self._answer_entries = array("I")
        self._answer_indexes = array("i")

    def __bytes__(self) -> bytes:
        return bytes(self._bytes)

    def add(self, position: Position, encoded: bytes) -> None:
        self._bytes += encoded
        self._ends.append(len(self._bytes))
        if position.recorded_move is not None:
            self._move_entries.append(position.number)
            self._move_indexes.append(retry_index(position.recorded_move))
        elif position.kind == "answer":
            self._answer_entries.append(position.number)
            self._answer_indexes.append(retry_index(position.answers[-1]))

    def entry(self, number: int) -> v1.LogEntry:
        encoded = bytes(self._bytes[self._ends[number - 1] : self._ends[number]])
        return v1.Log.FromString(encoded).entries[0]

    def move(self, move_number: int) -> tuple[v1.LogEntry, int]:
        """A move's entry, and its retry_index()."""
        return self.entry(self._move_entries[move_number]), self._move_indexes[move_number]

    def answers(self, move_number: int) -> list[tuple[v1.LogEntry, int]]:
        """As move(), for each answer that was given at this move number."""
        moves, entries = self._move_entries, self._answer_entries
        if move_number > len(moves):
            return []
        first = bisect_right(entries, moves[move_number - 1]) if move_number else 0
        end = bisect_left(entries, moves[move_number]) if move_number < len(moves) else len(entries)
        return [(self.entry(entries[at]), self._answer_indexes[at]) for at in range(first, end)]

    def replay(self, start: Position, last: int) -> AsyncIterator[Position]:
        """The positions after one of this match's, up to that of entry `last`."""
        return replayed(start, map(self.entry, range(start.number + 1, last + 1)))
