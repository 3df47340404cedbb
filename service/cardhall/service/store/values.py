"""What is written to a store and read from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from struct import Struct
from typing import Any, Final, NamedTuple, TypeAlias

from google.protobuf.message import DecodeError
from google.protobuf.timestamp_pb2 import Timestamp

from cardhall import v1
from cardhall.match.milliseconds import millis
from cardhall.match.record import Record

_STATUSES: Final = [status for status in v1.MatchStatus.values() if status]
_ENDED: Final = {v1.MATCH_STATUS_FINISHED, v1.MATCH_STATUS_ABORTED, v1.MATCH_STATUS_EXPIRED}
_NEVER: Final = 2**62

NOBODY: Final = -1  # In place of a seat to act.

# A position in a listing or feed: the time or number that it is sorted by, then the row's number.
Place: TypeAlias = tuple[int, int]

_FIRST_EIGHT_BYTES: Final = Struct(">q")


def short_digest(digest: bytes) -> int:
    """Enough of a digest to tell two histories apart. A number is the quickest thing to store."""
    number: int = _FIRST_EIGHT_BYTES.unpack_from(digest)[0]
    return number


class Tag(NamedTuple):
    """Something to find a match by."""

    value: bytes
    giver: str | None  # The API key that gave it, or empty. In a query, None means anybody.
    seats: int = 0  # For a player's id, a bit for each seat that the player still plays.


class Head(NamedTuple):
    """How far a server has followed a match."""

    match_id: str
    entry_count: int
    digest: int
    revision: int  # Of its record.


class Outage(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Receipt:
    """That a request was carried out, and enough to answer it again."""

    id: bytes
    fingerprint: bytes
    match_id: str = ""  # Or a tournament's id.
    seat: int = 0
    generation: int = 0
    created: int = 0  # Only a tournament's has it, since a match's goes with the match.


@dataclass(frozen=True)  # With slots, it would pickle far more slowly.
class Listing:
    summary: v1.Match
    record: Record
    tags: Sequence[Tag] = ()  # Written, but not read back.
    place: Place = (0, 0)  # Read back, but not written.

    @classmethod
    def from_row(cls, row: Sequence[Any], place: Place = (0, 0)) -> "Listing":
        """From search.LISTED. Its columns of `live` are null for a match that is over."""
        match_id, summary, record, move_number, sequence, seat, seats, deadline, changed = row
        try:
            match, notes = v1.Match.FromString(summary), Record.from_json(record)
        except (DecodeError, ValueError, LookupError, TypeError, AttributeError):
            return cls.of_damaged(match_id, place)
        if match.match_id != match_id:
            return cls.of_damaged(match_id, place)
        match.ClearField("seat_to_act")
        match.ClearField("seats_to_act")
        match.ClearField("deadline")
        if move_number is None:
            match.update_time.CopyFrom(match.end_time)
        else:
            match.move_number, match.sequence = move_number, sequence
            match.update_time.FromMilliseconds(changed)
            if seat != NOBODY:
                match.seat_to_act = seat
            match.seats_to_act.extend(it for it in range(seats.bit_length()) if seats >> it & 1)
            if deadline:
                match.deadline.FromMilliseconds(deadline)
        return cls(match, notes, place=place)

    @classmethod
    def of_damaged(cls, match_id: str, place: Place = (0, 0)) -> "Listing":
        return cls(v1.Match(match_id=match_id, damaged=True), Record(()), place=place)

    @property
    def created(self) -> int:
        return self._listed_time(self.summary.create_time)

    @property
    def changed(self) -> int:
        return self._listed_time(self.summary.update_time)

    def _listed_time(self, claimed: Timestamp) -> int:
        """A log that claims a time after its import is listed at its import."""
        return min(millis(claimed), self.record.import_time or _NEVER)

    @property
    def feed_keys(self) -> list[str]:
        """The ids of the API keys whose feeds have the match."""
        record = self.record
        keys = {record.owner, *(occupant.key_id for occupant in record.occupants)}
        return [] if record.imported else sorted(keys - {""})


@dataclass(slots=True)
class Append:
    """One change to one match, which lands whole or not at all."""

    match_id: str
    after: int | None  # The short digest that the match must have now. None creates it.
    body: bytes  # The journal's next bytes. May be empty.
    entry_count: int
    move_number: int
    sequence: int
    due: int | None  # When the server must next look at the match. None once it is over.
    listed: Listing | None = None  # Needed to create or end a match; otherwise None keeps the old.
    receipt: Receipt | None = None
    digest: int = 0
    changed: int = 0  # The time of its latest event.
    seat_to_act: int = NOBODY
    deadline: int = 0  # Zero if no player's clock is running.
    seats_to_act: int = 0  # A bit for each of Match.seats_to_act.
    most_live: int | None = None  # On creating: the creator's limit of unfinished matches.
    only_with_tag: bytes | None = None  # On creating: no other match may have this tag.


@dataclass(frozen=True, slots=True)
class StoredMatch:
    journal: bytes
    record: Record
    due: int | None
    digest: int = 0


@dataclass(frozen=True, slots=True)
class Query:
    """Matches come newest first, or with `by_change` the latest to change first."""

    limit: int
    before: Place | None = None  # That of the last match of the page before.
    game_id: str = ""
    statuses: Sequence[int] = ()
    start_time: int | None = None  # These two bound the time of creation.
    end_time: int | None = None
    tags: Sequence[Tag] = ()
    everything: bool = False  # Otherwise only what the next two allow.
    public: bool = True
    owner: str = ""  # This key's matches, private ones too.
    by_change: bool = False
    ended_from: int | None = None  # These two need by_change.
    ended_before: int | None = None
    waiting: bool = False  # Only where the player of the first tag is to move.

    @property
    def created_range(self) -> tuple[int, int]:
        return _range(self.start_time, self.end_time)

    @property
    def earliest(self) -> int:
        """In the time that the matches are sorted by. None changes before it is created."""
        return max(self.created_range[0], _range(self.ended_from, None)[0])

    @property
    def ceiling(self) -> Place:
        """The place that everything found comes before."""
        end = _range(None, self.ended_before if self.by_change else self.end_time)[1], 0
        return min(end, self.before or end)

    @property
    def every_status(self) -> list[int]:
        statuses: set[int] = set(self.statuses or _STATUSES)
        if self.waiting:
            statuses &= {v1.MATCH_STATUS_RUNNING}
        if (self.ended_from, self.ended_before) != (None, None):
            statuses &= _ENDED
        return list(statuses)


def _range(start: int | None, end: int | None) -> tuple[int, int]:
    return -_NEVER if start is None else start, _NEVER if end is None else end


@dataclass(frozen=True, slots=True)
class ApiKey:
    id: str
    name: str
    hash: bytes
    scopes: frozenset[str]
    created: int
    revoked: int | None = None
    rotated_from: str = ""  # The id of the first key in its line of rotations, if it is not that.

    @property
    def owner_id(self) -> str:
        """The id under which its matches, players and feed are kept."""
        return self.rotated_from or self.id

    @classmethod
    def from_row(cls, key_id: str, name: str, hashed: bytes, scopes: str, *rest: Any) -> "ApiKey":
        return cls(key_id, name, hashed, frozenset(scopes.split()), *rest)

    def to_row(self) -> tuple[Any, ...]:
        scopes = " ".join(sorted(self.scopes))
        return self.id, self.name, self.hash, scopes, self.created, self.revoked, self.rotated_from
