"""The part of the migration from schema 1 that SQL cannot do."""

import sqlite3

from cardhall.service.clock import SystemClock
from cardhall.service.store.reindexing import reindexed
from cardhall.service.store.sqlite import matches as matches_sql
from cardhall.service.store.sqlite.damage import skipping_damage
from cardhall.service.store.tournaments import digest_after


def unreadable_logs(db: sqlite3.Connection) -> set[str]:
    """Of unfinished matches. It runs first, since a transaction that meets damage cannot write."""
    found = set()
    for (match_id,) in db.execute("SELECT match_id FROM live").fetchall():
        found.add(match_id)
        with skipping_damage():
            matches_sql.journal(db, match_id)
            found.remove(match_id)
    return found


def reindex(db: sqlite3.Connection, unreadable: set[str]) -> None:
    now = SystemClock().now()
    for number, match_id in db.execute("SELECT id, match_id FROM matches").fetchall():
        _reindex_match(db, number, now, match_id not in unreadable)
    for (number,) in db.execute("SELECT id FROM tournaments").fetchall():
        commits = "SELECT body FROM tournament_commits WHERE tournament = ? ORDER BY number"
        digest = digest_after(0, [body for (body,) in db.execute(commits, (number,))])
        db.execute("UPDATE tournaments SET digest = ? WHERE id = ?", (digest, number))


def _reindex_match(db: sqlite3.Connection, number: int, now: int, is_readable: bool) -> None:
    match_id, summary, record, is_live = db.execute(
        "SELECT match_id, summary, CAST(record AS BLOB), head IS NULL FROM matches WHERE id = ?",
        (number,),
    ).fetchone()
    journal = matches_sql.journal(db, match_id) if is_live and is_readable else None
    found = reindexed(match_id, summary, record, journal, now)
    if found is None or found.listed is None:
        return
    db.execute(
        "UPDATE matches SET created = ?, changed = ?, digest = ? WHERE id = ?",
        (found.listed.created, found.listed.changed, found.digest, number),
    )
    db.execute(
        "UPDATE live SET digest = ?, changed = ?, seat_to_act = ?, deadline = ? WHERE match_id = ?",
        (found.digest, found.changed, found.seat_to_act, found.deadline, match_id),
    )
    matches_sql.index(db, number, found.listed)
