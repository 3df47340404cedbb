"""Files written by each format version must open, whole, for ever."""

import json
import shutil
from hashlib import sha256

import pytest

from cardhall import v1
from cardhall.engine import GAME_IDS
from cardhall.engine.registry import register_game, unregister_game
from cardhall.match.log import log_lines, read_logs, verify
from cardhall.match.setup import FORMAT_VERSION
from cardhall.service.store.postgres.migration import migrate
from cardhall.tournaments.api import TournamentService
from example_games import cheat, hearts
from tests.support.clock import FakeClock
from tests.support.play import look
from tests.support.postgres import psql
from tests.support.servers import running_site
from tests.write_golden import (
    COMPLETE_DATABASE,
    COMPLETE_POSTGRES_DUMP,
    DATABASE,
    EVERY_ENTRY,
    GOLDEN,
    NEWEST_FORMAT,
    PLUG_IN_GAMES,
    POSTGRES_DUMP,
    REOPENING_TIME,
    SEATS_AT_ONCE,
    golden_log,
)


def test_none_is_missing():
    wanted = [*map(golden_log, GAME_IDS), EVERY_ENTRY, NEWEST_FORMAT, DATABASE, POSTGRES_DUMP]
    wanted += [PLUG_IN_GAMES, SEATS_AT_ONCE, COMPLETE_DATABASE, COMPLETE_POSTGRES_DUMP]
    assert [path.name for path in wanted if not path.exists()] == [], "run `make golden`"


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("logs/*.jsonl")), ids=lambda path: path.name)
def test_a_golden_log_verifies_and_is_written_back_byte_for_byte(path):
    logs = list(read_logs(path))
    assert all(verify(log).is_over for log in logs)
    assert "".join(line for log in logs for line in log_lines(log)) == path.read_text()


def test_the_golden_logs_hold_every_kind_of_entry_and_cause():
    register_game(cheat.GAME)
    register_game(*hearts.VERSIONS)
    try:
        logs = [*read_logs(NEWEST_FORMAT), *read_logs(SEATS_AT_ONCE)]
    finally:
        unregister_game("cheat")
        unregister_game("hearts")
    entries = [entry for log in logs for entry in log.entries]
    kinds = v1.LogEntry.DESCRIPTOR.oneofs_by_name["kind"].fields
    assert {entry.WhichOneof("kind") for entry in entries} == {kind.name for kind in kinds}
    assert {entry.move.cause for entry in entries} == set(v1.MoveMade.Cause.values())


def test_the_logs_of_the_newest_format_use_every_table_rule():
    headers = [log.header for log in read_logs(NEWEST_FORMAT)]
    assert {header.format_version for header in headers} == {FORMAT_VERSION}
    used = {field.name for header in headers for field, _ in header.table_rules.ListFields()}
    assert used == set(v1.TableRules.DESCRIPTOR.fields_by_name)


def test_the_commitment_and_digest_are_as_the_docs_define_them():
    (log,) = read_logs(golden_log("joker-poker"))
    secret, claimed = log.header.secret, log.entries[-1].end.digest
    (start,) = [entry.start for entry in log.entries if entry.HasField("start")]
    assert (
        start.commitment
        == sha256(bytes.fromhex(secret.salt) + bytes.fromhex(secret.seed)).hexdigest()
    )
    digest = sha256(log.header.SerializeToString()).digest()
    log.entries[-1].end.ClearField("digest")
    for entry in log.entries:
        entry.ClearField("events")
        digest = sha256(digest + entry.SerializeToString()).digest()
    assert digest.hex() == claimed


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(GOLDEN.glob("*.db")), ids=lambda path: path.name)
async def test_a_golden_sqlite_file_opens(path, tmp_path):
    await check_that_play_goes_on(shutil.copy(path, tmp_path), path)


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("*.db")), ids=lambda path: path.name)
async def test_a_golden_sqlite_file_migrates_to_postgresql(path, tmp_path, postgres_url):
    await migrate(shutil.copy(path, tmp_path / "copy.db"), postgres_url)
    await check_that_play_goes_on(postgres_url, path)


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("*.sql")), ids=lambda path: path.name)
async def test_a_golden_postgresql_database_opens(path, postgres_url):
    psql(postgres_url, path.read_text())
    await check_that_play_goes_on(postgres_url, path)


async def check_that_play_goes_on(db, golden):
    facts = json.loads(golden.with_suffix(".json").read_text())
    async with running_site(db, [TournamentService], FakeClock(REOPENING_TIME)) as site:
        client = site.connect(api_key=facts["key"])
        logs = client.export_logs(v1.MatchFilter(labels={"k": "v"}, player_id="a"))
        assert {log.header.match_id: verify(log).digest.hex() async for log in logs} == facts[
            "digests"
        ]
        live = facts["live"]
        seats = [
            v1.SeatAccess(match_id=live["match_id"], seat=n, token=it)
            for n, it in enumerate(live["tokens"])
        ]
        update = await look(client, seats[0])
        assert (update.move_number, [seat.name for seat in update.seats]) == (7, ["A", "B"])
        await client.play_many(lambda update: 0, seats)
        assert verify(await client.get_log(seats[0])).status == v1.MATCH_STATUS_FINISHED
        tokens = facts["tournament"]
        assert len(await client.play_tournament(lambda update: 0, tokens["entrant"])) == 4
        *_, tournament = [it async for it in client.watch_tournament(tokens["owner"])]
        assert [standing.matches for standing in tournament.standings] == [4, 4, 4]
