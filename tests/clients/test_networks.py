"""What every client's example bot must do with TLS, proxies and a token that is refused."""

import os
import select
import socket
import socketserver
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest
import trustme
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.events import RequestReceived

from cardhall import v1
from cardhall.client import Player
from tests.clients.examples import LANGUAGES, example_bot
from tests.support.servers import ServerProcess
from tests.support.toolchains import run

pytestmark = pytest.mark.parametrize("language", LANGUAGES)


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    """A folder with the authority's certificate, and a server's that it signed."""
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "authority.pem")
    issued = authority.issue_cert("127.0.0.1", "localhost")
    issued.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    return folder


@pytest.fixture(scope="module")
def server(authority):
    pem = authority / "server.pem"
    with ServerProcess(authority / "tls.db", "--tls-cert", pem, "--tls-key", pem) as server:
        yield server


def assert_plays(language, server, authority, **variables):
    with server.connect(tls=(authority / "authority.pem").read_bytes()) as client:
        match = client.create_match("joker-poker", [Player(), "greedy"], options={"max_rolls": 4})
        variables = {"CARDHALL_SERVER": server.address, **variables}
        run(*example_bot(language), env={**variables, "CARDHALL_TOKEN": match.seats[0].token})
        assert client.get_match(match).status == v1.MATCH_STATUS_FINISHED


def complaint_of(language, **variables):
    command, env = example_bot(language), os.environ | variables
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=100)
    assert done.returncode == 1
    return done.stderr


def test_a_bot_trusts_the_authorities_in_ssl_cert_file(language, server, authority, monkeypatch):
    monkeypatch.delenv("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", raising=False)
    trusted = str(authority / "authority.pem")
    assert_plays(language, server, authority, CARDHALL_TLS="1", SSL_CERT_FILE=trusted)


def test_a_bot_reaches_loopback_without_the_proxy(language, server, authority):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        url = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        variables = {"http_proxy": url, "https_proxy": url, "grpc_proxy": url, "no_proxy": ""}
        variables |= {name.upper(): value for name, value in variables.items()}
        trusted = str(authority / "authority.pem")
        assert_plays(language, server, authority, CARDHALL_TLS_CA=trusted, **variables)
        assert select.select([proxy], [], [], 0)[0] == []


def test_a_bot_with_a_forged_token_says_so(language, server, authority):
    variables = {"CARDHALL_SERVER": server.address, "CARDHALL_TOKEN": "entrant.x"}
    trusted = str(authority / "authority.pem")
    assert "did not issue" in complaint_of(language, CARDHALL_TLS_CA=trusted, **variables)


@contextmanager
def proxy_that_answers(status):
    """Its address, and a list of the requests that it has refused with a page, as nginx does."""
    requests = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            connection = H2Connection(H2Configuration(client_side=False))
            connection.initiate_connection()
            with suppress(OSError):
                while data := self.request.recv(2**16):
                    for event in connection.receive_data(data):
                        if isinstance(event, RequestReceived):
                            requests.append(dict(event.headers)[b":path"])
                            headers = [(":status", status), ("content-type", "text/html")]
                            connection.send_headers(event.stream_id, headers, end_stream=True)
                    self.request.sendall(connection.data_to_send())

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        try:
            yield f"127.0.0.1:{proxy.server_address[1]}", requests
        finally:
            proxy.shutdown()


@pytest.mark.parametrize(
    ("status", "words"),
    [("413", "as too large (HTTP 413)"), ("400", "a proxy refused the request (HTTP 400)")],
)
def test_a_proxys_refusal_is_named_and_not_retried(language, status, words):
    with proxy_that_answers(status) as (address, requests):
        assert words in complaint_of(language, CARDHALL_SERVER=address, CARDHALL_TOKEN="seat.x")
    assert len(requests) == 1
