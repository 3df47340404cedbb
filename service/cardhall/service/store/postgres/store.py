"""Matches, keys and uptime in PostgreSQL."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import Self

from cardhall import v1
from cardhall.service.errors import StartupError
from cardhall.service.store.addresses import without_password
from cardhall.service.store.interface import (
    OUTAGES_KEPT,
    ApiKey,
    Append,
    Listed,
    Outage,
    Query,
    Receipt,
    Stored,
)
from cardhall.service.store.peers import LOBBY_HINT
from cardhall.service.store.postgres import rows, schema, search
from cardhall.service.store.postgres.batches import Batches
from cardhall.service.store.postgres.database import (
    FAILURES,
    Connection,
    Database,
    cause_of,
    connect,
)
from cardhall.service.store.postgres.peers import PostgresPeers
from cardhall.service.store.postgres.tournaments import PostgresTournaments


class PostgresStore:
    signing_key: bytes

    def __init__(self, url: str) -> None:
        self._db = Database(url)
        self.peers = PostgresPeers(self._db)
        self.tournaments = PostgresTournaments(self._db)
        self._appends = Batches(self._append_together)
        self._descriptions = Batches(self._describe_together)
        self._incidents = Batches(self._add_incidents)
        self._latest_incident: asyncio.Future[None] | None = None

    @classmethod
    async def open(cls, url: str, *, serving: bool = True) -> Self:
        store = cls(url)
        try:
            with explained(url):
                if serving:
                    await store.peers.join()
                async with transaction(url) as db:
                    store.signing_key = await schema.prepare(db)
        except BaseException:
            await store.close()
            raise
        return store

    @property
    def healthy(self) -> bool:
        return self._db.healthy

    async def append(self, change: Append) -> None:
        rows.raise_if_refused(await self._appends.submit(change))

    async def append_each(self, changes: Sequence[Append]) -> Sequence[Exception | None]:
        answers = [self._appends.submit(change) for change in changes]
        errors: list[Exception | None] = []
        for answer in answers:
            try:
                rows.raise_if_refused(await answer)
                errors.append(None)
            except Exception as error:
                errors.append(error)
        return errors

    async def add_all(self, matches: Sequence[Append]) -> None:
        rows.raise_if_refused(await self._db.write("create_all($1)", rows.creation_rows(matches)))

    async def rewrite(self, match_id: str, entry_count: int, listed: Listed) -> None:
        values = match_id, entry_count, rows.listing_row(listed)
        hints = match_id, LOBBY_HINT
        rows.raise_if_refused(await self._db.write("rewrite($1, $2, $3)", *values, hints=hints))

    async def delete(self, match_id: str) -> None:
        await self._db.write("delete_matches($1)", [match_id], hints=[match_id, LOBBY_HINT])

    async def load(self, match_id: str) -> Stored | None:
        return await self.peers.load(match_id)

    async def describe(self, match_id: str) -> Listed | None:
        row = await self._descriptions.submit(match_id)
        return Listed.from_row(*row) if row else None

    async def find(self, query: Query) -> list[Listed]:
        statement, values = search.statement_for(query)
        return [Listed.from_row(*row) for row in await self._db.search(statement, *values)]

    async def due(self, by: int) -> list[str]:
        found = await self._db.read("SELECT match_id FROM live WHERE due <= $1 ORDER BY due", by)
        return [match_id for (match_id,) in found]

    async def receipt(self, receipt_id: bytes) -> Receipt | None:
        found = await self._db.read("SELECT * FROM receipts WHERE id = $1", receipt_id)
        return Receipt(*found[0]) if found else None

    async def add_incident(self, match_id: str, incident: v1.Incident, keep: int) -> None:
        kind, body = incident.WhichOneof("kind"), incident.SerializeToString()
        self._latest_incident = self._incidents.submit((match_id, incident.seat, kind, body, keep))
        await self._latest_incident

    async def incidents(self, match_id: str) -> list[v1.Incident]:
        if self._latest_incident is not None:
            await asyncio.wait([self._latest_incident])  # Callers do not wait for their own.
        statement = "SELECT body FROM incidents WHERE match_id = $1 ORDER BY id"
        found = await self._db.read(statement, match_id)
        return [v1.Incident.FromString(body) for (body,) in found]

    async def beat(self, now: int, outage: Outage | None, always: bool) -> None:
        ((version,),) = await self._db.read("SELECT schema_version FROM settings")
        if version > len(schema.MIGRATIONS):
            await self._db.close("a newer Cardhall has migrated the database; upgrade this one")
        await self._db.write("beat($1, $2, $3)", now, outage, always)

    async def uptime(self) -> tuple[int | None, list[Outage]]:
        ((alive_at, outages),) = await self._db.read(
            """SELECT alive_at, ARRAY(SELECT outages FROM outages ORDER BY began DESC LIMIT $1)
            FROM settings""",
            OUTAGES_KEPT,
        )
        return alive_at, [Outage(*outage) for outage in reversed(outages)]

    async def keys(self) -> list[ApiKey]:
        found = await self._db.read("SELECT * FROM api_keys ORDER BY created, id")
        return [ApiKey.from_row(*row) for row in found]

    async def save_key(self, key: ApiKey) -> None:
        await self._db.read(
            """INSERT INTO api_keys VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (id)
            DO UPDATE SET name = $2, hash = $3, scopes = $4, created = $5, revoked = $6""",
            *key.to_row(),
        )

    async def close(self) -> None:
        await self.peers.leave()
        await self._db.close()

    async def _append_together(self, changes: list[Append]) -> list[str | None]:
        places = sorted(range(len(changes)), key=lambda place: changes[place].match_id)
        hints = [it.match_id for it in changes if it.body and it.after is not None]
        if any(it.listed and not it.move_number for it in changes):
            hints.append(LOBBY_HINT)
        sent = [rows.change_row(changes[place]) for place in places]
        reasons = await self._db.write("append_each($1)", sent, hints=hints)
        return [reason for _, reason in sorted(zip(places, reasons, strict=True))]

    async def _describe_together(self, match_ids: list[str]) -> list[rows.Row | None]:
        """A tournament polls all its running matches at once, and moves would queue behind them."""
        statement = f"SELECT match_id, {search.LISTED} WHERE match_id = ANY ($1)"
        found = {row[0]: tuple(row)[1:] for row in await self._db.read(statement, match_ids)}
        return [found.get(match_id) for match_id in match_ids]

    async def _add_incidents(self, incidents: list[rows.Row]) -> list[None]:
        await self._db.read(
            """SELECT add_incident(match_id, seat, kind, body, keep)
            FROM unnest($1::text[], $2::integer[], $3::text[], $4::bytea[], $5::bigint[])
                AS given (match_id, seat, kind, body, keep)""",
            *zip(*incidents, strict=True),
        )
        return [None] * len(incidents)


@asynccontextmanager
async def transaction(url: str) -> AsyncIterator[Connection]:
    """On a connection of its own, for work that is done before serving."""
    db = await connect(url)
    try:
        await db.execute("BEGIN")
        yield db
        await db.execute("COMMIT")
        await db.close()
    finally:
        db.terminate()


@contextmanager
def explained(url: str) -> Iterator[None]:
    failure = f"cannot use the database {without_password(url)}"
    try:
        yield
    except ValueError:  # Its text may quote the password.
        raise StartupError(
            f"{failure}: it is not like postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "with any special characters percent-encoded"
        ) from None
    except (*FAILURES, StartupError) as error:
        raise StartupError(f"{failure}: {cause_of(error)}") from None
