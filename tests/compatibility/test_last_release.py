"""Programs from the last release, unchanged, against today's server and library."""

import doctest
import gzip
import json
import os
import re
import sys
from pathlib import Path

import pytest

from cardhall import v1
from cardhall.client import Player
from cardhall.engine import GAME_IDS, get_game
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
    printed = run(
        sys.executable, program, server_process.address, client, env={"PYTHONPATH": str(client)}
    )
    assert printed == "done\n"


def test_its_flags_are_all_there_and_mean_the_same_when_unset(release):
    program = Path(__file__).with_name("flags_program.py")
    roots = os.pathsep.join(str(release / it) for it in ("engine", "service", "clients/python"))
    released = json.loads(run(sys.executable, program, env={"PYTHONPATH": roots}))
    assert Path(released["source"]).is_relative_to(release)
    before, now = released["flags"], json.loads(run(sys.executable, program))["flags"]

    # Unset, it is the game's fewest seats.
    assert {get_game(it).min_seats for it in GAME_IDS} == {2}
    before["simulate --players"]["default"] = "None"
    before["tournament argument 0"]["repeats"] = True  # Names may follow the plan.
    assert {name: now.get(name) for name in before} == before

    commands = {flag["command"] for flag in before.values()}
    added = [flag for name, flag in now.items() if name not in before]
    assert [it for it in added if it["required"] and it["command"] in commands] == []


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
        ("docs/log-format.md", r"(\d .*\n){10,}"),
    ],
)
def test_the_programs_in_its_docs(release, server, page, printed, tmp_path, monkeypatch, capsys):
    log = (GOLDEN / "logs/joker-poker.rules-1.format-1.jsonl").read_bytes()
    (tmp_path / "matches.jsonl.gz").write_bytes(gzip.compress(log))
    monkeypatch.chdir(tmp_path)
    (program,) = blocks_in(release / page, "python")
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


def test_its_examples_train_a_policy_and_play_it(release, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(sys.executable, release / "examples/train_policy.py", "--rounds=50", "--games=2")
    exec(*blocks_in(release / "docs/training.md", "python"), {})
    with server.connect() as client:
        match = client.create_match("junipoak", [Player(), "random"], options={"max_rounds": 1})
        variables = {"CARDHALL_SERVER": server.address, "CARDHALL_TOKEN": match.seats[0].token}
        run(sys.executable, release / "examples/enter_policy.py", env=variables)
        assert client.get_match(match).status == v1.MATCH_STATUS_FINISHED
