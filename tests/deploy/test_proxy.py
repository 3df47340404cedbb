"""deploy/haproxy.cfg, as it stands, before two real servers on PostgreSQL."""

import asyncio
import json
import shutil
import signal
import ssl
import subprocess
from contextlib import AsyncExitStack, aclosing
from http.client import HTTPSConnection
from urllib.request import urlopen

import pytest
import trustme

from cardhall import v1
from cardhall.client import AsyncClient, Client, Player, Retry
from cardhall.match.log import verify
from tests.support.play import make_moves, new_match, refused
from tests.support.play_streams import play_to_the_end, socket_stream
from tests.support.servers import ServerProcess, cardhall, free_port
from tests.support.toolchains import ROOT, need, run

# A client that had to wait for a call's own deadline would time the test out.
PATIENT = Retry(first_contact=120, timeout=3600)


class Stack:
    def __init__(self, servers, key, folder):
        authority = trustme.CA()
        certificate = authority.issue_cert("127.0.0.1")
        certificate.private_key_and_cert_chain_pem.write_to_path(folder / "tls.pem")
        self.servers, self.key, self.trusted = servers, key, folder / "authority.pem"
        authority.cert_pem.write_to_path(self.trusted)
        self.grpc, self.https = (f"127.0.0.1:{free_port()}" for _ in range(2))
        self.settings = {"PROXY_GRPC": self.grpc, "PROXY_HTTPS": self.https}
        self.settings["PROXY_PEM"] = str(folder / "tls.pem")
        for name, server in zip("AB", servers, strict=True):
            self.settings[f"SERVER_{name}_GRPC"] = server.address
            self.settings[f"SERVER_{name}_HTTP"] = server.http_address

    def connect(self, kind=Client):
        return kind(self.grpc, api_key=self.key, tls=self.trusted.read_bytes(), retry=PATIENT)


@pytest.fixture(scope="module")
def stack(postgres, tmp_path_factory):
    haproxy = shutil.which("/usr/sbin/haproxy") or need("haproxy", "install HAProxy")
    folder, url = tmp_path_factory.mktemp("proxy"), postgres.new_database()
    key = cardhall("keys", "create", "test", "--db", url).stdout.strip()
    with (
        ServerProcess(url, log_path=folder / "a.log") as a,
        ServerProcess(url, log_path=folder / "b.log") as b,
    ):
        stack = Stack([a, b], key, folder)
        command = [haproxy, "-db", "-dW", "-f", ROOT / "deploy/haproxy.cfg"]  # A warning is fatal.
        run(*command, "-c", env=stack.settings)
        with subprocess.Popen(command, env=stack.settings) as proxy:
            try:
                with stack.connect() as client:
                    client.list_games()
                yield stack
            finally:
                proxy.terminate()


def metric(server, name):
    with urlopen(f"http://{server.http_address}/metrics") as answer:
        lines = answer.read().decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


async def test_grpc_calls_are_spread_and_streams_and_refusals_pass(stack):
    async with stack.connect(AsyncClient) as client, AsyncExitStack() as watches:
        match = await new_match(client)
        # More than HAProxy would allow on a connection by default.
        streams = [
            await watches.enter_async_context(aclosing(client.watch(match))) for _ in range(110)
        ]
        await asyncio.gather(*map(anext, streams))
        await make_moves(client, match, 1)
        for stream in streams:
            while (await anext(stream)).move_number < 1:
                pass
        assert all(metric(it, 'cardhall_calls_total{code="OK"') for it in stack.servers)
        with refused("NOT_FOUND", "UNKNOWN_MATCH"):
            await client.get_match("absent")


@pytest.mark.parametrize("version", ["--http1.1", "--http2"])
def test_an_http_stream_arrives_as_it_happens(stack, version):
    with stack.connect() as client:
        match = client.create_match("joker-poker", [Player(), "greedy"], seed="proxy")
        body = json.dumps({"matchId": match.match_id}).encode()
        command = [need("curl"), version, "--silent", "--no-buffer", "--cacert", stack.trusted]
        command += ["--header", "content-type: application/connect+json", "--data-binary", "@-"]
        command += ["--header", f"authorization: Bearer {stack.key}"]
        command += ["--header", f"origin: https://{stack.https}"]  # As the server's own page sends.
        command += [f"https://{stack.https}/cardhall.v1.MatchService/WatchMatch"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as curl:
            curl.stdin.write(len(body).to_bytes(5) + body)
            curl.stdin.close()

            def message():
                return json.loads(curl.stdout.read(int.from_bytes(curl.stdout.read(5)[1:])))

            assert "outcome" not in message()["update"]
            client.play(lambda turn: 0, match.seats[0])
            while "outcome" not in message()["update"]:
                pass
            assert message() == {}


async def test_a_match_is_played_over_a_websocket(stack):
    async with stack.connect(AsyncClient) as client:
        match = await new_match(client, "joker-poker", options={"max_rolls": 3})
    trust, origin = ssl.create_default_context(cafile=stack.trusted), f"https://{stack.https}"
    async with socket_stream(stack.https, ssl=trust, origin=origin) as stream:
        assert (await play_to_the_end(stream, match.seats)).status == v1.MATCH_STATUS_FINISHED


def test_the_page_is_served_and_the_metrics_are_not(stack):
    def status(path):
        trust = ssl.create_default_context(cafile=stack.trusted)
        connection = HTTPSConnection(stack.https, context=trust)
        connection.request("GET", path)
        with connection.getresponse() as answer:
            connection.close()
            return answer.status

    paths = ["/", "/metrics", "/%6detrics?x", "/metrics%0A"]
    assert list(map(status, paths)) == [200, 403, 403, 404]


async def test_matches_go_on_when_their_server_freezes(stack):
    frozen = stack.servers[0]
    async with stack.connect(AsyncClient) as client:
        seats = [(await new_match(client, seats=["random", Player()])).seats[0] for _ in range(4)]
        everybody = asyncio.Barrier(len(seats))

        async def play(seat):
            """On a stream of its own, and the proxy deals streams to the servers in turn."""
            turns = []

            async def bot(turn):
                turns.append(turn)
                if len(turns) == 1 and await everybody.wait() == 0:
                    frozen.process.send_signal(signal.SIGSTOP)
                return 0

            return await client.play(bot, seat)

        try:
            outcomes = await asyncio.gather(*map(play, seats))
            assert {outcome.status for outcome in outcomes} == {v1.MATCH_STATUS_FINISHED}
            for seat in seats:
                verify(await client.get_log(seat))
        finally:
            frozen.process.send_signal(signal.SIGCONT)
