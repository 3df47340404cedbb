"""What a server keeps beside a match's log: who owns it and who plays. It can be erased."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace

from cardhall import v1


@dataclass(frozen=True, slots=True)
class Occupant:
    name: str = ""
    player_id: str = ""
    key_id: str = ""  # The API key that took the seat, if any.
    by_owner: bool = False  # The match's owner took the seat, and so has held its token.
    returned_as: int = 0  # In a rematch, the token generation given to the seat's old player.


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

    @classmethod
    def from_json(cls, text: str) -> "Record":
        parts = json.loads(text)
        return cls(tuple(Occupant(**each) for each in parts.pop("occupants")), **parts)

    def to_json(self) -> str:
        return json.dumps(asdict(self), separators=(",", ":"))

    @classmethod
    def of_names(cls, notes: v1.LogNotes, seat_count: int) -> "Record":
        """Just enough to show a log that came from a file."""
        named = [Occupant(each.name) for each in notes.occupants]
        return cls((*named, *[Occupant()] * (seat_count - len(named))))

    def seating(self, seat: int, occupant: Occupant) -> "Record":
        occupants = (*self.occupants[:seat], occupant, *self.occupants[seat + 1 :])
        return replace(self, occupants=occupants)
