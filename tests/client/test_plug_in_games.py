"""A game whose messages the client does not have: its options, the bridge, and a remote search."""

import json
import sys

import pytest

from cardhall.client import CardhallError, Player
from tests.support.servers import ServerProcess
from tests.support.toolchains import HEARTS, ROOT, run

KUHN_POKER = str(ROOT / "examples/games/example_games/kuhn_poker.py")  # It has a sampler.
SEATS = [Player(), "random", "random", "random"]
ONE_DEAL = {"target": 1, "passing": "nowhere"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    games = "--load-game", HEARTS, "--load-game", KUHN_POKER
    with ServerProcess(tmp_path_factory.mktemp("server") / "a.db", *games) as server:
        yield server


def play(server, game, seats, options, command, cwd=None, **variables):
    with server.connect() as client:
        seat = client.create_match(game, seats, options=options, seed="plug-in").seats[0]
        variables |= {"CARDHALL_SERVER": server.address, "CARDHALL_TOKEN": seat.token}
        run(sys.executable, *command, cwd=cwd, env=variables)
        assert client.get_match(seat).HasField("outcome")


@pytest.mark.parametrize("options", [{"absent": 1}, {"passing": "up"}, {"target": 1.5}])
def test_a_wrong_option_is_refused_by_name(server, options):
    with server.connect() as client, pytest.raises(CardhallError, match=min(options)) as error:
        client.create_match("hearts", SEATS, options=options)
    assert error.value.reason == "BAD_OPTION"


def test_the_bridge_sends_the_games_own_fields_and_text(server, tmp_path):
    script = "while read -r turn; do printf '%s\\n' \"$turn\" > turn; echo 0; done"
    bridge = "-m", "cardhall.client", "bridge", "--text", "--no-forced-moves"
    bridge += "--", "sh", "-c", script
    play(server, "hearts", SEATS, ONE_DEAL, bridge, cwd=tmp_path)
    turn = json.loads((tmp_path / "turn").read_text())
    assert turn["options"]["plug_in"].items() >= ONE_DEAL.items()
    assert len(turn["view"]["plug_in"]["hand"]) == 1
    assert turn["legal_moves"][0]["label"] in turn["text"]


def test_the_monte_carlo_bot_searches_it(server):
    command = [ROOT / "examples/monte_carlo.py"]
    play(server, "kuhn-poker", SEATS[:2], None, command, CARDHALL_GAME_SOURCES=KUHN_POKER)
