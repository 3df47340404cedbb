"""Everything that can happen to a tournament, and its stored form."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, Final, NamedTuple, TypeAlias, get_args


class Created(NamedTuple):
    time: int
    settings: str  # A serialized v1.TournamentSettings, in hex.
    rules_version: int
    seed: str
    chosen_seed: bool
    owner: str  # These two are as in a match's Record.
    creator: str


class Registered(NamedTuple):
    name: str
    bot: str


class TokenReissued(NamedTuple):
    entrant: int


class StatusChanged(NamedTuple):
    time: int
    status: int


class RoundPaired(NamedTuple):
    tables: Sequence[Sequence[int]]


class Dealt(NamedTuple):
    table: int
    slot: int
    match_id: str  # Empty for a walkover.
    entrants: Sequence[int]  # By seat.


class Ended(NamedTuple):
    """The lists are by seat, and empty for a match that was not played to its end."""

    bout: int  # How many matches were dealt before this one.
    ranks: Sequence[int] = ()
    timeouts: Sequence[int] = ()
    errors: Sequence[int] = ()
    forfeits: Sequence[int] = ()  # A SeatForfeited.Reason, or 0.


class StruckOut(NamedTuple):
    """The deal's matches no longer count, and it waits to be played with new cards."""

    table: int
    deal: int


class FaultReported(NamedTuple):
    time: int
    entrant: int
    reason: str
    disqualified: bool


class Reinstated(NamedTuple):
    entrant: int


Entry: TypeAlias = (
    Created
    | Registered
    | TokenReissued
    | StatusChanged
    | RoundPaired
    | Dealt
    | Ended
    | StruckOut
    | FaultReported
    | Reinstated
)

_KINDS: Final[dict[str, Any]] = {kind.__name__: kind for kind in get_args(Entry)}


def encode(entries: Sequence[Entry]) -> bytes:
    rows = [[type(entry).__name__, *entry] for entry in entries]
    return json.dumps(rows, separators=(",", ":")).encode()


def decode(body: bytes) -> Iterator[Entry]:
    return (_KINDS[kind](*values) for kind, *values in json.loads(body))
