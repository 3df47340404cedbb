"""A real nginx before a server: with deploy/nginx.conf, and with nothing but proxy_pass."""

import json
import re
import shutil
import ssl
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPSConnection
from types import SimpleNamespace

import pytest
import trustme

from cardhall import v1
from cardhall.client import AsyncClient, Client, Player, Retry
from tests.support.play import new_match, random_bot
from tests.support.play_streams import play_to_the_end, socket_stream
from tests.support.servers import ServerProcess, cardhall, free_port
from tests.support.toolchains import ROOT, need, run

MAIN = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    %s
}
"""
BARE = "server { listen 127.0.0.1:%d; location / { proxy_pass http://%s; %s } }"


@contextmanager
def nginx(folder, config):
    program = shutil.which("/usr/sbin/nginx") or need("nginx", "install nginx")
    (folder / "nginx.conf").write_text(MAIN % config)
    command = [program, "-e", "stderr", "-p", folder, "-c", "nginx.conf"]
    run(*command, "-t")
    with subprocess.Popen(command) as process:
        try:
            yield
        finally:
            process.kill()


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("nginx"), trustme.CA()
    pem = folder / "tls.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    https, grpc, bare, bare_with_host = (free_port() for _ in range(4))
    config = (ROOT / "deploy/nginx.conf").read_text()
    flags = re.search(r"#   cardhall serve (.*)", config)[1].split()
    with ServerProcess(folder / "served.db", *flags, "--limit", "live_matches=20") as server:
        for shipped, here in {
            "127.0.0.1:8080": server.http_address,
            "127.0.0.1:50051": server.address,
            "listen 443": f"listen 127.0.0.1:{https}",
            "listen 50443": f"listen 127.0.0.1:{grpc}",
            "/etc/cardhall/chain.pem": str(pem),
            "/etc/cardhall/key.pem": str(pem),
        }.items():
            config = config.replace(shipped, here)
        config += BARE % (bare, server.http_address, "")
        config += BARE % (bare_with_host, server.http_address, "proxy_set_header Host $host;")
        trusting = ssl.create_default_context()
        authority.configure_trust(trusting)
        patient = {"tls": authority.cert_pem.bytes(), "retry": Retry(first_contact=120)}
        with nginx(folder, config), Client(f"127.0.0.1:{grpc}", **patient) as client:
            client.list_games()
            yield SimpleNamespace(
                server=server,
                https=f"127.0.0.1:{https}",
                grpc=f"127.0.0.1:{grpc}",
                bare=f"127.0.0.1:{bare}",
                bare_with_host=f"127.0.0.1:{bare_with_host}",
                trusting=trusting,
                authority=authority.cert_pem.bytes(),
            )


def post(connection, name, body, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    headers = {"content-type": "application/json", **headers}
    connection.request("POST", f"/cardhall.v1.{name}", body, headers)
    return connection.getresponse()


async def test_a_match_is_played_over_a_websocket_and_one_over_grpc(stack):
    async with AsyncClient(stack.grpc, tls=stack.authority) as client:
        short = {"options": {"max_rolls": 3}}
        first, second = [await new_match(client, "joker-poker", **short) for _ in range(2)]
        outcomes = await client.play_many(random_bot(), first.seats)
    origin = f"https://{stack.https}"
    async with socket_stream(stack.https, ssl=stack.trusting, origin=origin) as stream:
        outcome = await play_to_the_end(stream, second.seats)
    assert outcomes[first.match_id].status == outcome.status == v1.MATCH_STATUS_FINISHED


def test_limits_count_the_clients_own_address_and_not_one_that_it_claims(stack):
    def create(source, claimed):
        connection = HTTPSConnection(
            stack.https, context=stack.trusting, source_address=(source, 0)
        )
        body = '{"gameId": "junipoak"}'
        with post(connection, "MatchService/CreateMatch", body, x_forwarded_for=claimed) as answer:
            connection.close()
            return answer.status

    assert [create("127.0.0.2", f"192.0.2.{n}") for n in range(21)] == [200] * 20 + [429]
    assert create("127.0.0.3", "192.0.2.1") == 200


@pytest.mark.parametrize("proxy", ["https", "bare"])
def test_whoever_comes_through_it_with_no_credentials_is_no_admin(stack, proxy):
    seats = [Player(name="Ann", player_id=f"{proxy}-id"), Player()]
    with stack.server.connect() as client:
        match = client.create_match("joker-poker", seats, labels={"mail": "secret"})
    address, named = getattr(stack, proxy), {"matchId": match.match_id}
    secure = proxy == "https"
    connection = (
        HTTPSConnection(address, context=stack.trusting) if secure else HTTPConnection(address)
    )

    def call(name, body):
        with post(connection, name, json.dumps(body)) as answer:
            return answer.status, answer.read().decode()

    for name, body in [
        ("AdminService/ErasePlayer", {"playerId": f"{proxy}-id"}),
        ("AdminService/DeleteMatch", named),
        ("MatchService/ListMatches", {"filter": {"labels": {"mail": "secret"}}}),
        ("MatchService/ListMatches", {"filter": {"playerId": f"{proxy}-id"}}),
    ]:
        assert call(name, body)[0] == 401
    status, listing = call("MatchService/ListMatches", {})
    connection.close()
    assert (status, match.match_id in listing, "secret" in listing) == (200, True, False)

    erased = cardhall(
        "erase", f"{proxy}-id", "--server", stack.server.address, "--db", stack.server.db
    )
    assert erased.stdout == "Erased the player from 1 match.\n", erased.stderr


def test_the_page_is_served_and_the_metrics_are_not(stack):
    connection, statuses = HTTPSConnection(stack.https, context=stack.trusting), []
    for path in ("/", "/metrics", "/%6detrics?x", "/metrics%0A"):
        connection.request("GET", path)
        with connection.getresponse() as answer:
            answer.read()
            statuses.append(answer.status)
    connection.close()
    assert statuses == [200, 403, 403, 404]


def test_with_the_defaults_a_stream_arrives_as_it_happens(stack):
    with Client(stack.server.address) as client:
        match = client.create_match("joker-poker", [Player(), Player()])
    body, connection = json.dumps({"matchId": match.match_id}).encode(), HTTPConnection(stack.bare)
    enveloped, kind = len(body).to_bytes(5) + body, "application/connect+json"
    with post(connection, "MatchService/WatchMatch", enveloped, content_type=kind) as answer:
        first = json.loads(answer.read(int.from_bytes(answer.read(5))))
    connection.close()
    assert first["update"]["matchId"] == match.match_id


@pytest.mark.parametrize(
    ("proxy", "host", "fetch_site", "status"),
    [
        ("bare", None, "same-origin", 200),
        ("bare", "other.example", "cross-site", 403),
        ("bare_with_host", None, None, 200),
        ("bare_with_host", "other.example", None, 403),
        ("bare_with_host", "127.0.0.1:5173", "same-site", 403),
    ],
)
def test_with_the_defaults_only_the_servers_own_page_may_call(
    stack, proxy, host, fetch_site, status
):
    address = getattr(stack, proxy)
    headers = {"origin": f"http://{host or address}"}
    headers |= {"sec-fetch-site": fetch_site} if fetch_site else {}
    connection = HTTPConnection(address)
    with post(connection, "GameService/ListGames", "{}", **headers) as answer:
        assert answer.status == status
    connection.close()
