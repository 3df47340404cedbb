"""Everything that can happen to a tournament, and its stored form.

In a game with partnerships, a list that is "by seat" has one item for each team.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Final, NamedTuple, TypeAlias

from cardhall.workers.slices import Sliced

NO_ENTRANT: Final = -1

_ENCODED_AT_ONCE: Final = 16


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
    serial: int = 1  # Of its token.


class TokenReissued(NamedTuple):
    entrant: int
    time: int = 0
    serial: int = 0  # Releases before 0.3 stored none, and counted up.


class TokenFetched(NamedTuple):
    """The owner was given the entrant's present token again."""

    entrant: int
    time: int


class ProgramEntered(NamedTuple):
    """The entrant's seats now go to another program than before."""

    entrant: int
    program: str  # A keyed hash of its id or its address.
    time: int


class StatusChanged(NamedTuple):
    time: int
    status: int


class ClosingBegan(NamedTuple):
    """It deals no more, and is cancelled once the matches under way have ended."""

    time: int


class RoundPaired(NamedTuple):
    tables: Sequence[Sequence[int]]


class EveryTablePaired(NamedTuple):
    """The only round of a round robin, a gauntlet or an SPRT. Its settings give the tables."""


class Dealt(NamedTuple):
    table: int
    slot: int
    match_id: str  # Empty for a walkover.
    entrants: Sequence[int]  # By seat.
    time: int = 0


class Ended(NamedTuple):
    """The lists are by seat, and empty for a match that was not played to its end."""

    match_number: int  # How many matches were dealt before this one.
    ranks: Sequence[int] = ()
    timeouts: Sequence[int] = ()
    errors: Sequence[int] = ()
    forfeits: Sequence[int] = ()  # A SeatForfeited.Reason, or 0.
    luck: Sequence[int] = ()  # In LUCK_UNITS. Also empty if it was not measured.
    time: int = 0
    scores: Sequence[int] = ()  # In a game played for points, if the match has a result.


class DealVoided(NamedTuple):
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


class ThinkingReported(NamedTuple):
    """Totals, which replace the entrant's earlier ones."""

    entrant: int
    moves: int
    cpu_seconds: float
    timeouts: int


class VersionChosen(NamedTuple):
    """A ladder's versions are numbered from 0 as they appear. Registering adds an unnamed one."""

    entrant: int
    name: str
    time: int = 0


class RateChanged(NamedTuple):
    time: int
    matches_per_minute: int


class LadderDealt(NamedTuple):
    time: int
    match_id: str
    versions: Sequence[int]  # By seat.


class PracticeDealt(NamedTuple):
    match_id: str
    versions: Sequence[int]  # By seat, with NO_ENTRANT for each built-in bot.
    on_stream: bool


class RatingsRecorded(NamedTuple):
    time: int
    rows: Sequence[Sequence[float]]  # A version, its matches, its rating, and the interval's ends.


# A snapshot of a ladder is its Created, followed by these five kinds in this order.


class LadderSaved(NamedTuple):
    status: int
    status_time: int
    start_time: int | None
    matches_per_minute: int
    next_deal_time: float
    recorded_time: int
    dealt_count: int
    ended_count: int
    is_closing: bool = False


class EntrantSaved(NamedTuple):
    name: str
    bot: str
    serial: int
    token_fetches: int
    token_fetch_time: int
    disqualified: bool
    version: int
    faults: dict[str, int]
    reported_count: int
    reported_faults: Sequence[Sequence[Any]]  # Each has a FaultReported's fields.
    thinking: Sequence[float] = (0, 0, 0)
    program: str = ""
    took_over: bool = False
    handovers: int = 0
    handover_time: int = 0


class VersionSaved(NamedTuple):
    entrant: int
    name: str
    matches: int
    history: Sequence[Sequence[Any]]  # Each has a RatingPoint's fields.
    named_time: int = 0
    latest_match: int = -1
    built_in_matches: int = 0


class MeetingsSaved(NamedTuple):
    rows: Sequence[float]  # As in Meetings.rows.
    row_length: int = 7


class MatchSaved(NamedTuple):
    number: int
    match_id: str
    versions: Sequence[int]
    on_stream: bool
    voided: bool
    result: Sequence[Any] | None  # An Ended's fields.
    time: int = 0


Entry: TypeAlias = (
    Created
    | Registered
    | TokenReissued
    | TokenFetched
    | ProgramEntered
    | StatusChanged
    | ClosingBegan
    | EveryTablePaired
    | RoundPaired
    | Dealt
    | Ended
    | DealVoided
    | FaultReported
    | Reinstated
    | ThinkingReported
    | VersionChosen
    | RateChanged
    | LadderDealt
    | PracticeDealt
    | RatingsRecorded
    | LadderSaved
    | EntrantSaved
    | VersionSaved
    | MeetingsSaved
    | MatchSaved
)

# An entry is stored as its tag and then its fields in order. Databases depend on both, so a class
# or a field may be renamed, but a tag never changes, and a new field goes last with a default.
_KIND_OF_TAG: Final[dict[str, Any]] = {
    "Created": Created,
    "Registered": Registered,
    "TokenReissued": TokenReissued,
    "TokenFetched": TokenFetched,
    "ProgramEntered": ProgramEntered,
    "EveryTablePaired": EveryTablePaired,
    "StatusChanged": StatusChanged,
    "ClosingBegan": ClosingBegan,
    "RoundPaired": RoundPaired,
    "Dealt": Dealt,
    "Ended": Ended,
    "StruckOut": DealVoided,
    "FaultReported": FaultReported,
    "Reinstated": Reinstated,
    "ThinkingReported": ThinkingReported,
    "VersionChosen": VersionChosen,
    "RateChanged": RateChanged,
    "LadderDealt": LadderDealt,
    "PracticeDealt": PracticeDealt,
    "RatingsRecorded": RatingsRecorded,
    "LadderSaved": LadderSaved,
    "EntrantSaved": EntrantSaved,
    "VersionSaved": VersionSaved,
    "MeetingsSaved": MeetingsSaved,
    "MatchSaved": MatchSaved,
}
_TAG_OF_KIND: Final = {kind: tag for tag, kind in _KIND_OF_TAG.items()}


def encode(entries: Iterable[Entry]) -> Sliced[bytes]:
    """A JSON list, in lines that can be decoded one at a time. With no entries, nothing."""
    parts, remaining = [], iter(entries)
    while rows := [[_TAG_OF_KIND[type(it)], *it] for it in islice(remaining, _ENCODED_AT_ONCE)]:
        parts.append(json.dumps(rows, separators=(",", ":"))[1:-1])
        yield
    return ("[" + ",\n".join(parts) + "]").encode() if parts else b""


def decode(body: bytes) -> Iterator[Entry]:
    for line in body[1:-1].split(b",\n"):
        for tag, *values in json.loads(b"[" + line + b"]"):
            yield _KIND_OF_TAG[tag](*values)
