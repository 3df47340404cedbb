"""The store that several servers can share. It needs the extra `postgres`."""

from cardhall.service.store.postgres.store import PostgresStore

__all__ = ["PostgresStore"]
