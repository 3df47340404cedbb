"""cardhall migrate. tests/log/test_golden.py plays on in a migrated copy of each golden file."""

import asyncio
import shutil
import sqlite3
from contextlib import closing

import pytest

from cardhall.service.store import open_store
from tests.support.postgres import psql
from tests.support.servers import ServerProcess
from tests.write_golden import DATABASE

ANY_TABLES = "SELECT count(*) FROM pg_tables WHERE schemaname = 'cardhall'"


@pytest.fixture
def file(tmp_path):
    return shutil.copy(DATABASE, tmp_path / "old.db")


def test_every_table_is_copied(run, file, postgres_url):
    counts = run("migrate", file, postgres_url, "--json").json
    assert counts == {"matches": 8, "live_matches": 2, "tournaments": 1, "keys": 1}
    with closing(sqlite3.connect(file)) as db:
        tables = {
            name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type='table'")
        }
        # Two have another shape, and only a file that is too damaged to copy uses the third.
        for table in tables - {"settings", "entries", "deleted_matches"}:
            ((count,),) = db.execute(f"SELECT count(*) FROM {table}")
            assert count, f"the golden file has no {table} to copy"
            assert psql(postgres_url, f"SELECT count(*) FROM cardhall.{table}") == str(count)
    run("migrate", file, postgres_url).fails(1, "use a new database")


def test_neither_database_may_have_a_server(run, file, postgres_url, tmp_path):
    with ServerProcess(file):
        run("migrate", file, postgres_url).fails(1, "another server has it open")
    with ServerProcess(postgres_url, log_path=tmp_path / "server.log") as server:
        run("migrate", file, postgres_url).fails(1, "stop every server first")
        server.stop()
    assert "verified" in run("migrate", file, postgres_url).out


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE entries SET body = x'ff' WHERE id = 3",
        "UPDATE entries SET body = x'' WHERE id = 3",
        "UPDATE live SET entry_count = entry_count + 1",
    ],
)
def test_a_damaged_match_is_named_and_nothing_lands(run, file, postgres_url, damage):
    with closing(sqlite3.connect(file)) as db, db:
        db.execute(damage)
    run("migrate", file, postgres_url).fails(1, "is damaged")
    assert psql(postgres_url, ANY_TABLES) == "0"


def test_a_row_that_changes_on_its_way_is_caught(run, file, postgres_url):
    async def create_schema():
        await (await open_store(postgres_url)).close()

    asyncio.run(create_schema())
    psql(postgres_url, "ALTER TABLE cardhall.api_keys ALTER name TYPE char(9)")
    run("migrate", file, postgres_url).fails(1, "api_keys does not read back")


def test_wrong_use(run, file, postgres_url):
    run("migrate", postgres_url, file).fails(2, "the SQLite file first")
    run("migrate", "missing.db", postgres_url).fails(1, "there is no database missing.db")
    file.write_bytes(b"")
    run("migrate", file, postgres_url).fails(1, "is empty")


def test_a_url_in_place_of_the_file_does_not_show_its_password(run, postgres, postgres_url):
    result = run("migrate", postgres_url, postgres_url)
    assert postgres.password not in result.err
    result.fails(2, "the SQLite file first")
