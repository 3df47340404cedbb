"""A database that a release wrote reads as it did then. tests/log/test_golden.py plays on in it."""

import asyncio
import base64
import gzip
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from cardhall.match import record
from cardhall.match.log import log_lines, verify
from cardhall.match.record import Record
from cardhall.service.store import open_store
from cardhall.service.store.postgres.migration import migrate
from cardhall.tournaments.api import TournamentService
from cardhall.tournaments.state import entries
from cardhall.workers.slices import at_once
from tests.compatibility.complete_database import answer_to
from tests.support.clock import FakeClock
from tests.support.postgres import postgres_program, psql
from tests.support.servers import running_site
from tests.write_golden import COMPLETE_DATABASE, COMPLETE_POSTGRES_DUMP, GOLDEN, REOPENING_TIME

# What release 0.1 stores. Code may be renamed around these, and they may be added to.
TOURNAMENT_ENTRIES = [
    ["Created", 1, "0a", 2, "seed", True, "owner", "creator"],
    ["Registered", "name", "bot"],
    ["TokenReissued", 1],
    ["StatusChanged", 1, 2],
    ["RoundPaired", [[0, 1]]],
    ["Dealt", 1, 2, "match", [0, 1]],
    ["Ended", 1, [1, 2], [3, 4], [5, 6], [7, 8]],
    ["StruckOut", 1, 2],
    ["FaultReported", 1, 2, "reason", True],
    ["Reinstated", 1],
]
OCCUPANT = {"name": "n", "player_id": "p", "key_id": "k", "by_owner": True, "returned_as": 2}
RECORD = {
    "occupants": [OCCUPANT],
    "owner": "o",
    "creator": "c",
    "labels": {"k": "v"},
    "imported": True,
    "tournament_id": "t",
    "duplicate": True,
    "max_errors": 3,
    "revision": 4,
}
MATCH_ENTRIES = {
    *("join", "leave", "start", "move", "forfeit"),
    *("clock_credit", "reseed", "token_reissue", "forced_moves", "end"),
}


def complete(suffix):
    paths = sorted(GOLDEN.glob(f"*.complete{suffix}"))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def as_then(now, then):
    """`now`, less the fields that have been added since `then`."""
    if isinstance(now, dict) and isinstance(then, dict):
        if then.get("playerId") == "":  # Release 0.1 did not show a key the ids that it gave.
            now = {**now, "playerId": ""}
        return {key: as_then(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_then, now, then))
    return pytest.approx(now) if isinstance(now, float) else now


@pytest.mark.parametrize("row", TOURNAMENT_ENTRIES, ids=lambda row: row[0])
def test_a_tournament_entry_keeps_its_tag_and_the_order_of_its_fields(row):
    decoded = list(entries.decode(json.dumps([row]).encode()))
    (stored,) = json.loads(at_once(entries.encode(decoded)))
    assert stored[: len(row)] == row


def test_a_match_record_keeps_its_keys():
    assert as_then(json.loads(Record.from_json(json.dumps(RECORD)).to_json()), RECORD) == RECORD


FIRST_NAMES = {tag for tag, *_ in TOURNAMENT_ENTRIES}, set(RECORD), set(OCCUPANT)
TODAYS_NAMES = tuple(
    map(set, (entries._KIND_OF_TAG, record._RECORD_FIELD_OF_KEY, record._OCCUPANT_FIELD_OF_KEY))
)


def names_used(commits, records):
    """Tournaments' tags, and the keys that some record or occupant has set."""

    def keys_set_in(stored):
        return {key for it in stored for key, value in it.items() if value or key == "offered_by"}

    records = list(map(json.loads, records))
    occupants = [occupant for each in records for occupant in each["occupants"]]
    tags = {tag for body in commits for tag, *_ in json.loads(body)}
    return tags, keys_set_in(records), keys_set_in(occupants)


@pytest.mark.parametrize(
    ("path", "names"),
    [(GOLDEN / "schema-1.complete.db", FIRST_NAMES), (COMPLETE_DATABASE, TODAYS_NAMES)],
    ids=["first", "latest"],
)
def test_a_sqlite_file_uses_every_tag_and_key(path, names, tmp_path):
    with closing(sqlite3.connect(shutil.copy(path, tmp_path))) as db:
        commits = [body for (body,) in db.execute("SELECT body FROM tournament_commits")]
        records = [text for (text,) in db.execute("SELECT record FROM matches")]
    assert names_used(commits, records) == names


@pytest.mark.parametrize(
    ("path", "names"),
    [(GOLDEN / "postgres-1.complete.sql", FIRST_NAMES), (COMPLETE_POSTGRES_DUMP, TODAYS_NAMES)],
    ids=["first", "latest"],
)
def test_a_postgresql_database_uses_every_tag_and_key(path, names, postgres_url):
    psql(postgres_url, path.read_text())
    commits = "SELECT convert_from(body, 'UTF8')::jsonb FROM cardhall.tournament_commits"
    records = "SELECT record FROM cardhall.matches"
    assert names_used(*(psql(postgres_url, it).splitlines() for it in (commits, records))) == names


@pytest.mark.slow
@complete(".db")
async def test_a_sqlite_file_answers_as_it_did(path, tmp_path):
    await check_answers(shutil.copy(path, tmp_path), path)


@complete(".db")
async def test_a_sqlite_file_moved_to_postgresql_answers_as_it_did(path, tmp_path, postgres_url):
    await migrate(shutil.copy(path, tmp_path / "copy.db"), postgres_url)
    await check_answers(postgres_url, path)


@complete(".sql")
async def test_a_postgresql_database_answers_as_it_did(path, postgres_url):
    psql(postgres_url, path.read_text())
    await check_answers(postgres_url, path)


# A failure at the latest version means that its golden files are stale: see `make golden`.
@complete(".db")
async def test_a_migrated_sqlite_file_has_the_schema_of_a_new_one(path, tmp_path):
    async def schema_of(file):
        await (await open_store(file)).close()
        with closing(sqlite3.connect(file)) as db:
            return {name: str(sql).split() for _, name, *_, sql in db.execute(everything)}

    everything = "SELECT * FROM sqlite_master"
    assert await schema_of(shutil.copy(path, tmp_path)) == await schema_of(tmp_path / "new.db")


@complete(".sql")
async def test_a_migrated_postgresql_database_has_the_schema_of_a_new_one(
    path, postgres, postgres_url
):
    async def schema_of(url):
        await (await open_store(url)).close()
        command = [postgres_program("pg_dump"), "--schema-only", url]
        dump = await asyncio.to_thread(subprocess.check_output, command, text=True)
        # Golden dumps leave out these lines, even within functions.
        return [line for line in dump.splitlines() if line and not line.startswith(("--", "\\"))]

    psql(postgres_url, path.read_text())
    assert await schema_of(postgres_url) == await schema_of(postgres.new_database())


async def check_answers(db, golden):
    facts = json.loads(golden.with_suffix(".json").read_text())
    async with running_site(db, [TournamentService], FakeClock(REOPENING_TIME)) as site:
        client = site.connect(api_key=facts["admin"])
        for call in facts["calls"]:
            answer = await answer_to(client, call)
            assert as_then(answer, call["answer"]) == call["answer"], call["method"]
        file = gzip.decompress(base64.b64decode(facts["logs"])).decode()
        match_ids = [
            it["header"]["matchId"] for it in map(json.loads, file.splitlines()) if "header" in it
        ]
        logs = [await client.get_log(match_id, player_ids=True) for match_id in match_ids]
    assert all(verify(log).is_over for log in logs)
    if '"tournament":' not in file:  # Releases before 0.3 exported these keys only on request.
        for log in logs:
            log.notes.ClearField("tournament")
    assert "".join(line for log in logs for line in log_lines(log)) == file
    stored = [entry for log in logs for entry in log.entries]
    assert {entry.WhichOneof("kind") for entry in stored} >= MATCH_ENTRIES
