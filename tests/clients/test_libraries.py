"""Each client's own tests, against a real server, and what all three must do alike."""

import os
import re
import subprocess

import pytest
import trustme

from cardhall import v1
from cardhall.client import Player
from tests.clients.examples import LANGUAGES, example_bot
from tests.support.servers import ServerProcess
from tests.support.toolchains import ROOT, go_client, run, typescript_client


def test_typescript(server_process):
    folder = typescript_client()
    env = {
        "CARDHALL_SERVER": server_process.address,
        "CARDHALL_URL": f"http://{server_process.http_address}",
    }
    tsx = folder / "node_modules/.bin/tsx"
    files = sorted(folder.glob("test/*.test.ts"))
    report = run(tsx, "--test", "--test-reporter=tap", *files, cwd=folder, env=env)
    assert re.search(r"^# pass [1-9]", report, re.M)


def test_go(server_process):
    env = {"CARDHALL_SERVER": server_process.address}
    report = run("go", "test", "-v", "-count=1", "-vet=off", ".", cwd=go_client(), env=env)
    assert "--- PASS" in report
    assert "--- SKIP" not in report


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_bot_plays_over_tls(language, tmp_path):
    authority, pem, trusted = trustme.CA(), tmp_path / "server.pem", tmp_path / "authority.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    authority.cert_pem.write_to_path(trusted)
    with (
        ServerProcess(tmp_path / "tls.db", "--tls-cert", pem, "--tls-key", pem) as server,
        server.connect(tls=trusted.read_bytes()) as client,
    ):
        seat = client.create_match("joker-poker", [Player(), "greedy"], seed="tls").seats[0]
        env = {"SERVER": server.address, "TOKEN": seat.token, "TLS_CA": str(trusted)}
        run(*example_bot(language), env={f"CARDHALL_{name}": env[name] for name in env})
        assert client.get_match(seat).status == v1.MATCH_STATUS_FINISHED


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_bot_with_a_forged_token_says_so(language, server_process):
    env = {**os.environ, "CARDHALL_SERVER": server_process.address, "CARDHALL_TOKEN": "entrant.x"}
    done = subprocess.run(example_bot(language), env=env, capture_output=True, text=True)
    assert done.returncode == 1
    assert "did not issue" in done.stderr


@pytest.mark.parametrize(
    "example",
    ["python/examples/bot.py", "typescript/examples/bot.mts", "go/examples/bot/main.go"],
)
def test_the_readme_shows_the_example_that_runs(example):
    readme = ROOT / "clients" / example.split("/")[0] / "README.md"
    assert (ROOT / "clients" / example).read_text() in readme.read_text()
