"""With any one page of a SQLite file zeroed, recovery loses only what that page alone held."""

import asyncio
import random
import shutil
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from cardhall import v1
from cardhall.client import Player
from cardhall.match.setup import id_from
from cardhall.service import Server, Settings
from cardhall.service.checking import check_database
from cardhall.service.errors import StartupError
from cardhall.service.store import Query, open_store
from cardhall.service.store.sqlite import schema
from cardhall.service.store.sqlite.recovery import recover
from cardhall.tournaments.api import TournamentService
from cardhall.tournaments.recovering import read_tournament
from tests.cli.conftest import run  # noqa: F401
from tests.support.pages import rows_of, run_sql, zero_pages, zero_root
from tests.support.play import finished_match, look, make_moves, new_match, refused
from tests.support.servers import running_site
from tests.tournaments.organizer import first_move, organize
from tests.write_golden import GOLDEN


def every_tree():
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript("".join(schema.MIGRATIONS))
        return ["sqlite_schema", *(it for (it,) in db.execute(_TREES))]


_TREES = "SELECT name FROM sqlite_master WHERE rootpage"
# Every other table and index can be worked out again, or has a spare.
_LOSSES = {
    "entries": {"matches"},
    "matches": {"notes"},  # Of those that are over.
    "receipts": {"answers"},
    "incidents": {"incidents"},
    "tournament_commits": {"tournaments"},
    **{table: {table} for table in ("outages", "deleted_matches", "feed_gaps")},
    "sqlite_schema": {"schema"},
}


@dataclass
class Original:
    db: Path
    key: str
    revoked_key: str
    live: list
    contents: dict


async def contents_of(db):
    store = await open_store(db, serving=False)
    try:
        listings = await store.find(Query(1000, everything=True))
        ids = [it.summary.match_id for it in listings]
        tournaments = [it for it, _ in await store.tournaments.find(Query(9, everything=True))]
        keys = await store.keys()
        feed = await store.feeds.read(next(it.id for it in keys if not it.revoked), 0, 1000)
        return {
            "secrets": (store.signing_key, keys),
            "logs": {it: (await store.load(it)).journal for it in ids},
            "summaries": {it.summary.match_id: it.summary for it in listings},
            "records": {it.summary.match_id: it.record for it in listings},
            "tournaments": tournaments,
            "endings": {it.summary.match_id: it.place[0] for it in feed if it.summary.digest},
        }
    finally:
        await store.close()


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    async def fill(db):
        async with running_site(db, [TournamentService]) as site:
            await (await organize(site, "a", "b", deals=1)).start()
            revoked, key = await site.key("admin"), await site.key("admin")
            (old,) = [it for it in await site.store.keys() if it.id in revoked]
            await site.store.save_key(replace(old, revoked=1))
            client, seats = site.connect(api_key=key), [Player(name="A", player_id="a"), Player()]
            await finished_match(client, seats=seats)
            live = [await new_match(client, seats=seats, labels={"k": "v"}) for _ in range(24)]
            await finished_match(client, seats=seats)
            for match in live[::4]:
                await make_moves(client, match, 2)
            incident = v1.Incident(seat=0, disconnection={})
            await site.store.add_incident(live[0].match_id, incident, keep=1)
            await site.advance(1)
            assert [item async for item in client.read_feed()]
        return Original(db, key, revoked, live, await contents_of(db))

    with pytest.MonkeyPatch.context() as patch:
        rng = random.Random(0)  # The ids decide which rows share a page.
        patch.setattr("cardhall.match.setup._new_id", lambda: id_from(rng.randbytes(10)))
        return asyncio.run(fill(tmp_path_factory.mktemp("original") / "site.db"))


@pytest.fixture
def db(original, tmp_path):
    return Path(shutil.copy(original.db, tmp_path / "old.db"))


async def recovered(db):
    """The new file, what recovery said, and what a check then finds."""
    new, before = db.with_name("new.db"), db.read_bytes()
    recovery = recover(db, new, read_tournament)
    assert db.read_bytes() == before
    return new, recovery, await check_database(str(new))


def losses_in(recovery, report):
    said = {
        "matches": recovery.rebuilt.gone or report.damaged_matches,
        "notes": recovery.rebuilt.without_notes,
        "tournaments": report.damaged_tournaments,
        "answers": recovery.lost_answers,
        "incidents": recovery.lost_incidents,
        "keys": recovery.lost_keys or recovery.lost_signing_key,
    }
    return {kind for kind, lost in said.items() if lost} | set(recovery.lost_rows_of)


@pytest.mark.parametrize("tree", every_tree())
async def test_a_zeroed_leaf_is_found_and_costs_only_what_recovery_says(original, db, tree):
    zero_pages(db, tree, -1)
    with suppress(StartupError):  # It may not even open.
        assert not (await check_database(str(db))).is_sound

    new, recovery, report = await recovered(db)
    assert losses_in(recovery, report) == _LOSSES.get(tree, set())
    assert (report.damaged_pages, report.lost_keys, recovery.rebuilt.gone) == ([], [], {})
    before, after = original.contents, await contents_of(new)
    for part in ("secrets", "tournaments", "endings"):
        assert after[part] == before[part]
    logs, summaries = (
        {it for it in before[part] if after[part][it] != before[part][it]}
        for part in ("logs", "summaries")
    )
    assert summaries <= logs == set(report.damaged_matches)
    changed = {it for it, record in before["records"].items() if after["records"][it] != record}
    assert changed == set(recovery.rebuilt.without_notes)
    assert len(rows_of(new, "receipts")) == len(rows_of(original.db, "receipts"))


@pytest.mark.parametrize("tree", ["entries", "matches", "sqlite_schema"])
async def test_the_leaves_under_a_zeroed_root_are_all_found(original, db, tree):
    zero_root(db, tree)
    new, _, report = await recovered(db)
    assert report.is_sound
    assert await contents_of(new) == original.contents


@pytest.mark.parametrize("table", ["live", "matches", "settings", "api_keys", "tournaments"])
async def test_play_goes_on_with_the_same_tokens_and_keys(original, db, table):
    zero_pages(db, table, ...)
    new, _, report = await recovered(db)
    assert report.is_sound
    async with running_site(new, [TournamentService]) as site:
        await site.advance(1)
        client = site.connect(api_key=original.key)
        await make_moves(client, original.live[1], 1)
        assert site.server.context.runtime.healthy
        with refused("UNAUTHENTICATED", "BAD_CREDENTIALS"):
            await new_match(site.connect(api_key=original.revoked_key))
        with refused("UNAUTHENTICATED", "NO_CREDENTIALS"):
            await new_match(site.client)
    records, before = (await contents_of(new))["records"], original.contents["records"]
    for match_id, was in before.items():
        now = records[match_id]
        is_over = original.contents["summaries"][match_id].HasField("outcome")
        assert (now.owner, now.imported) == (was.owner, False) if is_over else now == was


@pytest.mark.parametrize("table", ["matches", "tournaments", "tournament_commits"])
async def test_a_sealed_match_stays_sealed(tmp_path, table):
    async with running_site(tmp_path / "site.db", [TournamentService]) as site:
        tournament = await (await organize(site, "mine", "random", deals=1, duplicate=True)).start()
        async with tournament.entered("mine"):
            (seat,) = await tournament.seats_of("mine")
            await site.client.play_many(first_move, [seat])
            assert (await site.admin.get_match(seat.match_id)).sealed
        await site.stop()
        zero_pages(site.db, table, ...)
        site.db, _, _ = await recovered(site.db)
        await site.start()
        listed = {it.match_id: it.sealed async for it in site.admin.list_matches()}
        assert listed[seat.match_id]


async def test_a_joined_seat_keeps_its_token_and_a_replaced_one_stays_void(site):
    client, seats = site.client, []
    for _ in range(2):
        match = await site.client.create_match("joker-poker", [Player(), None])
        seats.append(await client.join_match(match, Player()))
    request = v1.ReissueSeatTokenRequest(seat=0)
    await client.call(client.matches.ReissueSeatToken, request, match.owner_token)
    await client.resign(seats[1])
    await site.stop()
    zero_pages(site.db, "matches", ...)
    site.db, recovery, _ = await recovered(site.db)
    assert recovery.rebuilt.without_notes == [match.match_id]
    await site.start()
    for seat in seats:
        assert (await look(site.client, seat)).seat == 1
    with refused("UNAUTHENTICATED", "BAD_CREDENTIALS"):
        await look(site.client, match.seats[0])


@pytest.mark.parametrize("indexes", [[], ["sqlite_autoindex_api_keys_1"]])
async def test_a_server_whose_keys_are_all_lost_stays_closed(original, db, indexes):
    for tree in ["api_keys", "spare_api_keys", *indexes]:
        zero_pages(db, tree, 0)
    new, recovery, _ = await recovered(db)
    assert original.key.split(".")[1] in recovery.lost_keys
    async with running_site(new) as site:
        for key in (None, original.key, original.revoked_key):
            with pytest.raises(Exception, match="API key"):
                await new_match(site.connect(api_key=key))


async def test_a_key_stays_revoked_though_its_page_is_from_before(original, db):
    (key_id,) = [it.id for it in original.contents["secrets"][1] if not it.revoked]
    ((page,),) = rows_of(db, "(SELECT rootpage FROM sqlite_master WHERE name = 'api_keys')")
    stale = db.read_bytes()[(page - 1) * 4096 : page * 4096]
    run_sql(db, "UPDATE api_keys SET revoked = 1")
    with db.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(stale)
    new, recovery, _ = await recovered(db)
    assert recovery.lost_keys == [key_id]
    assert rows_of(new, "api_keys WHERE revoked IS NULL") == []


async def test_a_match_is_not_set_back_to_the_entries_that_are_left(original, db):
    zero_pages(db, "entries", -1)
    zero_pages(db, "live", ...)
    new, _, report = await recovered(db)
    for match_id, log in (await contents_of(new))["logs"].items():
        assert log == (
            b"" if match_id in report.damaged_matches else original.contents["logs"][match_id]
        )


async def test_deleting_a_lost_match_spares_those_that_reuse_its_row_numbers(original, db):
    zero_pages(db, "entries", -1)
    new, _, report = await recovered(db)
    async with running_site(new) as site:
        client = site.connect(api_key=original.key)
        for _ in range(20):
            await new_match(client)
        for match_id in report.damaged_matches:
            await client.call(client.admin.DeleteMatch, v1.DeleteMatchRequest(match_id=match_id))
    assert (await check_database(str(new))).is_sound


async def test_a_deleted_match_does_not_come_back(original, db):
    zero_pages(db, "live", ...)  # Nothing then leads to its entries, so they stay.
    store = await open_store(db)
    await store.delete(original.live[0].match_id)
    await store.close()
    zero_pages(db, "matches", ...)
    new, _, report = await recovered(db)
    assert report.matches == len(original.contents["logs"]) - 1
    assert original.live[0].match_id.encode() not in new.read_bytes()


async def test_a_retry_whose_answer_is_lost_is_not_carried_out_again(site):
    request = v1.CreateMatchRequest(game_id="junipoak", seating=[{}, {}], request_id="r" * 16)
    await site.client.call(site.client.matches.CreateMatch, request)
    await site.stop()
    zero_pages(site.db, "receipts", 0)
    site.db, _, _ = await recovered(site.db)
    await site.start()
    with pytest.raises(Exception, match="request_id"):
        await site.client.call(site.client.matches.CreateMatch, request)


@pytest.mark.parametrize("tree", every_tree())
async def test_a_server_is_not_healthy_if_a_page_that_it_writes_is_zeroed(db, tree):
    zero_pages(db, tree, -1)
    with suppress(StartupError):
        async with Server(Settings(db, port=0)) as server:
            assert not server.context.runtime.healthy


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("DELETE FROM api_keys", "API key"),
        ("DELETE FROM tags", "a search by its labels"),
        ("DELETE FROM live", "match"),
        ("DELETE FROM games", "in no listing"),
        ("DELETE FROM settings", "signing key is lost"),
    ],
)
def test_check_finds_rows_missing_from_sound_pages(db, run, statement, said):  # noqa: F811
    run_sql(db, statement)
    result = run("check", "--db", db)
    assert (result.code, said in result.out + result.err) == (1, True)


def test_the_command_says_what_an_older_file_has_lost(run):  # noqa: F811
    shutil.copy(GOLDEN / "schema-2.db", "old.db")
    assert "Nothing was lost." in run("recover", "--db", "old.db", "same.db").err
    key_ids = {row[0] for row in rows_of("old.db", "api_keys")}
    for table in ("settings", "api_keys"):
        zero_pages(Path("old.db"), table, 0)
    lost = run("recover", "--db", "old.db", "new.db", "--json").json["lost"]
    expected = {("signing key", ""), *(("API key", it) for it in key_ids)}
    assert {(it["kind"], it["id"]) for it in lost} == expected
    assert run("keys", "rotate", key_ids.pop(), "--db", "new.db").out.startswith("key.")
    run("recover", "--db", "old.db", "new.db").fails(1, "never overwrites")
    Path("text.db").write_text("no database" * 1000)
    run("recover", "--db", "text.db", "other.db").fails(1, "looks like Cardhall's")
