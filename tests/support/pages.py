"""Looking into a database, and damaging it."""

import sqlite3
from contextlib import closing

from cardhall.service.store import is_url
from tests.support.postgres import psql

_PAGE_SIZE = 4096


def run_sql(db, statement):
    if is_url(db):
        psql(db, f"SET search_path = cardhall; {statement}")
    else:
        with closing(sqlite3.connect(db)) as connection, connection:
            connection.execute(statement)


def rows_of(db, table):
    with closing(sqlite3.connect(db)) as connection:
        return connection.execute(f"SELECT * FROM {table}").fetchall()


def zero_pages(db, tree, *places):
    """Its leaves at these places, or with `...` all of them. Gives how many rows they held."""
    leaves = _pages(db, tree, "pagetype = 'leaf'")
    return _zero(db, leaves if places == (...,) else [leaves[place] for place in places])


def zero_root(db, tree):
    (root,) = _pages(db, tree, "path = '/' AND pagetype = 'internal'")
    _zero(db, [root])


def _pages(db, tree, test):
    """dbstat reads only this tree, so others may be damaged."""
    return rows_of(db, f"(SELECT pageno, ncell FROM dbstat WHERE name = '{tree}' AND {test})")


def _zero(db, pages):
    with db.open("r+b") as file:
        for number, _ in pages:
            file.seek((number - 1) * _PAGE_SIZE)
            file.write(bytes(_PAGE_SIZE))
    return sum(count for _, count in pages)
