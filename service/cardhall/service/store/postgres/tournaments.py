"""Tournaments in PostgreSQL."""

from collections.abc import Sequence

from cardhall import v1
from cardhall.match.milliseconds import millis
from cardhall.service.store.postgres.database import Database
from cardhall.service.store.postgres.rows import creation_rows, raise_if_refused, receipt_row
from cardhall.service.store.tournaments import (
    Attendance,
    NewTournament,
    StoredTournament,
    TournamentAppend,
    digest_after,
    listed_tournament,
)
from cardhall.service.store.values import Query


class PostgresTournaments:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def create(self, new: NewTournament) -> None:
        summary = new.summary
        row = (
            *(None, summary.tournament_id, millis(summary.create_time), summary.settings.private),
            *(new.owner, new.creator, 1, new.due, summary.SerializeToString()),
            digest_after(0, [new.body]),
        )
        values = row, new.body, new.most_live, receipt_row(new.receipt)
        raise_if_refused(await self._db.write("create_tournament($1, $2, $3, $4)", *values))

    async def append(self, change: TournamentAppend) -> None:
        tournament_id = change.summary.tournament_id
        reason = await self._db.write(
            "append_to_tournament($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
            *(tournament_id, change.after, change.body, change.digest, change.due),
            *(change.summary.SerializeToString(), creation_rows(change.matches)),
            *(change.most_live, receipt_row(change.receipt), change.is_snapshot),
            hints=[tournament_id] if change.body else [],
        )
        raise_if_refused(reason)

    async def load(self, tournament_id: str, after: int) -> StoredTournament | None:
        rows = await self._db.read(
            """SELECT body, last_commit, digest FROM tournaments LEFT JOIN tournament_commits
                ON tournament = id AND number > $2 WHERE tournament_id = $1 ORDER BY number""",
            tournament_id,
            after,
        )
        return StoredTournament.from_rows(rows)

    async def find(self, query: Query) -> list[tuple[v1.Tournament, tuple[int, int]]]:
        rows = await self._db.search(
            """SELECT tournament_id, summary, created, id FROM tournaments
            WHERE (created, id) < ($1, $2)
                AND ($3 OR $4 AND NOT private OR owner = $5 AND owner != '')
            ORDER BY created DESC, id DESC LIMIT $6""",
            *query.ceiling,
            *(query.everything, query.public, query.owner, query.limit),
        )
        return [listed_tournament(row) for row in rows]

    async def due(self, by: int) -> list[str]:
        rows = await self._db.read("SELECT tournament_id FROM tournaments WHERE due <= $1", by)
        return [tournament_id for (tournament_id,) in rows]

    async def delete(self, tournament_id: str) -> None:
        await self._db.write("delete_tournament($1)", tournament_id, hints=[tournament_id])

    async def forget_requests(self, tournament_id: str, before: int) -> None:
        statement = "DELETE FROM receipts WHERE match_id = $1 AND created < $2"
        await self._db.read(statement, tournament_id, before)

    async def live_matches(self, creator: str) -> int:
        ((count,),) = await self._db.read("SELECT live_matches($1)", creator)
        return int(count)

    async def attend(self, tournament_id: str, attendance: Attendance) -> None:
        await self._db.read(
            """INSERT INTO attendance VALUES ($1, $2, $3, $4, $5, $6)
            ON CONFLICT (tournament_id, entrant)
                DO UPDATE SET stream = $3, capacity = $4, forced_moves = $5, until = $6
            RETURNING hint($7)""",
            *(tournament_id, *attendance, self._db.payloads([tournament_id])),
        )

    async def renew(self, tournament_id: str, streams: Sequence[str], until: int) -> None:
        await self._db.read(
            "UPDATE attendance SET until = $3 WHERE tournament_id = $1 AND stream = ANY ($2)",
            *(tournament_id, streams, until),
        )

    async def attendance(self, tournament_id: str) -> list[Attendance]:
        statement = "SELECT * FROM attendance WHERE tournament_id = $1"
        return [Attendance(*rest) for _, *rest in await self._db.read(statement, tournament_id)]
