"""Tournaments in SQLite."""

import sqlite3
from collections.abc import Sequence
from typing import Any, Final

from cardhall import v1
from cardhall.match.milliseconds import millis
from cardhall.service.store.errors import Conflict, TooManyLive
from cardhall.service.store.sqlite import matches as matches_sql
from cardhall.service.store.sqlite.group_commit import GroupCommitter
from cardhall.service.store.tournaments import (
    Attendance,
    NewTournament,
    StoredTournament,
    TournamentAppend,
    digest_after,
    listed_tournament,
)
from cardhall.service.store.values import Query

_FEW_BYTES: Final = 2**12  # About eight new matches.


class SqliteTournaments:
    def __init__(self, db: GroupCommitter) -> None:
        self._db = db

    async def create(self, new: NewTournament) -> None:
        await self._db.write(lambda db: _create(db, new))

    async def append(self, change: TournamentAppend) -> None:
        size = len(change.body) + sum(len(match.body) for match in change.matches)
        write = (
            self._db.write if size > _FEW_BYTES or change.is_snapshot else self._db.write_briefly
        )
        await write(lambda db: _append(db, change))

    async def load(self, tournament_id: str, after: int) -> StoredTournament | None:
        rows = await self._rows(
            """SELECT body, commit_count, digest FROM tournaments LEFT JOIN tournament_commits
                ON tournament = id AND number > ? WHERE tournament_id = ? ORDER BY number""",
            after,
            tournament_id,
        )
        return StoredTournament.from_rows(rows)

    async def find(self, query: Query) -> list[tuple[v1.Tournament, tuple[int, int]]]:
        rows = await self._rows(
            """SELECT tournament_id, summary, created, id FROM tournaments
            WHERE (created, id) < (?, ?) AND (? OR ? AND NOT private OR owner = ? AND owner != '')
            ORDER BY created DESC, id DESC LIMIT ?""",
            *query.ceiling,
            *(query.everything, query.public, query.owner, query.limit),
        )
        return [listed_tournament(row) for row in rows]

    async def due(self, by: int) -> list[str]:
        rows = await self._rows("SELECT tournament_id FROM tournaments WHERE due <= ?", by)
        return [tournament_id for (tournament_id,) in rows]

    async def delete(self, tournament_id: str) -> None:
        await self._db.write(lambda db: _delete(db, tournament_id))

    async def forget_requests(self, tournament_id: str, before: int) -> None:
        statement = "DELETE FROM receipts WHERE match_id = ? AND created < ?"
        await self._db.write(lambda db: db.execute(statement, (tournament_id, before)).close())

    async def live_matches(self, creator: str) -> int:
        return await self._db.read_briefly(lambda db: _live_matches(db, creator))

    async def attend(self, tournament_id: str, attendance: Attendance) -> None:
        statement = "INSERT OR REPLACE INTO attendance VALUES (?, ?, ?, ?, ?, ?)"
        await self._db.write(lambda db: db.execute(statement, (tournament_id, *attendance)).close())

    async def renew(self, tournament_id: str, streams: Sequence[str], until: int) -> None:
        statement = "UPDATE attendance SET until = ? WHERE tournament_id = ? AND stream = ?"
        rows = [(until, tournament_id, stream) for stream in streams]
        await self._db.write(lambda db: db.executemany(statement, rows).close())

    async def attendance(self, tournament_id: str) -> list[Attendance]:
        rows = await self._rows("SELECT * FROM attendance WHERE tournament_id = ?", tournament_id)
        return [
            Attendance(entrant, stream, capacity, bool(forced_moves), until)
            for _, entrant, stream, capacity, forced_moves, until in rows
        ]

    async def _rows(self, statement: str, *values: object) -> list[Any]:
        return await self._db.read_briefly(lambda db: db.execute(statement, values).fetchall())


def _create(db: sqlite3.Connection, new: NewTournament) -> None:
    summary = new.summary
    matches_sql.check_receipt(db, new.receipt)
    taken = "SELECT 1 FROM tournaments WHERE tournament_id = ?"
    if db.execute(taken, (summary.tournament_id,)).fetchone():
        raise Conflict("the tournament exists")
    live = "SELECT count(*) FROM tournaments WHERE due IS NOT NULL AND creator = ?"
    if db.execute(live, (new.creator,)).fetchone()[0] >= new.most_live:
        raise TooManyLive
    facts = millis(summary.create_time), summary.settings.private, new.owner, new.creator
    digest = digest_after(0, [new.body])
    number = db.execute(
        "INSERT INTO tournaments VALUES (NULL, ?, ?, ?, ?, ?, 1, ?, ?, ?)",
        (summary.tournament_id, *facts, new.due, summary.SerializeToString(), digest),
    ).lastrowid
    db.execute("INSERT INTO tournament_commits VALUES (?, 1, ?)", (number, new.body))
    matches_sql.add_receipt(db, new.receipt)


def _append(db: sqlite3.Connection, change: TournamentAppend) -> None:
    matches_sql.check_receipt(db, change.receipt)
    found = db.execute(
        "SELECT id, creator, commit_count FROM tournaments WHERE tournament_id = ? AND digest = ?",
        (change.summary.tournament_id, change.after),
    ).fetchone()
    if found is None:
        raise Conflict("the tournament has moved on")
    number, creator, count = found
    unfinished = sum(match.due is not None for match in change.matches)
    limit = change.most_live
    if unfinished and limit is not None and _live_matches(db, creator) + unfinished > limit:
        raise TooManyLive
    matches_sql.add_all(db, change.matches)
    if change.is_snapshot:
        db.execute("DELETE FROM tournament_commits WHERE tournament = ?", (number,))
    if change.body:
        count += 1
        db.execute("INSERT INTO tournament_commits VALUES (?, ?, ?)", (number, count, change.body))
    db.execute(
        "UPDATE tournaments SET commit_count = ?, due = ?, summary = ?, digest = ? WHERE id = ?",
        (count, change.due, change.summary.SerializeToString(), change.digest, number),
    )
    matches_sql.add_receipt(db, change.receipt)


def _delete(db: sqlite3.Connection, tournament_id: str) -> None:
    for statement in (
        """DELETE FROM tournament_commits
        WHERE tournament = (SELECT id FROM tournaments WHERE tournament_id = ?)""",
        "DELETE FROM attendance WHERE tournament_id = ?",
        "DELETE FROM receipts WHERE match_id = ?",
        "DELETE FROM tournaments WHERE tournament_id = ?",
    ):
        db.execute(statement, (tournament_id,))


def _live_matches(db: sqlite3.Connection, creator: str) -> int:
    row = db.execute("SELECT live FROM creators WHERE creator = ?", (creator,)).fetchone()
    return row[0] if row else 0
