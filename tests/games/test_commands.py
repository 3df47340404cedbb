"""The tutorial, and the commands with which a game is written and played."""

import doctest
import json
import os
import shlex
import sys
import tomllib
from pathlib import Path

import pytest

from cardhall.engine import BadGame, load_games
from cardhall.engine.registry import SOURCES_VARIABLE, game_ids
from tests.games.sources import AUCTION, ROOT, blocks, edited
from tests.support.servers import cardhall


@pytest.mark.slow
def test_the_tutorial(run):
    Path("auction.py").write_text(AUCTION, encoding="utf-8")
    (commands,) = blocks("sh")
    for line in commands.splitlines():
        shorter = ["--games", "10"] * ("check-game" in line)
        done = run(*shlex.split(line)[1:], *shorter)
        assert done.code == 0, done
    assert run("verify", "auction.jsonl").code == 0
    outcome = doctest.testfile(str(ROOT / "docs/adding-a-game.md"), False, encoding="utf-8")
    assert (outcome.attempted > 0, outcome.failed) == (True, 0)


@pytest.mark.slow
def test_the_tutorials_leak_is_reported_as_it_says(run):
    Path("leaky.py").write_text(edited(AUCTION, ', hides=["number"]', ""), encoding="utf-8")
    failed = run("check-game", "leaky.py")
    (promised,) = blocks("text")
    assert failed.code == 1
    assert promised.removeprefix("auction").removesuffix("…\n") in failed.out
    assert "1. seat 0: bid" in failed.out
    again = shlex.split(failed.err.partition("add ")[2])
    assert run("check-game", "leaky.py", *again).out == failed.out


@pytest.mark.slow
def test_a_new_game_passes_the_check(run):
    assert run("new-game", "gin-rummy").code == 0
    project = tomllib.loads(Path("gin-rummy/pyproject.toml").read_text())["project"]
    assert project["entry-points"] == {"cardhall.games": {"gin-rummy": "cardhall_gin_rummy:GAME"}}
    checked = run("check-game", "gin-rummy/cardhall_gin_rummy.py", "--games", 5)
    assert checked.out.startswith("gin-rummy passes every check")


def test_new_game_refuses_a_bad_or_taken_name_and_never_overwrites(run):
    run("new-game", "Gin Rummy").fails(2, "lower-case words")
    run("new-game", "junipoak").fails(2, "already a game")
    Path("mine").mkdir()
    Path("mine/notes.txt").write_text("kept")
    run("new-game", "mine").fails(2, "already holds files")


def test_a_file_that_holds_no_game_is_refused_by_name(run):
    Path("empty.py").write_text("")
    Path("broken.py").write_text("def")
    run("check-game", "empty.py").fails(2, "defines no Game")
    run("check-game", "broken.py").fails(2, "SyntaxError")
    run("check-game", "absent.py").fails(2, "No such file")


def test_a_person_plays_in_the_terminal(run, examples):
    played = run("play", "kuhn-poker", "--seats", "me,random", "--seed", "1", typed="bet\n")
    assert played.code == 0, played.err
    assert "chips in pot 1" in played.out
    assert "1. me (0): bet" in played.out
    assert "The game was played to its end." in played.out
    assert "me (0), score" in played.out
    assert "Seat 0" not in played.out


@pytest.mark.slow
def test_a_tournament_of_a_game_that_always_fails_ends(tmp_path):
    source = tmp_path / "failing.py"
    source.write_text(AUCTION.replace("self.chips[buyer] -=", "self.chips[9] -="), encoding="utf-8")
    flags = "--game", "auction", "--bots", "greedy,random", "--deals", 2
    ended = cardhall("tournament", *flags, env={SOURCES_VARIABLE: str(source)}, cwd=tmp_path)
    assert "cancelled, after 0 of 4 matches.\nIts game kept failing." in ended.stdout
    assert (ended.returncode, ended.stderr.endswith("cardhall check-game auction\n")) == (1, True)
    assert "IndexError" in ended.stderr


@pytest.mark.slow
def test_a_tournament_plays_a_deal_again_whose_heuristic_hung(tmp_path):
    worth = "def worth(move: Move, view: AuctionView, options: AuctionOptions) -> float:\n"
    hang_once = f"""{worth}
    if not (flag := __import__("pathlib").Path({str(tmp_path / "hung")!r})).exists():
        flag.touch()
        while True: pass
"""
    assert worth in AUCTION
    source = tmp_path / "hanging.py"
    source.write_text(AUCTION.replace(worth, hang_once), encoding="utf-8")
    flags = "--game", "auction", "--bots", "greedy,random", "--deals", 2, "--json"
    ended = cardhall("tournament", *flags, env={SOURCES_VARIABLE: str(source)}, cwd=tmp_path)
    assert "took over 0.3 seconds" in ended.stderr
    assert [it["matches"] for it in json.loads(ended.stdout)["standings"]] == [4, 4]


def package(folder, name, **games):
    """What `pip install` leaves, as far as entry points go."""
    record = folder / f"{name}-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    lines = [f"{game_id} = {target}" for game_id, target in games.items()]
    (record / "entry_points.txt").write_text("\n".join(["[cardhall.games]", *lines]))
    return {"PYTHONPATH": f"{folder}:{ROOT / 'examples/games'}"}


def test_an_entry_point_adds_a_game_and_a_broken_one_harms_no_other(tmp_path):
    env = package(tmp_path, "mine", hearts="example_games.hearts:GAME", snap="no_such_module:GAME")
    listed = cardhall("games", env=env)
    assert "hearts: Hearts, 4 seats" in listed.stdout
    assert "'snap' is installed but fails to load: ModuleNotFoundError" in listed.stderr


def test_a_server_does_not_start_with_two_games_of_one_id(tmp_path):
    package(tmp_path, "one", hearts="example_games.hearts:GAME")
    env = package(tmp_path, "other", hearts="example_games.hearts:GAME")
    refused = cardhall("serve", "--db", tmp_path / "a.db", "--port", 0, "--http-port", 0, env=env)
    assert refused.returncode != 0
    assert "'hearts', from the package one and the package other" in refused.stderr


def test_a_file_may_not_take_an_installed_games_id(run):
    Path("same.py").write_text(AUCTION.replace('"auction"', '"junipoak"'), encoding="utf-8")
    run("check-game", "same.py").fails(2, "two games have the id 'junipoak'")


def variants(*ids):
    """The tutorial's game under other ids too, in a file that also imports an installed game."""
    lines = [f"GAME_{n} = replace(GAME, id={it!r})" for n, it in enumerate(ids)]
    imports = "from dataclasses import replace", "from cardhall.engine import get_game"
    return "\n".join([AUCTION, *imports, "BASE = get_game('junipoak')", *lines])


def test_a_file_gives_all_of_its_own_games_or_none(tmp_path):
    before = game_ids()
    (tmp_path / "clash.py").write_text(variants("raffle", "joker-poker"), encoding="utf-8")
    with pytest.raises(BadGame, match="two games have the id 'joker-poker'"):
        load_games(tmp_path / "clash.py")
    assert game_ids() == before
    (tmp_path / "two.py").write_text(variants("raffle"), encoding="utf-8")
    assert load_games(tmp_path / "two.py") == ["auction", "raffle"]


@pytest.mark.slow
def test_workers_get_a_loaded_module_though_the_process_is_left_as_it_was(run, monkeypatch):
    Path("local_games.py").write_text(AUCTION, encoding="utf-8")
    before = dict(os.environ), sys.path.copy()
    assert load_games("local_games") == ["auction"]
    assert (dict(os.environ), sys.path) == before
    monkeypatch.chdir("..")
    assert run("simulate", "auction", "--games", 4, "--jobs", 2, "--json").json["games"] == 4
