"""Programs from the last release, unchanged, against today's server and library."""

import doctest
import gzip
import json
import re
import sys
from pathlib import Path

import pytest

from cardhall import v1
from cardhall.client import Player
from tests.support.servers import ServerProcess, cardhall
from tests.support.toolchains import run
from tests.write_golden import GOLDEN


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("server") / "a.db") as server:
        yield server


def blocks_in(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)


def test_its_client_makes_every_call(release, server_process):
    client = release / "clients/python"
    program = Path(__file__).with_name("released_client_program.py")
    key = cardhall("keys", "create", "old", "--db", server_process.db).stdout.strip()
    arguments = server_process.address, key, client
    printed = run(sys.executable, program, *arguments, env={"PYTHONPATH": str(client)})
    assert printed == "done\n"


@pytest.mark.parametrize("page", ["engine.md", "bots.md", "training.md"])
def test_the_sessions_in_its_docs(release, page):
    path = str(release / "docs" / page)
    outcome = doctest.testfile(path, module_relative=False, encoding="utf-8")
    assert (outcome.attempted > 0, outcome.failed) == (True, 0)


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("README.md", r"\[\d, \d, \d\]\n"),
        ("docs/python-client.md", "MATCH_NOT_STARTED\n"),
        ("docs/analysis.md", r"\d+ \[\]\n(.* \d\n){10,}"),
    ],
)
def test_the_programs_in_its_docs(release, server, page, printed, tmp_path, monkeypatch, capsys):
    log = (GOLDEN / "logs/joker-poker.rules-1.format-1.jsonl").read_bytes()
    (tmp_path / "matches.jsonl.gz").write_bytes(gzip.compress(log))
    monkeypatch.chdir(tmp_path)
    for program in blocks_in(release / page, "python"):
        program = program.replace("Client()", 'Client("127.0.0.1:50051")')
        exec(program.replace("127.0.0.1:50051", server.address), {})
    assert re.fullmatch(printed, capsys.readouterr().out)


def test_its_manuals_bot_and_plan(release, tmp_path, monkeypatch):
    manual = release / "docs/tournaments.md"
    (tmp_path / "bot.py").write_text(blocks_in(manual, "python")[0])
    (tmp_path / "league.toml").write_text(blocks_in(manual, "toml")[0].replace("search", "random"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    done = cardhall("tournament", "league.toml", "--deals", 1, "--json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    standings = json.loads(done.stdout)["standings"]
    assert [(it["matches"], any(it["faults"].values())) for it in standings] == [(2, False)] * 3


@pytest.mark.parametrize("game", ["auction", "kuhn_poker", "hearts", "euchre"])
def test_its_tutorials_game_and_example_games_pass_the_checks(release, game, tmp_path):
    path = release / f"examples/games/example_games/{game}.py"
    if game == "auction":
        path = tmp_path / "auction.py"
        path.write_text("\n\n".join(blocks_in(release / "docs/adding-a-game.md", "python")))
    done = cardhall("check-game", path, "--games", 1)
    assert done.returncode == 0, done.stdout + done.stderr


def test_its_examples_train_a_policy_and_play_it(release, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(sys.executable, release / "examples/train_policy.py", "--rounds=50", "--games=2")
    exec(*blocks_in(release / "docs/training.md", "python"), {})
    with server.connect() as client:
        match = client.create_match("junipoak", [Player(), "random"], options={"max_rounds": 1})
        variables = {"CARDHALL_SERVER": server.address, "CARDHALL_TOKEN": match.seats[0].token}
        run(sys.executable, release / "examples/enter_policy.py", env=variables)
        assert client.get_match(match).status == v1.MATCH_STATUS_FINISHED
