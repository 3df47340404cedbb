"""The part of the migration from schema 1 that SQL cannot do."""

from typing import Final

from cardhall.service.store.postgres.connecting import Connection
from cardhall.service.store.postgres.rows import change_row
from cardhall.service.store.reindexing import reindexed
from cardhall.service.store.tournaments import digest_after

_MATCHES: Final = """
    SELECT id, match_id, summary, record, (
        SELECT string_agg(body, '' ORDER BY number) FROM entries WHERE match = live.match)
    FROM matches LEFT JOIN live USING (match_id) WHERE id > $1 ORDER BY id LIMIT 100"""

_UPDATES: Final = [
    """UPDATE matches SET created = (($2::change).listed).created,
        changed = (($2::change).listed).changed, digest = ($2::change).digest WHERE id = $1""",
    """UPDATE live SET digest = ($2::change).digest, changed = ($2::change).changed,
        seat_to_act = ($2::change).seat_to_act, deadline = ($2::change).deadline
    WHERE match_id = ($2::change).match_id AND match = $1""",
    "SELECT index_match($1, ($2::change).listed)",
]


async def reindex(db: Connection) -> None:
    now = await db.fetchval("SELECT (extract(epoch FROM now()) * 1000)::bigint")
    last = 0
    while page := await db.fetch(_MATCHES, last):
        found = [(row[0], reindexed(row[1], row[2], row[3], row[4], now)) for row in page]
        rows = [(number, change_row(change)) for number, change in found if change is not None]
        for statement in _UPDATES:
            await db.executemany(statement, rows)
        last = page[-1]["id"]
    for (number,) in await db.fetch("SELECT id FROM tournaments"):
        commits = "SELECT body FROM tournament_commits WHERE tournament = $1 ORDER BY number"
        digest = digest_after(0, [body for (body,) in await db.fetch(commits, number)])
        await db.execute("UPDATE tournaments SET digest = $1 WHERE id = $2", digest, number)
