"""Opening whichever store an address names."""

from pathlib import Path

from cardhall.service.store.addresses import check_postgres_url, is_url
from cardhall.service.store.interface import Store
from cardhall.service.store.sqlite import files
from cardhall.service.store.sqlite.store import SqliteStore


async def open_store(db: str | Path, *, serving: bool = True) -> Store:
    """Tools that only manage keys pass serving=False."""
    if not is_url(db):
        return SqliteStore(db, serving=serving)
    check_postgres_url(str(db))
    from cardhall.service.store.postgres import PostgresStore

    return await PostgresStore.open(str(db), serving=serving)


async def read_signing_key(db: str | Path) -> bytes:
    """Unlike open_store(), it neither creates nor migrates the database."""
    if not is_url(db):
        return files.read_signing_key(Path(db))
    check_postgres_url(str(db))
    from cardhall.service.store.postgres import schema

    return await schema.read_signing_key(str(db))
