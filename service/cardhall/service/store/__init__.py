"""Where logs are kept."""

from cardhall.service.store.addresses import is_url, open_store, without_password
from cardhall.service.store.interface import (
    ApiKey,
    Append,
    Conflict,
    Listed,
    Outage,
    Query,
    Receipt,
    Store,
    Stored,
    StoreError,
    Tag,
    TooManyLive,
)
from cardhall.service.store.peers import LOBBY_HINT, Head, Peers
from cardhall.service.store.sqlite import SqliteStore
from cardhall.service.store.tournaments import (
    Attendance,
    NewTournament,
    TournamentAppend,
    TournamentStore,
)

__all__ = [
    "LOBBY_HINT",
    "ApiKey",
    "Append",
    "Attendance",
    "Conflict",
    "Head",
    "Listed",
    "NewTournament",
    "Outage",
    "Peers",
    "Query",
    "Receipt",
    "SqliteStore",
    "Store",
    "StoreError",
    "Stored",
    "Tag",
    "TooManyLive",
    "TournamentAppend",
    "TournamentStore",
    "is_url",
    "open_store",
    "without_password",
]
