"""Where logs are kept."""

from cardhall.service.store.addresses import is_url, without_password
from cardhall.service.store.errors import Conflict, Damaged, StoreError, TooManyLive
from cardhall.service.store.interface import Store
from cardhall.service.store.opening import open_store, read_signing_key
from cardhall.service.store.peers import LOBBY_HINT, Peers
from cardhall.service.store.sqlite.store import SqliteStore
from cardhall.service.store.tournaments import (
    Attendance,
    NewTournament,
    StoredTournament,
    TournamentAppend,
    TournamentStore,
    digest_after,
)
from cardhall.service.store.values import (
    NOBODY,
    ApiKey,
    Append,
    Head,
    Listing,
    Outage,
    Query,
    Receipt,
    StoredMatch,
    Tag,
    short_digest,
)

__all__ = [
    "LOBBY_HINT",
    "NOBODY",
    "ApiKey",
    "Append",
    "Attendance",
    "Conflict",
    "Damaged",
    "Head",
    "Listing",
    "NewTournament",
    "Outage",
    "Peers",
    "Query",
    "Receipt",
    "SqliteStore",
    "Store",
    "StoreError",
    "StoredMatch",
    "StoredTournament",
    "Tag",
    "TooManyLive",
    "TournamentAppend",
    "TournamentStore",
    "digest_after",
    "is_url",
    "open_store",
    "read_signing_key",
    "short_digest",
    "without_password",
]
