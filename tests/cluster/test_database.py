"""Opening PostgreSQL, keeping its time, and living through its absence."""

import asyncio
from dataclasses import replace

import pytest

from cardhall.service import StartupError
from cardhall.service.store import (
    Conflict,
    Query,
    Receipt,
    StoreError,
    Tag,
    open_store,
    without_password,
)
from cardhall.service.store.postgres import database, peers, schema
from cardhall.service.store.postgres.connecting import Connector
from tests.store.test_contract import creation, step
from tests.support.play import new_match, refused
from tests.support.postgres import psql
from tests.support.servers import ServerProcess, free_port


async def open_together(url):
    stores = await asyncio.gather(*(open_store(url) for _ in range(4)))
    await asyncio.gather(*(store.close() for store in stores))
    return {store.signing_key for store in stores}


async def test_servers_that_start_together_apply_each_migration_once(
    postgres_url, tmp_path, monkeypatch
):
    keys = await open_together(postgres_url)
    step = tmp_path / "next.sql"
    step.write_text("CREATE TABLE runs AS SELECT 1; SELECT pg_sleep(0.05)")
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, step])
    assert len(keys | await open_together(postgres_url)) == 1
    versions = "SELECT schema_version FROM cardhall.settings, cardhall.runs"
    assert psql(postgres_url, versions) == str(len(schema.MIGRATIONS))


async def test_a_server_that_freezes_as_it_starts_holds_up_no_beat(postgres_url):
    store = await open_store(postgres_url)
    async with Connector(postgres_url).transaction() as frozen:
        await schema.prepare(frozen)
        psql(postgres_url, "SELECT FROM cardhall.settings FOR UPDATE NOWAIT")
        await store.beat(1, None, always=True)
    await store.close()


async def test_a_read_only_database_is_refused_at_the_start(postgres_url):
    await open_together(postgres_url)
    with pytest.raises(StartupError, match="read-only"):
        await open_store(f"{postgres_url}?default_transaction_read_only=on")


async def test_a_newer_schema_is_refused_untouched(postgres_url):
    await open_together(postgres_url)
    psql(postgres_url, "UPDATE cardhall.settings SET schema_version = 99")
    with pytest.raises(StartupError, match="schema version 99"):
        await open_store(postgres_url)
    assert psql(postgres_url, "SELECT schema_version FROM cardhall.settings") == "99"


async def test_a_running_server_stops_using_a_schema_that_has_moved_on(pair, postgres_url):
    site, _ = pair
    psql(postgres_url, "UPDATE cardhall.settings SET schema_version = 99")
    await pair.advance(1)
    with refused("UNAVAILABLE", "STORE_UNAVAILABLE"):
        await new_match(site.client)
    assert not site.store.healthy
    assert "a newer Cardhall" in site.log.getvalue()


async def test_another_programs_schema_is_refused(postgres_url):
    psql(postgres_url, "CREATE SCHEMA cardhall; CREATE TABLE cardhall.settings ()")
    with pytest.raises(StartupError, match="belongs to another program"):
        await open_store(postgres_url)


def test_an_unusable_database_gives_one_line_without_the_password(run, postgres):
    here = f"127.0.0.1:{postgres.port}"
    for url, why in [
        (f"postgresql://cardhall:hunter2@{here}/postgres", "password authentication failed"),
        (f"postgresql://{here}/postgres?user=cardhall&password=hunter2", "authentication failed"),
        (f"postgresql://cardhall:hunter2@127.0.0.1:{free_port()}/x", "Connect"),
        ("postgresql://cardhall:hunter2/x@127.0.0.1/x", "percent-encoded"),
        (postgres.url("missing"), 'database "missing" does not exist'),
        ("postgresql:/cardhall:hunter2@127.0.0.1/x", "must start with postgresql://"),
        ("host=127.0.0.1 password=hunter2", "must start with postgresql://"),
        (f"postgresql://cardhall:hunter2password=@{here}/postgres", "authentication failed"),
        ("mysql://cardhall:hunter2@127.0.0.1/x", "must start with postgresql://"),
    ]:
        result = run("keys", "list", "--db", url)
        result.fails(1, why)
        assert "hunter2" not in result.err
        assert postgres.password not in result.err


def test_keys_made_on_the_database_work_on_its_servers(run, postgres, postgres_url, tmp_path):
    made = run("keys", "create", "frontend", "--db", postgres_url, "--json").json
    with ServerProcess(postgres_url, log_path=tmp_path / "server.log") as server:
        run("matches", "--server", server.address).fails(1, "--key")
        assert run("matches", "--server", server.address, "--key", made["key"], "--json").json == []
        said = server.welcome + server.log_path.read_text()
    assert without_password(postgres_url) in said
    assert postgres.password not in said
    assert run("keys", "revoke", made["id"], "--db", postgres_url).code == 0
    assert run("keys", "list", "--db", postgres_url, "--json").json[0]["revoked"]
    run("backup", "copy.db", "--db", postgres_url).fails(2, "pg_dump")


def test_a_local_tournament_can_be_kept_in_postgresql(run, postgres_url):
    flags = "--game", "joker-poker", "--bots", "random,greedy", "--deals", 2, "--json"
    standings = run("tournament", *flags, "--db", postgres_url).json["standings"]
    assert [it["matches"] for it in standings] == [4, 4]
    assert psql(postgres_url, "SELECT count(*) FROM cardhall.matches") == "4"


async def test_commits_are_synced_whatever_the_database_prefers(postgres_url):
    store = await open_store(f"{postgres_url}?options=-c%20synchronous_commit%3Doff")
    assert await store._db.read("SHOW synchronous_commit") == [("on",)]
    await store.close()


async def test_commits_stay_synced_if_the_database_changes_its_mind(postgres_url):
    store, show = await open_store(postgres_url), "SHOW synchronous_commit"
    await store._db.read(show)
    psql(postgres_url, "ALTER SYSTEM SET synchronous_commit = off; SELECT pg_reload_conf()")
    try:
        while psql(postgres_url, show) != "off":
            pass
        assert await store._db.read(show) == [("on",)]
    finally:
        psql(postgres_url, "ALTER SYSTEM RESET synchronous_commit; SELECT pg_reload_conf()")
        await store.close()


async def test_a_connection_opens_with_nothing_that_a_pooler_would_refuse(postgres_url):
    db = await Connector(postgres_url).connect()
    sent = await db.fetch("SELECT name FROM pg_settings WHERE source = 'client'")
    assert {name for (name,) in sent} <= {"application_name", "client_encoding"}
    assert await db.fetchval("SHOW enable_seqscan") == "off"
    await db.close()


async def test_twin_requests_that_cross_in_two_groups_do_not_deadlock(postgres_url):
    def create(match_id, request):
        return replace(creation(match_id), receipt=Receipt(request, b"", match_id))

    def append_together(store, changes):
        return asyncio.gather(*map(store.append, changes), return_exceptions=True)

    a, b = await open_store(postgres_url), await open_store(postgres_url)
    await a.add_all([creation("m1"), creation("m2")])
    async with Connector(postgres_url).transaction() as gate:
        await gate.execute("SELECT FROM live FOR UPDATE")  # Stops each group half way.
        groups = asyncio.gather(
            append_together(a, [create("a1", b"x"), step("m1", 0), create("z1", b"y")]),
            append_together(b, [create("a2", b"y"), step("m2", 0), create("z2", b"x")]),
        )
        while await gate.fetchval("SELECT count(*) FROM pg_locks WHERE NOT granted") < 2:
            pass
    errors = [type(error) for group in await groups for error in group if error]
    await asyncio.gather(a.close(), b.close())
    assert errors == [Conflict, Conflict]


async def test_a_damaged_record_spoils_no_load_but_its_own(postgres_url):
    store = await open_store(postgres_url)
    await store.add_all([creation("a"), creation("b")])
    psql(postgres_url, "UPDATE cardhall.matches SET record = '{' WHERE match_id = 'a'")
    a, b = await asyncio.gather(store.load("a"), store.load("b"), return_exceptions=True)
    await store.close()
    assert isinstance(a, ValueError)
    assert b.journal == b"<b>"


async def test_idle_connections_are_dropped_when_one_does_not_answer(postgres_url, monkeypatch):
    """After a failover they are all dead, and each would keep a caller waiting in its turn."""

    async def processes():
        reads = (store._db.read("SELECT pg_backend_pid()") for _ in range(3))
        return {rows[0][0] for rows in await asyncio.gather(*reads)}

    store = await open_store(postgres_url)
    before = await processes()
    async with Connector(postgres_url).transaction() as gate:
        await gate.execute("LOCK live")
        with monkeypatch.context() as patch:
            patch.setattr(database, "TIMEOUT_SECONDS", 0.01)
            with pytest.raises(StoreError):
                await store.due(0)
    after = await processes()
    await store.close()
    assert len(before) == 3
    assert len(before & after) <= 1  # The one that was waiting for the lock has answered since.


async def test_slow_listings_leave_connections_for_moves(postgres_url):
    store = await open_store(postgres_url)
    await store.append(creation("a"))
    async with Connector(postgres_url).transaction() as gate:
        await gate.execute("LOCK tags")
        query = Query(limit=1, tags=[Tag(b"any", None)])
        listings = asyncio.gather(*(store.find(query) for _ in range(20)))
        await store.append(step("a", 0))
    assert await listings == [[]] * 20
    await store.close()


async def test_polling_a_tournaments_matches_takes_one_statement(postgres_url):
    store, statements = await open_store(postgres_url), []
    await store.add_all([creation("a"), creation("c")])
    read = store._db.read
    store._db.read = lambda *what: statements.append(what) or read(*what)
    found = await asyncio.gather(*map(store.describe, "cbaa"))
    await store.close()
    assert [it and it.summary.match_id for it in found] == ["c", None, "a", "a"]
    assert len(statements) == 1


async def test_health_follows_the_database_and_hints_come_back(postgres, postgres_url):
    store, other = await open_store(postgres_url), await open_store(postgres_url)
    heard = asyncio.Event()
    other.peers.listen(lambda hint: heard.set())
    await asyncio.to_thread(postgres.stop)
    try:
        with pytest.raises(StoreError):
            await store.due(0)
        assert not store.healthy
    finally:
        await asyncio.to_thread(postgres.start)
    while not heard.is_set():
        await store.delete("any")
    assert store.healthy
    await asyncio.gather(store.close(), other.close())


async def test_time_is_the_databases_and_not_the_machines(postgres_url, monkeypatch):
    def database_time():
        return int(psql(postgres_url, "SELECT (extract(epoch FROM now()) * 1000)::bigint"))

    monkeypatch.setattr("time.time_ns", lambda: 0)
    before, store = database_time(), await open_store(postgres_url)
    assert before <= store.peers.clock.now() <= database_time()
    await store.close()


def test_a_database_whose_clock_is_set_back_does_not_set_the_servers_back():
    clock, here = peers.DatabaseClock(), peers.monotonic_millis()
    clock.correct(here, 9_000_000, here)
    before = clock.now()
    clock.correct(here, 5_400_000, here)
    assert clock.reference() < 9_000_000 <= before <= clock.now()


async def test_a_server_that_starts_after_a_step_back_learns_the_others_time(postgres_url):
    running = await open_store(postgres_url)
    before_the_step = running.peers.clock.now() + 3_600_000
    running.peers.clock.continue_from(before_the_step)
    newcomer = await open_store(postgres_url)
    while newcomer.peers.clock.now() < before_the_step:
        await newcomer.due(0)
    assert newcomer.peers.clock.reference() < before_the_step
    await asyncio.gather(running.close(), newcomer.close())


def test_a_slow_reading_moves_the_clock_no_more_than_it_proves(monkeypatch):
    monkeypatch.setattr(peers, "monotonic_millis", lambda: 0)
    clock, offsets = peers.DatabaseClock(), []
    for asked, told, answered in [(10, 1011, 12), (20, 1020, 9020), (30, 1530, 31), (40, 940, 41)]:
        clock.correct(asked, told, answered)
        offsets.append(clock.reference())
    assert offsets == [999, 999, 1499, 900]
