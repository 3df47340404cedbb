"""Imported bots, on this machine's processes and on a real Ray cluster."""

import json
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from cardhall import v1
from cardhall.bots import BOT_NAMES
from cardhall.match.log import read_logs, verify
from cardhall.tournaments import imported_bots
from tests.support.play import refused
from tests.support.ray_head import ENVIRONMENT, ray_head
from tests.support.servers import cardhall, free_port
from tests.tournaments.organizer import moves_by_deal, organize

GAME = ["tournament", "--game", "joker-poker", "--option", "max_rolls=10", "--seed", "test"]
NO_RAY = "no answer from Ray at 127.0.0.1" if find_spec("ray") else "--ray needs Ray"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """It holds the bots as `sample_bots`, which no worker could find by itself."""
    shutil.copy(Path(__file__).with_name("sample_bots.py"), tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(imported_bots, "_loaded", {})
    yield tmp_path
    sys.modules.pop("sample_bots", None)


@pytest.fixture(scope="module")
def ray_address():
    with ray_head() as address:
        yield address


def play(folder, *flags):
    """The standings, and every match's moves."""
    done = cardhall(*GAME, "--json", "--logs", "logs.jsonl", *flags, cwd=folder, env=ENVIRONMENT)
    assert done.returncode == 0, done.stderr
    logs = list(read_logs(folder / "logs.jsonl"))
    for log in logs:
        verify(log)
    return json.loads(done.stdout)["standings"], moves_by_deal(logs)


def test_ray_plays_the_same_tournament_though_a_worker_is_killed(folder, ray_address):
    field = ["--bots", "random,search:8,sample_bots:Killable.play", "--deals", 10]
    standings, moves = play(folder, *field)
    assert (len(standings), len(moves)) == (3, 60)

    (folder / "kill-one").touch()
    assert play(folder, *field, "--ray", ray_address) == (standings, moves)
    assert "ray" in Path((folder / "killed").read_text()).parts


def test_a_bot_that_a_ray_worker_cannot_import_stops_the_command(folder, ray_address):
    (folder / "local_only.py").write_text(
        "import sys\nassert 'tournament' in sys.argv, 'not here'\nbot = len\n"
    )
    flags = ["--bots", "random,local_only:bot", "--ray", ray_address]
    done = cardhall(*GAME, *flags, cwd=folder, env=ENVIRONMENT)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.splitlines()[-1] == (
        "cardhall: on a Ray worker, cannot import the bot local_only:bot: AssertionError: not here"
    )


@pytest.mark.slow
def test_an_error_disqualifies_and_the_tournament_finishes(run):
    done = run(
        *GAME,
        "--bots",
        "sample_bots:raises,sample_bots:returns_bad_index,random",
        "--deals",
        2,
        "--json",
    )
    standings = done.json["standings"]
    assert (standings[0]["name"], standings[0]["matches"]) == ("random", 8)
    assert [it["disqualified"] for it in standings] == [False, True, True]
    assert done.err.count("raised KeyError: 'idea' (sample_bots.py, line") == 1
    assert done.err.count("returned -1, not the index of one of") == 1


@pytest.mark.slow
def test_a_bot_that_kills_every_worker_stops_the_command(run, monkeypatch):
    monkeypatch.setattr("cardhall.tournaments.workers.executors.MOST_DEATHS", 2)
    done = run(*GAME, "--bots", "sample_bots:exits,random", "--deals", 1)
    assert (done.code, done.out) == (1, "")
    assert "2 workers died on the same matches" in done.err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        ("--bots random,absent:bot", 2, "No module named 'absent'"),
        ("--bots random,sample_bots:absent", 2, "has no attribute 'absent'"),
        ("--bots random,sample_bots:HERE", 2, "must be a function"),
        ("--bots random,sample_bots:raises --server {nobody}", 2, "a --server imports nothing"),
        ("--bots sample_bots:raises --command a=true", 2, "can meet only built-in and imported"),
        ("--bots random --command a=true --ray auto", 2, "'a' is neither"),
        ("--bots random,greedy --ray auto --server {nobody}", 2, "--server or --ray, not both"),
        ("--bots random,greedy --ray local", 2, "--ray takes the head's address"),
        ("--bots random,greedy --ray {nobody}", 1, NO_RAY),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(run, flags, code, message):
    run(*GAME, *flags.format(nobody=f"127.0.0.1:{free_port()}").split()).fails(code, message)
    assert not Path("tournaments").exists()


async def test_neither_a_request_nor_a_database_makes_a_server_import(site, folder):
    sys.path.append(str(folder))
    organizer = await organize(site, "random")
    imported = [{"name": "imported", "bot": "sample_bots:Killable.play"}]
    with refused("INVALID_ARGUMENT", "BAD_REQUEST", "there is no bot"):
        await organizer.call("RegisterEntrants", entrants=imported)
    assert "sample_bots" not in sys.modules

    imported_bots.load(imported[0]["bot"], folder)
    await organizer.call("RegisterEntrants", entrants=imported)
    imported_bots._loaded.clear()  # As when another process serves the same database.
    tournament = await (await organizer.start()).get()
    assert (tournament.status, tournament.ended_count) == (v1.TOURNAMENT_STATUS_RUNNING, 0)


def test_a_built_in_bots_name_is_never_a_module():
    names = [name for name in ("mine", *BOT_NAMES) if imported_bots.is_import_path(f"{name}:bot")]
    assert names == ["mine"]
