"""The SQLite file itself: durability settings, refusals, grouping and the cost of listing."""

import asyncio
import sqlite3
import threading
from contextlib import closing

import pytest

from cardhall import v1
from cardhall.service import StartupError
from cardhall.service.store import (
    Query,
    SqliteStore,
    Tag,
    sqlite_matches,
    sqlite_schema,
    sqlite_search,
)
from cardhall.service.store.group_commit import GroupCommitter
from tests.store.test_contract import creation


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def test_every_commit_is_synced_and_the_file_is_private(tmp_path):
    with closing(sqlite_schema.connect(tmp_path / "a.db")) as db:
        assert [
            db.execute(f"PRAGMA {it}").fetchone()[0] for it in ("journal_mode", "synchronous")
        ] == ["wal", 2]
        assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o600}


async def test_a_second_server_is_refused_even_through_a_link(tmp_path):
    first = SqliteStore(tmp_path / "a.db")
    (tmp_path / "link.db").symlink_to("a.db")
    with pytest.raises(StartupError, match="another server has it open"):
        SqliteStore(tmp_path / "link.db")
    await SqliteStore(tmp_path / "a.db", serving=False).close()
    await first.close()
    await SqliteStore(tmp_path / "link.db").close()


NEWER = f"PRAGMA application_id = {sqlite_schema.APPLICATION_ID}; PRAGMA user_version = 99;"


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
    path, released = tmp_path / "a.db", sqlite_schema.MIGRATIONS
    with closing(sqlite_schema.connect(path)) as db:
        sqlite_matches.append(db, creation("a"))
    monkeypatch.setattr(
        sqlite_schema, "MIGRATIONS", [*released, "CREATE TABLE next (a); nonsense;"]
    )
    with pytest.raises(sqlite3.Error):
        sqlite_schema.connect(path)
    monkeypatch.setattr(sqlite_schema, "MIGRATIONS", [*released, "CREATE TABLE next (a);"])
    with closing(sqlite_schema.connect(path)) as db:
        assert sqlite_schema.schema_version(db) == len(released) + 1
        assert sqlite_matches.load(db, "a").journal == b"<a>"


async def test_writes_that_arrive_during_a_commit_share_the_next(tmp_path):
    db, statements = sqlite_schema.connect(tmp_path / "a.db"), []
    db.set_trace_callback(statements.append)
    committer, began, go_on = GroupCommitter(db), threading.Event(), threading.Event()
    first = committer.write(lambda db: (began.set(), go_on.wait()))
    await asyncio.to_thread(began.wait)
    rest = asyncio.gather(
        *(
            committer.write(lambda db, n=n: sqlite_matches.append(db, creation(str(n))))
            for n in range(50)
        )
    )
    await asyncio.sleep(0)
    go_on.set()
    await asyncio.gather(first, rest)
    await committer.close()
    assert statements.count("COMMIT") == 2


QUERIES = [
    {},
    {"everything": True},
    {"owner": "key", "public": False},
    {"game_id": "joker-poker"},
    {"statuses": [v1.MATCH_STATUS_WAITING]},
    {"start_time": 50, "end_time": 150},
    {"before": (100, 0)},
    {"tags": [Tag(b"common", "")]},
    {"tags": [Tag(b"common", "")], "before": (100, 0)},
    {"tags": [Tag(b"rare", None)]},
]


def test_listing_takes_no_more_steps_with_ten_times_the_matches(tmp_path):
    def steps_with(count):
        with closing(sqlite_schema.connect(tmp_path / f"{count}.db")) as db:
            db.execute("BEGIN")
            for n in range(count):
                tags = [Tag(b"common" if n else b"rare", "")]
                facts = {
                    "status": v1.MATCH_STATUS_FINISHED,
                    "private": n % 2,
                    "owner": "key" * (n < 50),
                }
                sqlite_matches.append(db, creation(str(n), due=None, created=n, tags=tags, **facts))
            steps = []
            for query in QUERIES:
                ticks = []
                db.set_progress_handler(lambda ticks=ticks: ticks.append(1), 10)
                sqlite_search.find(db, Query(limit=20, **query))
                steps.append(len(ticks))
            return steps

    for query, few, many in zip(QUERIES, steps_with(300), steps_with(3000), strict=True):
        assert many <= few + 5, query
