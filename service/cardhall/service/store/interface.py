"""What a store must do. tests/store/test_contract.py holds each one to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final, NamedTuple, Protocol

from cardhall import v1
from cardhall.engine import GAME_IDS
from cardhall.service.errors import Reason, Refusal, StartupError
from cardhall.service.match.record import Record
from cardhall.service.store.peers import Peers
from cardhall.service.store.tournaments import TournamentStore

OUTAGES_KEPT: Final = 1000

_STATUSES: Final = [status for status in v1.MatchStatus.values() if status]
_NEVER: Final = 2**62


class StoreError(Refusal):
    """The store failed. A write may or may not have landed."""

    def __init__(self, cause: str) -> None:
        super().__init__(Reason.STORE_UNAVAILABLE, "the server's store is failing; try again")
        self.cause = cause  # For the server's log only.


class Conflict(StoreError):
    """Nothing was written, because the match or the request id is not as the writer thought."""


class TooManyLive(Exception):
    """Nothing was written, because the creator has its fill of unfinished matches."""


class Tag(NamedTuple):
    """Something to find a match by."""

    value: bytes
    giver: str | None  # The API key that gave it, or empty. In a query, None means anybody.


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


@dataclass(frozen=True, slots=True)
class Listed:
    summary: v1.Match
    record: Record
    tags: Sequence[Tag] = ()  # Written, but not read back.
    place: tuple[int, int] = (0, 0)  # Read back, but not written: its place in the listing order.

    @classmethod
    def from_row(
        cls,
        summary: bytes,
        record: str,
        created: int,
        number: int,
        move_number: int | None,
        sequence: int,
    ) -> "Listed":
        """The last two are null for a match that is over, whose summary has them."""
        match = v1.Match.FromString(summary)
        if move_number is not None:
            match.move_number, match.sequence = move_number, sequence
        return cls(match, Record.from_json(record), place=(created, number))


@dataclass(slots=True)
class Append:
    """One change to one match, which lands whole or not at all."""

    match_id: str
    after: int | None  # How many entries the match must have now. None creates it.
    body: bytes  # The journal's next bytes. May be empty.
    entry_count: int
    move_number: int
    sequence: int
    due: int | None  # When the server must next look at the match. None once it is over.
    listed: Listed | None = None  # Needed to create or end a match; otherwise None keeps the old.
    receipt: Receipt | None = None
    most_live: int | None = None  # On creating: the creator's limit of unfinished matches.
    only_with_tag: bytes | None = None  # On creating: no other match may have this tag.
    created: int | None = None  # Among peers: tells the match from a deleted one with its id.


@dataclass(frozen=True, slots=True)
class Stored:
    journal: bytes
    record: Record
    due: int | None


@dataclass(frozen=True, slots=True)
class Query:
    """Matches come newest first."""

    limit: int
    before: tuple[int, int] | None = None  # The place of the last match of the page before.
    game_id: str = ""
    statuses: Sequence[int] = ()
    start_time: int | None = None
    end_time: int | None = None
    tags: Sequence[Tag] = ()
    everything: bool = False  # Otherwise only what the next two allow.
    public: bool = True
    owner: str = ""  # This key's matches, private ones too.

    @property
    def earliest(self) -> int:
        return -_NEVER if self.start_time is None else self.start_time

    @property
    def ceiling(self) -> tuple[int, int]:
        """The place that everything found comes before."""
        end = (_NEVER if self.end_time is None else self.end_time, 0)
        return min(end, self.before or end)

    @property
    def every_status(self) -> list[int]:
        return list(set(self.statuses or _STATUSES))

    @property
    def every_game(self) -> Sequence[str]:
        return [self.game_id] if self.game_id else GAME_IDS


@dataclass(frozen=True, slots=True)
class ApiKey:
    id: str
    name: str
    hash: bytes
    scopes: frozenset[str]
    created: int
    revoked: int | None = None

    @classmethod
    def from_row(cls, key_id: str, name: str, hashed: bytes, scopes: str, *times: int) -> "ApiKey":
        return cls(key_id, name, hashed, frozenset(scopes.split()), *times)

    def to_row(self) -> tuple[Any, ...]:
        scopes = " ".join(sorted(self.scopes))
        return self.id, self.name, self.hash, scopes, self.created, self.revoked


def refuse_newer_schema(version: int, latest: int) -> None:
    if version > latest:
        raise StartupError(
            f"it has schema version {version}, and this Cardhall reads up to {latest}; upgrade it"
        )


class Store(Protocol):
    """Every call can raise StoreError. A write that returns is on disk."""

    @property
    def signing_key(self) -> bytes:
        """Made with the store, and the same ever after."""

    @property
    def healthy(self) -> bool:
        """False from a failure until the next write succeeds."""

    @property
    def tournaments(self) -> TournamentStore: ...

    @property
    def peers(self) -> Peers | None:
        """None if no other server can have it open."""

    async def append(self, change: Append) -> None:
        """Among peers, it is also a Conflict to list a match with a record since rewritten."""

    async def append_each(self, changes: Sequence[Append]) -> Sequence[Exception | None]:
        """Append changes that have no listing or receipt. Each lands or fails by itself."""

    async def add_all(self, matches: Sequence[Append]) -> None:
        """Create every one of these matches, or none."""

    async def rewrite(self, match_id: str, entry_count: int, listed: Listed) -> None:
        """Replace a match's record, with its next revision, and its tags.

        Among peers, it is a Conflict if the match has other entries or another revision by now.
        """

    async def delete(self, match_id: str) -> None:
        """Remove a match, and all that is kept about it."""

    async def load(self, match_id: str) -> Stored | None: ...

    async def describe(self, match_id: str) -> Listed | None: ...

    async def find(self, query: Query) -> list[Listed]: ...

    async def due(self, by: int) -> list[str]:
        """The ids of the matches due by then, soonest first."""

    async def receipt(self, receipt_id: bytes) -> Receipt | None: ...

    async def add_incident(self, match_id: str, incident: v1.Incident, keep: int) -> None:
        """Only the latest `keep` of each seat and kind stay."""

    async def incidents(self, match_id: str) -> list[v1.Incident]: ...

    async def beat(self, now: int, outage: Outage | None, always: bool) -> None:
        """Note that the server is alive. With no unfinished match, only if `always`."""

    async def uptime(self) -> tuple[int | None, list[Outage]]:
        """The latest beat, and the latest outages in order."""

    async def keys(self) -> list[ApiKey]: ...

    async def save_key(self, key: ApiKey) -> None: ...

    async def close(self) -> None: ...
