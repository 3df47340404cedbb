"""Working around damaged pages, which SQLite can neither read nor change."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from cardhall.service.store.errors import Damaged
from cardhall.service.store.sqlite import matches as matches_sql
from cardhall.service.store.sqlite.group_commit import GroupCommitter, is_damage


def due(db: sqlite3.Connection, by: int) -> list[str]:
    """Of the unfinished matches that can be read. The others must not stop their clocks."""
    times: dict[str, int] = {}
    last: str | None = ""
    while last is not None:
        with skipping_damage():
            times.update(db.execute("SELECT match_id, due FROM live WHERE match_id = ?", (last,)))
        with skipping_damage():
            rest = "SELECT match_id, due FROM live WHERE match_id > ? ORDER BY match_id"
            for last, moment in db.execute(rest, (last,)):  # noqa: B020
                times[last] = moment
            break
        # The index of all matches leads past the damage, one id at a time.
        following = "SELECT min(match_id) FROM matches WHERE match_id > ?"
        (last,) = db.execute(following, (last,)).fetchone()
    return sorted((it for it in times if times[it] <= by), key=times.__getitem__)


async def delete(committer: GroupCommitter, match_id: str) -> None:
    """A damaged match's entries may stay where nothing leads to them. They hold no names."""
    with suppress(Damaged):
        await committer.write(partial(matches_sql.delete, match_id=match_id))
        return
    number = await committer.read(partial(matches_sql.number_of, match_id=match_id))
    hide_what_is_left = """INSERT OR IGNORE INTO deleted_matches
        SELECT match_id FROM matches WHERE match_id = :match_id"""
    for statement in [*matches_sql.DELETIONS, hide_what_is_left]:
        with suppress(Damaged):
            await committer.write(partial(_run, [statement], match_id=match_id, number=number))


async def index_moves(committer: GroupCommitter) -> None:
    """A match whose place in the listings cannot be changed still reaches its feeds."""
    flagged = "SELECT match_id FROM live INDEXED BY live_to_index WHERE NOT is_indexed"
    this = "FROM live JOIN matches USING (match_id) WHERE match_id = :match_id"
    whole = [f"INSERT INTO indexings SELECT match_id, id, sequence, live.changed {this}"]
    feeds_only = [
        f"""UPDATE feed_items SET (number, sequence, changed) = (
            SELECT 0, sequence, changed FROM live WHERE match_id = :match_id)
        WHERE match = (SELECT id {this} AND NOT is_indexed)""",
        "UPDATE live SET is_indexed = 1 WHERE match_id = :match_id",
    ]
    for (match_id,) in await committer.read(lambda db: db.execute(flagged).fetchall()):
        for statements in (whole, feeds_only):
            with suppress(Damaged):
                await committer.write(partial(_run, statements, match_id=match_id))
                break


def read_last_pages(db: sqlite3.Connection) -> None:
    """Of every table and index. New rows go there, so damage there stops the most."""
    trees = "SELECT type, name FROM sqlite_master WHERE type IN ('table', 'index')"
    for kind, name in db.execute(trees).fetchall():
        key = "SELECT name FROM pragma_index_info(?)"  # It has none for a table with rowids.
        columns = [column for (column,) in db.execute(key, (name,))] or ["rowid"]
        rows = index_query(db, name, columns[0]) if kind == "index" else f"SELECT 1 FROM {name}"
        db.execute(f"{rows} ORDER BY {' DESC, '.join(columns)} DESC LIMIT 1").fetchall()


def index_query(db: sqlite3.Connection, name: str, columns: str) -> str | None:
    """A statement that reads only this index, if there is one."""
    found = db.execute("SELECT tbl_name, sql FROM sqlite_master WHERE name = ?", (name,)).fetchone()
    if found is None:
        return None
    test = (found[1] or "").partition(" WHERE ")[2] or "true"
    return f"SELECT {columns} FROM {found[0]} INDEXED BY {name} WHERE {test}"


def _run(statements: list[str], db: sqlite3.Connection, **values: object) -> None:
    for statement in statements:
        db.execute(statement, values)


@contextmanager
def skipping_damage() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
