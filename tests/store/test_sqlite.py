"""The SQLite file itself: durability settings, refusals and grouping."""

import asyncio
import itertools
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock

from cardhall.service import StartupError
from cardhall.service.store import (
    SqliteStore,
    StoreError,
)
from cardhall.service.store.sqlite import group_commit, schema
from cardhall.service.store.sqlite import matches as matches_sql
from cardhall.service.store.sqlite.group_commit import GroupCommitter
from tests.store.test_contract import creation, step
from tests.write_golden import GOLDEN


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def test_every_commit_is_synced_and_the_file_is_private(tmp_path):
    with closing(schema.connect(tmp_path / "a.db")) as db:
        assert [
            db.execute(f"PRAGMA {it}").fetchone()[0]
            for it in ("journal_mode", "synchronous", "fullfsync")
        ] == ["wal", 2, 1]
        assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o600}


async def test_a_second_server_is_refused_even_through_a_link(tmp_path):
    first = SqliteStore(tmp_path / "a.db")
    (tmp_path / "link.db").symlink_to("a.db")
    with pytest.raises(StartupError, match="another server has it open"):
        SqliteStore(tmp_path / "link.db")
    await SqliteStore(tmp_path / "a.db", serving=False).close()
    await first.close()
    await SqliteStore(tmp_path / "link.db").close()


NEWER = f"PRAGMA application_id = {schema.APPLICATION_ID}; PRAGMA user_version = 99;"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_text("a shopping list\n" * 20), "not a database"),
        (lambda path: run_sql(path, "CREATE TABLE photos (name)"), "belongs to another program"),
        (lambda path: run_sql(path, NEWER), "schema version 99"),
    ],
)
async def test_a_file_that_is_not_ours_to_use_is_refused_untouched(tmp_path, make, message):
    path = tmp_path / "a.db"
    make(path)
    before = path.read_bytes()
    with pytest.raises(StartupError, match=message):
        SqliteStore(path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_an_older_schema_is_migrated_whole_or_not_at_all(tmp_path, monkeypatch):
    path, released = tmp_path / "a.db", schema.MIGRATIONS
    with closing(schema.connect(path)) as db:
        matches_sql.append(db, creation("a"))
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, "CREATE TABLE next (a); nonsense;"])
    with pytest.raises(sqlite3.Error):
        schema.connect(path)
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, "CREATE TABLE next (a);"])
    with closing(schema.connect(path)) as db:
        assert schema.schema_version(db) == len(released) + 1
        assert matches_sql.load(db, "a").journal == b"<a>"


async def test_writes_that_arrive_during_a_commit_share_the_next(tmp_path):
    db, statements = schema.connect(tmp_path / "a.db"), []
    db.set_trace_callback(statements.append)
    committer, began, go_on = GroupCommitter(db), threading.Event(), threading.Event()
    first = committer.write(lambda db: (began.set(), go_on.wait()))
    await asyncio.to_thread(began.wait)
    rest = asyncio.gather(
        *(
            committer.write(lambda db, n=n: matches_sql.append(db, creation(str(n))))
            for n in range(50)
        )
    )
    await asyncio.sleep(0)
    go_on.set()
    await asyncio.gather(first, rest)
    await committer.close()
    assert statements.count("COMMIT") == 2


async def test_a_brief_write_holds_the_loop_only_while_the_disk_is_quick_and_free(
    tmp_path, monkeypatch
):
    committer, ids = GroupCommitter(schema.connect(tmp_path / "a.db")), itertools.count()

    def work(db):
        matches_sql.append(db, creation(str(next(ids))))
        return threading.current_thread() is threading.main_thread()

    async def are_on_the_spot(commit_seconds, count):
        monkeypatch.setattr(
            group_commit, "perf_counter", itertools.count(0, commit_seconds).__next__
        )
        return [await committer.write_briefly(work) for _ in range(count)]

    assert await are_on_the_spot(0.0002, 3) == [False, True, True]
    with closing(sqlite3.connect(tmp_path / "a.db", isolation_level=None)) as other:
        assert other.execute("SELECT count(*) FROM matches").fetchone() == (3,)
        other.execute("BEGIN IMMEDIATE")
        waiting = committer.write_briefly(work)
        other.execute("COMMIT")
        assert not await waiting
    assert await are_on_the_spot(0.02, 3) == [True, False, False]
    await committer.close()


async def test_brief_reads_hold_the_loop_for_a_millisecond_at_most(tmp_path, monkeypatch):
    committer = GroupCommitter(schema.connect(tmp_path / "a.db"))
    monkeypatch.setattr(group_commit, "perf_counter", itertools.count(0, 0.0003).__next__)
    counting = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ?) SELECT max(i) FROM n"

    def count_to(number):
        def work(db):
            assert db.execute(counting, (number,)).fetchone() == (number,)
            return threading.current_thread() is threading.main_thread()

        return committer.read_briefly(work)

    await committer.write(lambda db: matches_sql.append(db, creation("a")))
    assert await asyncio.gather(*map(count_to, [5] * 5)) == [True] * 3 + [False] * 2
    assert await asyncio.gather(*map(count_to, [5, 100_000, 5])) == [True, False, False]
    writing = committer.write(lambda db: matches_sql.append(db, creation("b")))
    assert await committer.read_briefly(lambda db: matches_sql.number_of(db, "b"))
    await writing
    with pytest.raises(StoreError):
        await committer.read_briefly(lambda db: db.execute("SELECT * FROM nothing"))
    await committer.close()


def test_a_large_group_stays_within_the_variables_of_an_old_sqlite(tmp_path):
    with closing(schema.connect(tmp_path / "a.db")) as db:
        db.execute("BEGIN")
        matches_sql.add_all(db, [creation(str(n)) for n in range(300)])
        db.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 999)
        assert matches_sql.extend_all(db, [step(str(n), 0) for n in range(300)]) == [None] * 300


async def test_a_tool_does_not_migrate_a_file_under_an_older_server(tmp_path):
    path = Path(shutil.copy(GOLDEN / "schema-1.db", tmp_path))
    with FileLock(f"{path}.lock"), pytest.raises(StartupError, match="another server has it open"):
        SqliteStore(path, serving=False)
    with closing(sqlite3.connect(path)) as db:
        assert schema.schema_version(db) == 1


async def test_a_store_whose_file_is_replaced_stops_writing(tmp_path):
    store = SqliteStore(tmp_path / "a.db")
    shutil.move(shutil.copy(tmp_path / "a.db", tmp_path / "b.db"), tmp_path / "a.db")
    with pytest.raises(StoreError):
        await store.beat(1, None, always=True)
    with pytest.raises(StoreError):
        await store.append(creation("a"))
    assert not store.healthy
    await store.close()
