"""What a server keeps beside a match's log: who owns it and who plays. It can be erased."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Final, NamedTuple

from cardhall import v1
from cardhall.match.position import Position

# The JSON key under which each field is stored. Databases depend on the keys, so they never change.
_OCCUPANT_FIELD_OF_KEY: Final = {
    "name": "name",
    "player_id": "player_id",
    "key_id": "key_id",
    "by_owner": "by_owner",
    "returned_as": "rematch_generation",
    "rating": "rating",
    "serial_offset": "serial_offset",
}
_RECORD_FIELD_OF_KEY: Final = {
    "occupants": "occupants",
    "owner": "owner",
    "creator": "creator",
    "labels": "labels",
    "imported": "imported",
    "import_time": "import_time",
    "tournament_id": "tournament_id",
    "duplicate": "duplicate",
    "max_errors": "max_errors",
    "revision": "revision",
    "pool": "pool",
    "offered_by": "offered_by",
    "held": "held",
    "rematch_asked_by": "rematch_asked_by",
}


def random_serial() -> int:
    """For a token. A count would be given again after a restore, and its token with it."""
    return 10**14 + secrets.randbelow(9 * 10**14)


class Rating(NamedTuple):
    """A v1.Rating with its defaults filled in. It is stored as a list, so the order is fixed."""

    value: float
    window: float
    widening: float
    max_window: float | None
    since: int  # When the player began to wait.


class Pool(NamedTuple):
    """The terms of a quick match that its header lacks. It is stored as a list too."""

    name: str = ""
    rated: bool = False
    no_bots: bool = False
    merged: bool = False  # The table was closed so that its players could join another.


@dataclass(frozen=True, slots=True)
class Occupant:
    name: str = ""
    player_id: str = ""
    key_id: str = ""  # The API key that took the seat, if any.
    by_owner: bool = False  # The match's owner took the seat, and so has held its token.
    rematch_generation: int = 0  # In a rematch, the token generation of the seat's old player.
    rating: Rating | None = None
    serial_offset: int = 0  # See Record.token_serial().


@dataclass(frozen=True, slots=True)
class Record:
    occupants: tuple[Occupant, ...]
    owner: str = ""  # An API key's id, or empty.
    creator: str = ""  # Whose limit of live matches it counts against.
    labels: Mapping[str, str] = field(default_factory=dict)
    imported: bool = False
    tournament_id: str = ""
    duplicate: bool = False  # Other matches of its tournament have the same cards.
    max_errors: int = 0  # A seat forfeits at this many illegal moves. 0 means never.
    revision: int = 0  # How often it has been rewritten, which no entry of the log shows.
    pool: Pool | None = None
    offered_by: int | None = None  # In a rematch, the seat whose player sat down first.
    rematch_asked_by: int | None = None  # A seat that has asked the owner to open a rematch.
    import_time: int | None = None  # Retention counts from then, however old the log is.
    held: bool | None = None  # It has waited for its game's rules, and is owed that time.

    @property
    def was_merged(self) -> bool:
        return self.pool is not None and self.pool.merged

    @property
    def is_reserved(self) -> bool:
        """Whether only the matchmaker may fill its seats."""
        return self.pool is not None and bool(self.pool.name or self.pool.rated)

    @classmethod
    def from_json(cls, text: str) -> "Record":
        fields = _fields_in(json.loads(text), _RECORD_FIELD_OF_KEY)
        seated = [_fields_in(each, _OCCUPANT_FIELD_OF_KEY) for each in fields.pop("occupants")]
        return cls(tuple(Occupant(**each) for each in seated), **fields)

    def to_json(self) -> str:
        stored = _stored_form(self, _RECORD_FIELD_OF_KEY)
        stored["occupants"] = [_stored_form(it, _OCCUPANT_FIELD_OF_KEY) for it in self.occupants]
        return json.dumps(stored, separators=(",", ":"))

    @classmethod
    def of_names(cls, notes: v1.LogNotes, seat_count: int) -> "Record":
        """Just enough to show a log that came from a file."""
        named = [Occupant(each.name) for each in notes.occupants]
        return cls((*named, *[Occupant()] * (seat_count - len(named))))

    def token_serial(self, position: Position, seat: int) -> int:
        """The number in the seat's present token.

        The log's count voids earlier tokens, and the offset those of a history that was lost. A
        seat that was taken as its match was made needs no offset, since the match's id is random.
        """
        return position.seats[seat].generation + self.occupants[seat].serial_offset

    def seating(self, seat: int, occupant: Occupant) -> "Record":
        occupants = (*self.occupants[:seat], occupant, *self.occupants[seat + 1 :])
        return replace(self, occupants=occupants)


def _fields_in(stored: dict[str, Any], field_of_key: dict[str, str]) -> dict[str, Any]:
    fields = {field_of_key[key]: value for key, value in stored.items()}
    for name, kind in (("rating", Rating), ("pool", Pool)):
        if name in fields:
            fields[name] = kind._make(fields[name])
    return fields


def _stored_form(value: object, field_of_key: dict[str, str]) -> dict[str, Any]:
    stored = {key: getattr(value, name) for key, name in field_of_key.items()}
    return {key: each for key, each in stored.items() if each is not None}
