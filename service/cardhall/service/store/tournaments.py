"""What a store must do for tournaments. tests/tournaments/test_store.py holds each one to it.

A tournament is a log of commits, whose bytes mean nothing to the store.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple, Protocol

from google.protobuf.message import DecodeError

from cardhall import v1
from cardhall.service.store.values import Append, Place, Query, Receipt, short_digest


def digest_after(digest: int, bodies: Sequence[bytes]) -> int:
    """A tournament's digest, which starts at 0, after some more commits."""
    for body in bodies:
        digest = short_digest(sha256(digest.to_bytes(8, signed=True) + body).digest())
    return digest


@dataclass(frozen=True, slots=True)
class NewTournament:
    summary: v1.Tournament  # How it is listed.
    body: bytes  # Its first commit.
    due: int | None  # When a server must next look at it. None once it is over.
    owner: str  # These two are as in a match's Record.
    creator: str
    most_live: int  # The creator's limit of unfinished tournaments.
    receipt: Receipt | None = None


@dataclass(frozen=True, slots=True)
class TournamentAppend:
    """One change to one tournament, which lands whole or not at all."""

    summary: v1.Tournament
    after: int  # The digest that the tournament must have now.
    body: bytes  # The next commit. If empty there is none, and only the listing changes.
    due: int | None
    matches: Sequence[Append] = ()  # To create.
    most_live: int | None = None  # The creator's limit of unfinished matches.
    receipt: Receipt | None = None
    is_snapshot: bool = False  # The body holds the whole state, and replaces the earlier commits.

    @property
    def digest(self) -> int:
        """It starts again at a snapshot, so that the commits still stored add up to it."""
        return digest_after(0 if self.is_snapshot else self.after, [self.body] if self.body else [])


class StoredTournament(NamedTuple):
    bodies: list[bytes]
    commit_count: int  # Including those that a snapshot has replaced.
    digest: int

    @classmethod
    def from_rows(cls, rows: Sequence[Any]) -> "StoredTournament | None":
        """With no new commit there is one row, whose body is null."""
        return cls([row[0] for row in rows if row[0] is not None], *rows[0][1:]) if rows else None


def listed_tournament(row: Sequence[Any]) -> tuple[v1.Tournament, Place]:
    """One whose summary is damaged is listed with only its id."""
    tournament_id, summary, created, number = row
    try:
        return v1.Tournament.FromString(summary), (created, number)
    except DecodeError:
        return v1.Tournament(tournament_id=tournament_id), (created, number)


class Attendance(NamedTuple):
    """An entrant's latest stream. It is a lease, so that a server which dies leaves none open."""

    entrant: int
    stream: str
    capacity: int
    forced_moves: bool
    until: int


class TournamentStore(Protocol):
    """Fails as Store does: with StoreError, Conflict or TooManyLive."""

    async def create(self, new: NewTournament) -> None: ...

    async def append(self, change: TournamentAppend) -> None: ...

    async def load(self, tournament_id: str, after: int) -> StoredTournament | None:
        """Its commits, less the first `after`. None if there is no such tournament."""

    async def find(self, query: Query) -> list[tuple[v1.Tournament, tuple[int, int]]]:
        """Each with its place. Of the query, only the page and the audience apply."""

    async def due(self, by: int) -> list[str]: ...

    async def delete(self, tournament_id: str) -> None:
        """Remove all that is kept about a tournament, except its matches."""

    async def forget_requests(self, tournament_id: str, before: int) -> None:
        """Remove its older receipts."""

    async def live_matches(self, creator: str) -> int:
        """How many unfinished matches count against the creator's limit."""

    async def attend(self, tournament_id: str, attendance: Attendance) -> None:
        """It replaces the entrant's earlier one."""

    async def renew(self, tournament_id: str, streams: Sequence[str], until: int) -> None:
        """Move the end of these streams' leases, unless they have been replaced."""

    async def attendance(self, tournament_id: str) -> list[Attendance]: ...
