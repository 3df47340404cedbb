"""Creating and migrating the tables and functions, which live in a schema of their own."""

import secrets
from pathlib import Path
from typing import Final

from cardhall.service.errors import StartupError
from cardhall.service.store.errors import refuse_newer_schema
from cardhall.service.store.postgres import upgrade
from cardhall.service.store.postgres.connecting import (
    Connection,
    Connector,
    failures_as_startup_errors,
)

# The schema version is the number of migrations applied. A released one never changes.
MIGRATIONS: Final = [Path(__file__).with_name(f"schema_{n}.sql") for n in (1, 2, 3)]
_FUNCTIONS: Final = Path(__file__).with_name("functions.sql")

# The statements that remove whatever an earlier release's functions.sql made.
_DROPS: Final = """
    SELECT 'DROP FUNCTION ' || string_agg(oid::regprocedure::text, ', ') FROM pg_proc
    WHERE pronamespace = 'cardhall'::regnamespace
    UNION ALL
    SELECT 'DROP TYPE ' || string_agg(reltype::regtype::text, ', ') FROM pg_class
    WHERE relnamespace = 'cardhall'::regnamespace AND relkind = 'c'"""

# Advisory locks. Each running server shares the second.
_MIGRATING: Final = int.from_bytes(b"Crdhmigr")
SERVING: Final = int.from_bytes(b"Crdhserv")


async def prepare(db: Connection) -> bytes:
    """In a transaction: bring the schema up to date, and give the key that signs tokens."""
    await db.execute("SELECT pg_advisory_xact_lock($1)", _MIGRATING)
    version = await _version(db)
    refuse_newer_schema(version, len(MIGRATIONS))
    if version < len(MIGRATIONS):
        await _migrate(db, version)
    if not version:
        await db.execute("INSERT INTO settings VALUES (true, 0, $1)", secrets.token_bytes(32))
    # With nothing to migrate this leaves the row unlocked for the running servers' beats. It
    # still finds a read-only database now.
    statement = "UPDATE settings SET schema_version = $1 WHERE schema_version != $1"
    await db.execute(statement, len(MIGRATIONS))
    key: bytes = await db.fetchval("SELECT signing_key FROM settings")
    return key


async def _migrate(db: Connection, version: int) -> None:
    if version:
        # Older servers' writes end first. They take these locks in the same order.
        await db.execute("LOCK tournaments, live, matches")
        for (statement,) in await db.fetch(_DROPS):
            await db.execute(statement)
    await db.execute(";".join(it.read_text() for it in [*MIGRATIONS[version:], _FUNCTIONS]))
    if version == 1:
        await upgrade.reindex(db)


async def read_signing_key(url: str) -> bytes:
    with failures_as_startup_errors(url):
        async with Connector(url).transaction() as db:
            return bytes(await db.fetchval("SELECT signing_key FROM settings"))


async def _version(db: Connection) -> int:
    # From the catalogues themselves, since their caches may predate the wait for the lock.
    rows = await db.fetch(
        """SELECT relname FROM pg_namespace AS n LEFT JOIN pg_class ON relnamespace = n.oid
        WHERE nspname = 'cardhall'"""
    )
    if not rows:
        await db.execute("CREATE SCHEMA cardhall")
    tables = {name for (name,) in rows if name}
    if not tables:
        return 0
    if not {"settings", "matches", "entries"} <= tables:
        raise StartupError("its schema named cardhall belongs to another program")
    version: int = await db.fetchval("SELECT schema_version FROM cardhall.settings")
    return version
