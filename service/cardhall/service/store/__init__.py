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

__all__ = [
    "ApiKey",
    "Append",
    "Conflict",
    "Listed",
    "Outage",
    "Query",
    "Receipt",
    "SqliteStore",
    "Store",
    "StoreError",
    "Stored",
    "Tag",
    "TooManyLive",
]
