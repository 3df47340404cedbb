"""Reading every row that a damaged file still has, whether or not anything leads to it."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Final, NamedTuple, TypeAlias

from cardhall.service.store.sqlite.damage import index_query, skipping_damage

Row: TypeAlias = tuple[Any, ...]

# From https://www.sqlite.org/fileformat2.html: the first byte of a leaf, and fields of the header.
_LEAF_WITH_ROWIDS: Final = b"\x0d"
_LEAF_WITHOUT_ROWIDS: Final = b"\x0a"
_PAGE_COUNT: Final = slice(28, 32)

_TYPES: Final = {"INTEGER": int, "TEXT": str, "BLOB": bytes}


class Column(NamedTuple):
    name: str
    type: str
    is_required: bool
    place_in_key: int  # From 1, or 0 outside the key.


class Table(NamedTuple):
    name: str
    columns: list[Column]  # In the order in which they are stored.
    has_rowids: bool

    @classmethod
    def all_of(cls, db: sqlite3.Connection) -> Iterator["Table"]:
        described = """SELECT name, type, "notnull" AND dflt_value IS NULL, pk
            FROM pragma_table_info(?)"""
        tables = "SELECT name, sql FROM sqlite_master WHERE type = 'table' ORDER BY rowid"
        for name, sql in db.execute(tables).fetchall():
            columns = list(map(Column._make, db.execute(described, (name,))))
            has_rowids = "WITHOUT ROWID" not in sql
            if not has_rowids:
                columns.sort(key=lambda it: (not it.place_in_key, it.place_in_key))
            yield cls(name, columns, has_rowids)

    @property
    def is_keyed_by_rowid(self) -> bool:
        key = [it.type for it in self.columns if it.place_in_key]
        return self.has_rowids and key == ["INTEGER"]

    def fits(self, row: Row) -> bool:
        """A page does not say whose it is, but the types of a row's values do."""
        return all(
            not (column.is_required or column.place_in_key)
            if value is None
            else isinstance(value, _TYPES.get(column.type, object))
            for column, value in zip(self.columns, row, strict=True)
        )


class Salvage:
    def __init__(self, db: sqlite3.Connection | None, scratch: Path) -> None:
        """`scratch` is a copy of the file to write on. With no `db`, its schema is unreadable."""
        self.damaged: set[str] = set()  # The tables and indexes that could not be read to the end.
        self.has_schema = db is not None
        self._db, self._scratch = db, scratch

    def rows(self, table: Table) -> Iterator[Row]:
        """Some may come twice. Columns that are newer than a row are None."""
        names = ", ".join(it.name for it in table.columns)
        itself = f"INDEXED BY sqlite_autoindex_{table.name}_1"
        source = f"{table.name} {'NOT INDEXED' if table.has_rowids else itself}"
        yield from self._until_damage(table.name, f"SELECT {names} FROM {source}")
        # Narrow rows with no rowids cannot be told from an index's, except that of the signing key.
        if table.name in self.damaged and (table.has_rowids or len(table.columns) > 2):
            yield from filter(table.fits, self._rows_of_every_leaf(table))
        elif table.name in self.damaged and table.name == "settings":
            found = self._rows_of_every_leaf(table)
            yield from (it for it in found if it[0] == "signing_key" and isinstance(it[1], bytes))

    def index(self, name: str, columns: str) -> list[Row]:
        """What an index holds of its table. An older schema may not have the index."""
        statement = self._db and index_query(self._db, name, columns)
        if not statement:
            self.damaged.add(name)
            return []
        return list(self._until_damage(name, statement))

    def _until_damage(self, name: str, statement: str) -> Iterator[Row]:
        if self._db is not None:
            with skipping_damage():
                yield from self._db.execute(statement)
                return
        self.damaged.add(name)

    def _rows_of_every_leaf(self, table: Table) -> Iterator[Row]:
        """SQLite reads them, when it is told that each leaf in turn is the root of a table."""
        names = [f"c{place}" for place in range(len(table.columns))]
        wanted, test = ", ".join(names), "surplus IS NULL"
        if table.is_keyed_by_rowid:  # The row has a null in place of its key.
            wanted, test = ", ".join(["rowid", *names[1:]]), f"{test} AND c0 IS NULL"
        page_size = self._give_scratch_one_table(names, table.has_rowids)
        kind = _LEAF_WITH_ROWIDS if table.has_rowids else _LEAF_WITHOUT_ROWIDS
        for page in self._pages_of_kind(kind, page_size):
            with closing(sqlite3.connect(self._scratch, isolation_level=None)) as db:
                db.executescript(
                    f"""PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF;
                    PRAGMA writable_schema = ON; UPDATE sqlite_master SET rootpage = {page}"""
                )
            with closing(connect_leniently(self._scratch)) as db, skipping_damage():
                yield from db.execute(f"SELECT {wanted} FROM leaf WHERE {test}")

    def _give_scratch_one_table(self, names: Sequence[str], has_rowids: bool) -> int:
        """It replaces the first page, and gives its size."""
        key = ")" if has_rowids else ", PRIMARY KEY (c0)) WITHOUT ROWID"
        with closing(sqlite3.connect(":memory:")) as blank:
            blank.execute(f"CREATE TABLE leaf ({', '.join(names)}, surplus {key}")
            page_size: int = blank.execute("PRAGMA page_size").fetchone()[0]
            first_page = bytearray(blank.serialize()[:page_size])
        first_page[_PAGE_COUNT] = (self._scratch.stat().st_size // page_size).to_bytes(4)
        with self._scratch.open("r+b") as file:
            file.write(first_page)
        return page_size

    def _pages_of_kind(self, kind: bytes, page_size: int) -> list[int]:
        """None is a deleted page, since Cardhall has those overwritten with zeros."""
        with self._scratch.open("rb") as file:
            pages = enumerate(iter(lambda: file.read(page_size), b""), 1)
            return [number for number, page in pages if page.startswith(kind)]


def connect_leniently(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None)
    db.text_factory = lambda text: text.decode(errors="replace")
    db.execute("PRAGMA writable_schema = ON")  # Or a file that has lost its end would be refused.
    return db
