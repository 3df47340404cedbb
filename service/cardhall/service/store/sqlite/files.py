"""Copying and checking a SQLite file, which its server may have open."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import Timeout

from cardhall.service.errors import StartupError
from cardhall.service.store.sqlite import schema
from cardhall.service.store.sqlite.group_commit import is_damage


def back_up(path: Path, copy: Path) -> None:
    """Copy a database as of one instant. The copy appears only whole."""
    with (
        explained(f"cannot back up {path} to {copy}"),
        opened(path) as source,
        new_file(copy) as partial,
        closing(sqlite3.connect(partial, isolation_level=None)) as target,
    ):
        target.execute("PRAGMA fullfsync = ON")
        source.backup(target)


def read_signing_key(path: Path) -> bytes:
    with explained(f"cannot read {path}"), opened(path) as db:
        row = db.execute("SELECT value FROM settings WHERE name = 'signing_key'").fetchone()
        if row is None:
            raise StartupError("it has no signing key")
        return bytes(row[0])


def damaged_pages(path: Path) -> list[str]:
    """What SQLite finds wrong with the file's structure."""
    with explained(f"cannot check {path}"), opened(path) as db:
        found: list[str] = []
        try:
            for (report,) in db.execute("PRAGMA integrity_check"):
                found += [line for line in report.splitlines() if not line.startswith("***")]
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            found.append(str(error))
    return [] if found == ["ok"] else found


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    if not path.is_file():
        raise StartupError("there is no such database")
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        schema.schema_version(db)
        yield db


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Gives another name to write it under, so that it appears only whole."""
    if path.exists():
        raise StartupError("that file exists, and Cardhall never overwrites one")
    if (log := path.with_name(f"{path.name}-wal")).exists():
        raise StartupError(f"{log} is left from an older file, and SQLite would mix it into this")
    partial = path.with_name(f"{path.name}.partial")
    partial.unlink(missing_ok=True)
    schema.create_private(partial, exist_ok=False)
    try:
        yield partial
        partial.rename(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def explained(failure: str) -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise StartupError(f"{failure}: another server has it open") from None
    except OSError as error:
        raise StartupError(f"{failure}: {error.strerror or error}") from None
    except (sqlite3.Error, StartupError) as error:
        is_damaged = isinstance(error, sqlite3.Error) and is_damage(error)
        advice = "; restore a backup, or try `cardhall recover`" if is_damaged else ""
        raise StartupError(f"{failure}: {error}{advice}") from None
