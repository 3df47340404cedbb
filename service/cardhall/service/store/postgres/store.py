"""Matches, keys and uptime in PostgreSQL."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import Final, Self

import asyncpg

from cardhall import v1
from cardhall.match.record import Record
from cardhall.service.store.appends import rewritten
from cardhall.service.store.errors import Conflict, Damaged
from cardhall.service.store.interface import OUTAGES_KEPT
from cardhall.service.store.peers import LOBBY_HINT
from cardhall.service.store.postgres import rows, schema, search
from cardhall.service.store.postgres.batches import Batches
from cardhall.service.store.postgres.connecting import Connector, failures_as_startup_errors
from cardhall.service.store.postgres.database import Database
from cardhall.service.store.postgres.feed import PostgresFeeds
from cardhall.service.store.postgres.peers import PostgresPeers
from cardhall.service.store.postgres.tournaments import PostgresTournaments
from cardhall.service.store.search import GAMES, LISTED, with_rarest_tag_first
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

_INDEXED_AT_ONCE: Final = 100
_REWRITE_ATTEMPTS: Final = 10


class PostgresStore:
    signing_key: bytes

    def __init__(self, connector: Connector) -> None:
        self._db = Database(connector)
        self.peers = PostgresPeers(self._db)
        self.tournaments = PostgresTournaments(self._db)
        self.feeds = PostgresFeeds(self._db)
        self._appends: Batches[Append, None] = Batches(self._append_together)
        self._descriptions = Batches(self._describe_together)
        self._incidents = Batches(self._add_incidents)
        self._latest_incident: asyncio.Future[None] | None = None

    @classmethod
    async def open(cls, url: str, *, serving: bool = True) -> Self:
        async with AsyncExitStack() as on_failure:
            with failures_as_startup_errors(url):
                connector = Connector(url)
                await connector.refuse_transaction_pooling()
                store = cls(connector)
                on_failure.push_async_callback(store.close)
                if serving:
                    await store.peers.join()
                store.signing_key = await _prepare(connector)
            on_failure.pop_all()
        return store

    @property
    def healthy(self) -> bool:
        return self._db.healthy

    def append(self, change: Append) -> asyncio.Future[None]:
        return self._appends.submit(change)

    async def append_each(self, changes: Sequence[Append]) -> Sequence[Exception | None]:
        failures: list[Exception | None] = []
        for answer in [self._appends.submit(change) for change in changes]:
            try:
                await answer
                failures.append(None)
            except Exception as error:
                failures.append(error)
        return failures

    async def add_all(self, matches: Sequence[Append]) -> None:
        rows.raise_if_refused(await self._db.write("create_all($1)", rows.creation_rows(matches)))

    async def rewrite(self, match_id: str, edit: Callable[[Record], Record]) -> bool:
        statement = f"""SELECT coalesce(live.digest, matches.digest), {LISTED}
            FROM matches LEFT JOIN live USING (match_id) WHERE match_id = $1"""
        for _ in range(_REWRITE_ATTEMPTS):
            if not (found := await self._db.read(statement, match_id)):
                return False
            digest, *row = found[0]
            values = match_id, digest, rows.listing_row(rewritten(Listing.from_row(row), edit))
            hints = match_id, LOBBY_HINT
            if await self._db.write("rewrite($1, $2, $3)", *values, hints=hints) is None:
                return True
        raise Conflict("other servers keep changing the match")

    async def delete(self, match_id: str) -> None:
        await self._db.write("delete_matches($1)", [match_id], hints=[match_id, LOBBY_HINT])

    async def delete_ended(self, match_ids: Sequence[str]) -> None:
        ended = """SELECT id FROM unnest($1::text[]) AS id
            WHERE NOT EXISTS (SELECT FROM live WHERE match_id = id) ORDER BY id"""
        await self._db.write(f"delete_matches(ARRAY({ended}))", match_ids, hints=match_ids)

    async def purge(self) -> bool:
        """PostgreSQL removes old rows when it vacuums, which a server cannot hasten."""
        return True

    async def outdated(self, heads: Iterable[Head]) -> list[str]:
        known = [(head.match_id, head.digest, head.revision) for head in heads]
        if not known:
            return []
        found = await self._db.read(
            """SELECT match_id
            FROM unnest($1::text[], $2::bigint[], $3::integer[]) AS known (match_id, seen, edits)
                LEFT JOIN matches USING (match_id) LEFT JOIN live USING (match_id)
            WHERE (coalesce(live.digest, matches.digest), revision)
                IS DISTINCT FROM (seen, edits)""",
            *zip(*known, strict=True),
        )
        return [match_id for (match_id,) in found]

    async def index_moves(self) -> None:
        last: str | None = ""
        while last is not None:
            ((last,),) = await self._db.search("SELECT index_moves($1, $2)", last, _INDEXED_AT_ONCE)

    async def load(self, match_id: str) -> StoredMatch | None:
        return await self.peers.load(match_id)

    async def describe(self, match_id: str) -> Listing | None:
        row = await self._descriptions.submit(match_id)
        return Listing.from_row(row) if row else None

    async def find(self, query: Query) -> list[Listing]:
        query = await with_rarest_tag_first(query, partial(search.places, self._db))
        return await search.find(self._db, query)

    async def games(self) -> list[str]:
        return [game_id for (game_id,) in await self._db.read(GAMES)]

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
        elif version < len(schema.MIGRATIONS):
            await self._db.close("an older backup has been restored; start the server again")
        await self._db.write("beat($1, $2, $3)", now, outage, always)

    async def probe(self) -> None:
        """PostgreSQL has no quick way to look at its pages."""

    async def uptime(self) -> tuple[int | None, list[Outage]]:
        ((alive_at, outages),) = await self._db.read(
            """SELECT alive_at, ARRAY(SELECT outages FROM outages ORDER BY began DESC LIMIT $1)
            FROM settings""",
            OUTAGES_KEPT,
        )
        return alive_at, [Outage(*outage) for outage in reversed(outages)]

    async def keys(self) -> list[ApiKey]:
        found = await self._db.read("SELECT * FROM api_keys ORDER BY created, id")
        # PostgreSQL takes a zeroed page for an empty one, and a server with no keys is open.
        if not found and await self._db.read("SELECT FROM feed_items LIMIT 1"):
            raise Damaged("matches have API keys, but the table of keys is empty")
        return [ApiKey.from_row(*row) for row in found]

    async def save_key(self, key: ApiKey) -> None:
        await self._db.read(
            """INSERT INTO api_keys VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (id)
            DO UPDATE SET name = $2, hash = $3, scopes = $4, created = $5, revoked = $6""",
            *key.to_row(),
        )

    async def close(self) -> None:
        await self.peers.leave()
        await self._db.close()

    async def _append_together(self, changes: list[Append]) -> list[Exception | None]:
        places = sorted(range(len(changes)), key=lambda place: changes[place].match_id)
        hints = [it.match_id for it in changes if it.body and it.after is not None]
        if any(it.listed and not it.move_number for it in changes):
            hints.append(LOBBY_HINT)
        sent = [rows.change_row(changes[place]) for place in places]
        reasons = await self._db.write("append_each($1)", sent, hints=hints)
        return [rows.error_for(it) for _, it in sorted(zip(places, reasons, strict=True))]

    async def _describe_together(self, match_ids: list[str]) -> list[rows.Row | None]:
        """A tournament polls all its running matches at once, and moves would queue behind them."""
        statement = f"""SELECT {LISTED} FROM matches LEFT JOIN live USING (match_id)
            WHERE match_id = ANY ($1)"""
        found = {row[0]: tuple(row) for row in await self._db.read(statement, match_ids)}
        return [found.get(match_id) for match_id in match_ids]

    async def _add_incidents(self, incidents: list[rows.Row]) -> list[None]:
        await self._db.read(
            """SELECT add_incident(match_id, seat, kind, body, keep)
            FROM unnest($1::text[], $2::integer[], $3::text[], $4::bytea[], $5::bigint[])
                AS given (match_id, seat, kind, body, keep)""",
            *zip(*incidents, strict=True),
        )
        return [None] * len(incidents)


async def _prepare(connector: Connector) -> bytes:
    while True:
        # A migration's locks can cross those of the older servers that are still running.
        with suppress(asyncpg.DeadlockDetectedError):
            async with connector.transaction() as db:
                return await schema.prepare(db)
