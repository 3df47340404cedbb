"""URLs, poolers, and a database that stops answering."""

import asyncio
import socket

import grpc
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc

from cardhall.service import StartupError
from cardhall.service.store import StoreError, open_store
from cardhall.service.store.postgres import connecting, database, peers
from cardhall.service.store.postgres.connecting import Connector
from cardhall.service.store.postgres.url import Host, read_url
from tests.store.test_contract import creation
from tests.support.postgres import Postgres, pgbouncer, psql
from tests.support.servers import ServerProcess, free_port


@pytest.mark.parametrize(
    "query",
    [
        "channel_binding=prefer&gssencmode=disable",
        "keepalives=1&keepalives_idle=30&keepalives_interval=10&keepalives_count=3",
        "keepalives=0&connect_timeout=10&tcp_user_timeout=9000",
        "client_encoding=LATIN1&sslcompression=0&sslsni=1&fallback_application_name=x",
        "hostaddr=127.0.0.1&target_session_attrs=read-write",
    ],
)
async def test_a_url_that_psql_accepts_works(postgres_url, query):
    url = f"{postgres_url}?{query}"
    assert psql(url, "SELECT 1") == "1"
    async with Connector(url).transaction() as db:
        assert await db.fetchval("SELECT '♥'") == "♥"


async def test_a_urls_name_and_keepalives_reach_the_connection(postgres_url):
    url = f"{postgres_url}?application_name=a+b%20c&keepalives_interval=7"
    async with Connector(url).transaction() as db:
        assert await db.fetchval("SHOW application_name") == psql(url, "SHOW application_name")
        link = db._transport.get_extra_info("socket")
        assert link.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL) == 7


@pytest.mark.parametrize(
    ("url", "hosts"),
    [
        ("postgresql://", [(None, 5432)]),
        ("postgres://u:p?#@a,[::1]:7/db", [("a", 5432), ("::1", 7)]),
        ("postgresql://%2Frun%2Fpg/db", [("/run/pg", 5432)]),
        ("postgresql:///db?host=a,b&port=7", [("a", 7), ("b", 7)]),
        ("postgresql://a,b/db?hostaddr=,::1", [("a", 5432), ("b", 5432, "::1")]),
    ],
)
def test_hosts_are_read_as_psql_reads_them(url, hosts):
    assert read_url(url).hosts == [Host(*each) for each in hosts]


@pytest.mark.parametrize(
    ("query", "why"),
    [
        ("sslmode=requires", "sslmode must be one of disable, "),
        ("ssl=verify-full", "ssl can only be true"),
        ("sslmode=disable&ssl=true", "rejected SSL upgrade"),
        ("oauth_client_id=x", "cannot honour oauth_client_id"),
        ("replication=database", "cannot honour replication"),
        ("service=absent", "the service absent is not in"),
        ("hostaddr=localhost", "hostaddr must be a numeric address"),
        ("hostaddr=127.0.0.1,127.0.0.1", "one address for each host"),
        ("sslrootcert=system&sslmode=require", "needs sslmode=verify-full"),
        ("keepalives_idle=soon", "keepalives_idle must be a whole number"),
        ("target_session_attrs=writable", "target_session_attrs"),
        ("port=99999", "port"),
        ("colour=blue", 'parameter "colour"'),
    ],
)
async def test_a_wrong_parameter_is_named(postgres_url, query, why):
    with pytest.raises(StartupError) as caught:
        await open_store(f"{postgres_url}?{query}")
    assert why in str(caught.value).partition(f"{query}: ")[2]


@pytest.mark.parametrize(
    ("name", "variable", "value"),
    [
        ("channel_binding", "PGCHANNELBINDING", "require"),
        ("gssencmode", "PGGSSENCMODE", "require"),
        ("gssdelegation", "PGGSSDELEGATION", "1"),
        ("require_auth", "PGREQUIREAUTH", "scram-sha-256"),
        ("requirepeer", "PGREQUIREPEER", "postgres"),
        ("sslcertmode", "PGSSLCERTMODE", "require"),
        ("sslcertmode", "PGSSLCERTMODE", "disable"),
        ("sslcrldir", "PGSSLCRLDIR", "/revoked"),
        ("sslsni", "PGSSLSNI", "0"),
        ("min_protocol_version", "PGMINPROTOCOLVERSION", "3.2"),
    ],
)
async def test_a_demand_that_cannot_be_met_is_refused_wherever_it_is_made(
    postgres_url, tmp_path, monkeypatch, name, variable, value
):
    (tmp_path / "services").write_text(f"[strict]\n{name}={value}\n")
    monkeypatch.setenv("PGSERVICEFILE", str(tmp_path / "services"))
    for query in (f"{name}={value}", "service=strict"):
        with pytest.raises(StartupError, match=f"cannot honour {name}={value}"):
            await open_store(f"{postgres_url}?{query}")
    monkeypatch.setenv(variable, value)
    with pytest.raises(StartupError, match=f"cannot honour {variable}={value}"):
        await open_store(postgres_url)


async def test_the_url_outranks_a_service_which_outranks_variables(postgres, tmp_path, monkeypatch):
    (tmp_path / "pg_service.conf").write_text(
        f"# Ours\n[hall]\nport={postgres.port}\npassword={postgres.password}\ndbname=missing\n"
    )
    variables = {"PGSYSCONFDIR": str(tmp_path), "PGSERVICE": "hall", "PGPORT": str(free_port())}
    variables |= {"PGHOSTADDR": "127.0.0.1", "PGUSER": "cardhall", "PGAPPNAME": "named"}
    variables |= {"PGOPTIONS": "-c work_mem=77kB", "PGCHANNELBINDING": "require"}
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    url = "postgresql:///postgres?channel_binding=disable"
    shown = "SELECT current_setting('application_name') || ' ' || current_setting('work_mem')"
    async with Connector(url).transaction() as db:
        assert await db.fetchval(shown) == psql(url, shown) == "named 77kB"


@pytest.mark.parametrize("variable", ["PGREQUIRESSL=1", "PGSSLMODE=require"])
async def test_a_variable_can_demand_tls(postgres_url, monkeypatch, variable):
    monkeypatch.setenv(*variable.split("="))
    with pytest.raises(StartupError, match="rejected SSL upgrade"):
        await open_store(postgres_url)


@pytest.fixture(scope="module")
def secured():
    """Its certificate is for db.invalid, from the authority in `roots`. It stops at TLS 1.2."""
    authority, secured = trustme.CA(), Postgres(ssl="on", ssl_max_protocol_version="TLSv1.2")
    pem, secured.roots = secured.folder / "server.pem", secured.folder / "roots.pem"
    authority.issue_cert("db.invalid").private_key_and_cert_chain_pem.write_to_path(pem)
    authority.cert_pem.write_to_path(secured.roots)
    pem.chmod(0o600)
    secured.settings |= {"fsync": "off", "ssl_cert_file": pem, "ssl_key_file": pem}
    with secured:
        yield secured


async def test_with_hostaddr_the_hosts_name_finds_the_password_and_is_verified(secured, tmp_path):
    passwords = tmp_path / "passwords"
    passwords.write_text(f"db.invalid:*:*:*:{secured.password}\n")
    passwords.chmod(0o600)
    url = f"postgresql://cardhall@db.invalid:{secured.port}/postgres?hostaddr=127.0.0.1"
    url += f"&sslmode=verify-full&sslrootcert={secured.roots}&passfile={passwords}"
    assert psql(url, "SELECT 1") == "1"
    store = await open_store(url)
    await store.append(creation("a"))
    await store.close()
    with pytest.raises(StartupError, match="Hostname mismatch"):
        await open_store(url.replace("db.invalid", "other.invalid"))


async def test_sslrootcert_system_trusts_the_systems_authorities_alone(secured, monkeypatch):
    url = f"{secured.url('postgres')}?sslrootcert=system&host=db.invalid&hostaddr=127.0.0.1"
    with pytest.raises(StartupError, match="certificate verify failed"):
        await open_store(url)
    monkeypatch.setenv("SSL_CERT_FILE", str(secured.roots))
    await (await open_store(url)).close()
    monkeypatch.setenv("PGSSLMINPROTOCOLVERSION", "TLSv1.3")
    with pytest.raises(StartupError, match="protocol version"):
        await open_store(url)
    monkeypatch.setenv("PGSSLMODE", "disable")
    with pytest.raises(StartupError, match="needs sslmode=verify-full"):
        await open_store(url)


async def test_a_host_that_never_answers_is_passed_over(postgres_url):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = postgres_url.replace("@", f"@127.0.0.1:{silent.getsockname()[1]},")
        async with Connector(f"{url}?connect_timeout=1").transaction() as db:
            assert await db.fetchval("SELECT 1") == 1


async def test_session_pooling_works(postgres, postgres_url):
    with pgbouncer(postgres, "session") as url:
        store = await open_store(url)
        await store.append(creation("a"))
        assert await store.due(100) == ["a"]
        await store.close()


@pytest.mark.parametrize("mode", ["transaction", "statement"])
async def test_other_pooling_is_refused_at_the_start(postgres, postgres_url, mode, monkeypatch):
    monkeypatch.setattr(connecting, "_NOTIFICATION_SECONDS", 0.1)
    with pgbouncer(postgres, mode) as url:
        for _ in range(3):  # Later tries meet what earlier ones left on the pooled connections.
            with pytest.raises(StartupError, match="set pool_mode = session"):
                await open_store(url)


def require_standby(url, name):
    psql(url, f"ALTER SYSTEM SET synchronous_standby_names = '{name}'; SELECT pg_reload_conf()")
    while psql(url, "SHOW synchronous_standby_names") != name:
        pass
    psql(url, "CHECKPOINT")  # It is the checkpointer that tells the other processes.


async def test_waiting_for_an_absent_standby_takes_no_more_connections(
    postgres, postgres_url, monkeypatch
):
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
    store = await open_store(postgres_url)
    require_standby(postgres_url, "absent")
    try:
        with monkeypatch.context() as patch:
            patch.setattr(database, "TIMEOUT_SECONDS", 0.05)
            for number in range(3 * database.POOL_SIZE):
                with pytest.raises(StoreError):
                    await store.add_all([creation(str(number))])
        while (count := int(await asyncio.to_thread(psql, postgres_url, waiting))) < 6:
            pass
        assert count == database.POOL_SIZE
        # What the standby lacks must stay unseen, or a retry would be told that it had landed.
        assert psql(postgres_url, "SELECT count(*) FROM cardhall.matches") == "0"
    finally:
        require_standby(postgres_url, "")
    await store.append(creation("later"))
    assert store.healthy
    await store.close()


async def test_a_frozen_database_does_not_keep_the_pool(postgres, postgres_url, monkeypatch):
    store = await open_store(postgres_url)
    await store.append(creation("a"))
    with monkeypatch.context() as patch, postgres.frozen():
        patch.setattr(peers, "_SILENCE_SECONDS", 0.1)
        patch.setattr(database, "TIMEOUT_SECONDS", 1000)
        with pytest.raises(StoreError):
            await store.due(100)
        assert not store.healthy
    await store.peers.leave()  # Or its last, short wait could still drop the next statement.
    assert await store.due(100) == ["a"]
    await store.close()


async def test_health_fails_while_the_store_is_frozen(site):
    thaw, beat = asyncio.Event(), site.store.beat

    async def frozen_beat(*arguments):
        await thaw.wait()
        await beat(*arguments)

    async with grpc.aio.insecure_channel(site.address) as channel:
        statuses = health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest())
        assert (await statuses.read()).status == health_pb2.HealthCheckResponse.SERVING
        site.store.beat = frozen_beat
        await site.clock.advance(4, lambda: asyncio.sleep(0))
        assert (await statuses.read()).status == health_pb2.HealthCheckResponse.NOT_SERVING
        assert not site.server.context.runtime.healthy
        thaw.set()
        await site.advance(2)
        assert (await statuses.read()).status == health_pb2.HealthCheckResponse.SERVING


def test_sigterm_does_not_wait_for_a_frozen_database(postgres, postgres_url, tmp_path):
    server = ServerProcess(postgres_url, log_path=tmp_path / "log")
    imports = "from cardhall.cli import main; from cardhall.cli.commands import serve"
    server.program = "-c", f"{imports}; serve._STOP_SECONDS /= 50; main()"
    with server, postgres.frozen():
        assert server.stop() == 0
    assert "stopped without finishing its work" in server.log_path.read_text()
