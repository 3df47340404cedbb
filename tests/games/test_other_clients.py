"""Programs that have none of a plug-in game's code."""

import json
import sys

import pytest

from cardhall.client import Player
from tests.compatibility.conftest import release  # noqa: F401
from tests.games.sources import ROOT
from tests.support.servers import ServerProcess, cardhall
from tests.support.toolchains import need, run


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    files = sorted((ROOT / "examples/games/example_games").glob("[a-z]*.py"))
    flags = [f"--load-game={file}" for file in files]
    with ServerProcess(tmp_path_factory.mktemp("games") / "games.db", *flags) as server:
        yield server


def test_the_released_client_plays_by_index_and_label(release, server):  # noqa: F811
    client = release / "clients/python"
    program = ROOT / "tests/compatibility/released_client_plug_in_program.py"
    printed = run(sys.executable, program, server.address, client, env={"PYTHONPATH": str(client)})
    assert printed == "done\n"


def test_grpcurl_sends_and_reads_a_games_messages(server):
    def call(method, request):
        command = [need("grpcurl"), "-plaintext", "-d", json.dumps(request), server.address]
        return json.loads(run(*command, f"cardhall.v1.MatchService/{method}"))["match"]

    options = {"@type": "type.googleapis.com/cardhall.games.hearts.v2.Options", "target": 7}
    made = call("CreateMatch", {"gameId": "hearts", "options": {"plugIn": options}})
    stored = call("GetMatch", {"matchId": made["match_id"]})["options"]["plug_in"]
    assert stored == {**options, "passing": "rotating", "queen_breaks_hearts": True}


def test_the_terminal_plays_and_exports_a_game_that_it_has_not_installed(server, tmp_path):
    with server.connect() as client:
        match = client.create_match("kuhn-poker", [Player(), "random"], seed="1")
    at = "--server", server.address
    played = cardhall("join", match.seats[0].token, *at, input="bet\n")
    assert played.returncode == 0, played.stderr
    assert "K♠" in played.stdout
    assert "random (1) shows J♠." in played.stdout
    assert match.match_id in cardhall("matches", "--json", *at).stdout
    export = "export", match.match_id, *at, "--db", server.db, "-o", tmp_path / "a.jsonl"
    assert cardhall(*export).returncode == 0
    assert "there is no game 'kuhn-poker'" in str(cardhall("verify", tmp_path / "a.jsonl"))
