"""Copying what can still be read of a damaged file into a new one."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, Final

from filelock import FileLock

from cardhall.service.store.sqlite import matches as matches_sql
from cardhall.service.store.sqlite import schema
from cardhall.service.store.sqlite.damage import skipping_damage
from cardhall.service.store.sqlite.files import explained, new_file, opened
from cardhall.service.store.tags import tags_of

Row = tuple[Any, ...]

# A trigger fills the first, and the second names rows that the copy will not have.
_NOT_COPIED: Final = ("creators", "deleted_matches")


def recover(path: Path, copy: Path) -> list[str]:
    """Gives the names of the tables that have lost rows."""
    with (
        explained(f"cannot recover {path} to {copy}"),
        opened(path) as source,
        FileLock(f"{path.resolve()}.lock", timeout=0),
        new_file(copy) as partial,
    ):
        with closing(sqlite3.connect(partial)) as target, target:
            damaged = _copy_tables(source, target)
        with closing(schema.connect(partial)) as target:  # This upgrades an older schema.
            _index_again(target)
    return damaged


def _copy_tables(source: sqlite3.Connection, target: sqlite3.Connection) -> list[str]:
    version = schema.schema_version(source)
    target.executescript("".join(schema.MIGRATIONS[:version]))
    target.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
    target.execute(f"PRAGMA user_version = {version}")
    damaged = []
    tables = target.execute(
        "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rowid"
    ).fetchall()
    for table in (name for (name,) in tables if name not in _NOT_COPIED):
        reader = _TableReader(source, table)
        blanks = ", ".join("?" * reader.width)
        for row in reader.rows(target):
            target.execute(f"INSERT OR IGNORE INTO {table} VALUES ({blanks})", row)
        if reader.met_damage:
            damaged.append(table)
    target.execute("DELETE FROM live WHERE match_id NOT IN (SELECT match_id FROM matches)")
    return damaged


def _index_again(db: sqlite3.Connection) -> None:
    """Listings and feeds follow from the matches, so nothing of theirs stays lost."""
    db.execute("BEGIN")
    for table in ("tags", "feed_items"):
        db.execute(f"DELETE FROM {table} WHERE match NOT IN (SELECT id FROM matches)")
    db.execute("INSERT OR IGNORE INTO games SELECT DISTINCT game_id FROM matches")
    for (number,) in db.execute("SELECT id FROM matches").fetchall():
        listed = matches_sql.listing(db, (0, number))
        if not listed.summary.damaged:
            tags = tags_of(listed.summary, listed.record)
            matches_sql.index(db, number, replace(listed, tags=tags))
    db.execute("COMMIT")


class _TableReader:
    def __init__(self, db: sqlite3.Connection, table: str) -> None:
        self.met_damage = False
        self._db, self._table = db, table
        columns = db.execute("SELECT name, pk FROM pragma_table_info(?) ORDER BY pk", (table,))
        places = dict(columns.fetchall())
        self.width = len(places)
        self._key = [name for name, place in places.items() if place]

    def rows(self, target: sqlite3.Connection) -> Iterator[Row]:
        """From each end up to the damage, and then what lies between. Some may come twice."""
        up, down = f"ORDER BY {', '.join(self._key)}", f"ORDER BY {' DESC, '.join(self._key)} DESC"
        yield from self._until_damage(up)
        if self.met_damage:
            yield from self._until_damage(down)
            # A row can be on an inner page, and then only one way to it may be sound.
            for key, order in product(self._keys_to_try(target), (up, down)):
                yield from self._until_damage(
                    f"WHERE {self._key[0]} BETWEEN ? AND ? {order}", key, key
                )

    def _keys_to_try(self, target: sqlite3.Connection) -> Iterable[object]:
        """Between two damaged pages, a row can be reached only by guessing its key."""
        if self._table == "live":
            unfinished = target.execute("SELECT match_id FROM matches WHERE head IS NULL")
            return [match_id for (match_id,) in unfinished]
        if self._key[0] in ("id", "tournament"):
            (last,) = target.execute(f"SELECT max({self._key[0]}) FROM {self._table}").fetchone()
            return range(last if isinstance(last, int) else 0)
        return []

    def _until_damage(self, clause: str, *values: object) -> Iterator[Row]:
        statement, count = f"SELECT * FROM {self._table} {clause}", 0
        with skipping_damage():
            for row in self._db.execute(statement, values):
                count += 1
                yield row
            return
        self.met_damage = True
        with skipping_damage():  # sqlite3 reads a row ahead, and so has dropped the last good one.
            yield from self._db.execute(f"{statement} LIMIT 1 OFFSET {count}", values)
