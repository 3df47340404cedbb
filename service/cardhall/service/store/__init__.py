"""Where logs are kept."""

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
from cardhall.service.store.sqlite import SqliteStore
from cardhall.service.store.tournaments import (
    Attendance,
    NewTournament,
    TournamentAppend,
    TournamentStore,
)

__all__ = [
    "ApiKey",
    "Append",
    "Attendance",
    "Conflict",
    "Listed",
    "NewTournament",
    "Outage",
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
]
