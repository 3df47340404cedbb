"""What a store must do. tests/store/test_contract.py holds each one to it."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Final, Protocol

from cardhall import v1
from cardhall.match.record import Record
from cardhall.service.store.feed import FeedStore
from cardhall.service.store.peers import Peers
from cardhall.service.store.tournaments import TournamentStore
from cardhall.service.store.values import (
    ApiKey,
    Append,
    Head,
    Listing,
    Outage,
    Query,
    Receipt,
    StoredMatch,
)

OUTAGES_KEPT: Final = 1000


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
    def feeds(self) -> FeedStore: ...

    @property
    def peers(self) -> Peers | None:
        """None if no other server can have it open."""

    def append(self, change: Append) -> Awaitable[None]:
        """Changes that arrive together share a transaction, but each lands or fails by itself.

        Among peers, it is also a Conflict to list a match with a record since rewritten.
        """

    async def append_each(self, changes: Sequence[Append]) -> Sequence[Exception | None]:
        """Append to many different matches. Each one's failure is given, and not raised."""

    async def add_all(self, matches: Sequence[Append]) -> None:
        """Create every one of these matches, or none."""

    async def rewrite(self, match_id: str, edit: Callable[[Record], Record]) -> bool:
        """Replace a match's record, with its next revision, and its tags. It reads no log.

        `edit` may be called more than once. False if there is no such match.
        """

    async def delete(self, match_id: str) -> None:
        """Remove a match, and all that is kept about it."""

    async def delete_ended(self, match_ids: Sequence[str]) -> None:
        """As delete(), for those of these that are over."""

    async def purge(self) -> bool:
        """Overwrite the old copies of what has been erased or deleted, without waiting.

        False if a reader still needs them. Each beat then tries again.
        """

    async def outdated(self, heads: Iterable[Head]) -> list[str]:
        """The ids of those that another program has changed or deleted."""

    async def index_moves(self) -> None:
        """Bring feeds and the order by change up to date with the moves made so far.

        A move only flags its match, so that nothing more is paid until somebody asks.
        """

    async def load(self, match_id: str) -> StoredMatch | None: ...

    async def describe(self, match_id: str) -> Listing | None: ...

    async def find(self, query: Query) -> list[Listing]:
        """A match whose row cannot be read is in it as Listing.of_damaged()."""

    async def games(self) -> list[str]:
        """The ids of those that a match has ever been stored for."""

    async def due(self, by: int) -> list[str]:
        """The ids of the matches due by then, soonest first."""

    async def receipt(self, receipt_id: bytes) -> Receipt | None: ...

    async def add_incident(self, match_id: str, incident: v1.Incident, keep: int) -> None:
        """Only the latest `keep` of each seat and kind stay."""

    async def incidents(self, match_id: str) -> list[v1.Incident]: ...

    async def beat(self, now: int, outage: Outage | None, always: bool) -> None:
        """Note that the server is alive. With no unfinished match, only if `always`."""

    async def probe(self) -> None:
        """Raise Damaged if a quick look shows that writes will meet damage."""

    async def uptime(self) -> tuple[int | None, list[Outage]]:
        """The latest beat, and the latest outages in order."""

    async def keys(self) -> list[ApiKey]: ...

    async def save_key(self, key: ApiKey) -> None: ...

    async def close(self) -> None: ...
