"""`cardhall tournament`, as its users run it."""

import csv
import json
import os
import select
import shlex
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from cardhall.client import Client
from cardhall.match.log import read_logs, verify
from tests.tournaments.organizer import first_move

BOT = [sys.executable, str(Path(__file__).with_name("bot.py"))]
GAME = ["tournament", "--game", "joker-poker", "--option", "max_rolls=10"]


def outside(name, how=""):
    return ["--command", f"{name}={shlex.join([*BOT, how])}"]


def plan(bots, **tables):
    text = 'game = "joker-poker"\ndeals = 2\nseed = "test"\noptions.max_rolls = 10\n'
    for table, values in tables.items():
        text += "".join(f"{table}.{key} = {value}\n" for key, value in values.items())
    for name, command in bots.items():
        text += f'[[bots]]\nname = "{name}"\ncommand = {json.dumps(command)}\n'
    Path("plan.toml").write_text(text + '[[bots]]\nbuiltin = "greedy"\n')
    return "plan.toml"


def by_name(result):
    return {standing["name"]: standing for standing in result["standings"]}


@pytest.mark.slow
def test_built_in_bots_give_standings_reports_and_logs(run):
    command = [*GAME, "--bots", "random,greedy,search:1", "--deals", 2, "--db", "t.db"]
    first = run(*command, "--report", "r.json", "--report", "r.html", "--logs", "logs.jsonl")
    assert first.code == 0
    assert "will take 12 matches" in first.err
    assert "95% INTERVAL" in first.out
    assert "Each row's score against each column" in first.out
    assert len([verify(log) for log in read_logs(Path("logs.jsonl"))]) == 12
    assert "<svg" in Path("r.html").read_text()

    again = run(*command, "--json")
    assert "is over" in again.err
    assert again.json == json.loads(Path("r.json").read_text())
    for standing in again.json["standings"]:
        assert standing["matches"] == 8
        assert standing["low"] < standing["rating"] < standing["high"]
    assert run(*command, "--json", "--fresh").json["tournament_id"] != again.json["tournament_id"]


@pytest.mark.slow
def test_with_no_database_named_a_finished_tournament_is_played_anew(run, monkeypatch):
    monkeypatch.setenv("CARDHALL_SEED", "secret")
    runs = [run(*GAME, *outside("ada"), "--bots", "greedy", "--deals", 2, "--json") for _ in "12"]
    assert "can be guessed" in runs[0].err
    assert runs[0].json["standings"] == runs[1].json["standings"]
    assert runs[0].json["tournament_id"] != runs[1].json["tournament_id"]
    printed = [path.read_text() for path in Path("tournaments").glob("*/1-ada.log")]
    assert printed == ["['CARDHALL_SERVER', 'CARDHALL_TOKEN']\n"] * 2


@pytest.mark.slow
def test_bots_that_crash_or_cheat_are_restarted_disqualified_or_beaten(run):
    bots = {how: [*BOT, how] for how in ("crash-once", "crash", "cheat")}
    file = plan(bots, faults={"restarts": 1}, clock={"move_seconds": 200})
    standings = by_name(run("tournament", file, "--json").json)
    assert [it["matches"] for it in standings.values()] == [6] * 4
    assert [name for name, it in standings.items() if it["disqualified"]] == ["crash"]
    faults = {name: {k: n for k, n in it["faults"].items() if n} for name, it in standings.items()}
    assert (faults["greedy"], faults["crash-once"]) == ({}, {"reported": 1})
    assert faults["crash"] == {"reported": 2, "absences": 6}
    assert faults["cheat"]["forfeits"] >= 4
    [printed] = Path("tournaments").glob("*/2-crash.log")
    assert printed.read_text().count("RuntimeError: planted crash") == 2


@pytest.mark.slow
def test_a_bot_that_hangs_is_restarted(run):
    terms = {"faults": {"max_timeouts": 1}, "clock": {"move_seconds": 1}}
    done = run("tournament", plan({"ada": [*BOT, "hang-once"]}, **terms), "--deals", 5, "--json")
    assert "ada forfeited a match on time, and was restarted (1 of 3)" in done.err
    assert by_name(done.json)["ada"]["faults"]["forfeits"] >= 1


@pytest.mark.slow
def test_a_command_that_never_connects_loses_and_is_ended(run):
    done = run(
        "tournament", plan({"ada": ["sleep", "999"]}, clock={"show_up_seconds": 0}), "--json"
    )
    assert by_name(done.json)["ada"]["faults"]["absences"] == 2


@pytest.mark.slow
def test_a_flood_of_output_is_a_fault_and_its_end_is_kept(run):
    done = run("tournament", plan({"ada": [*BOT, "flood"]}), "--json")
    assert by_name(done.json)["ada"]["faults"]["reported"] == 1
    latest, old = sorted(Path("tournaments").glob("*/1-ada.log*"))
    assert latest.read_bytes().endswith(b"xxthe end\n")
    assert max(latest.stat().st_size, old.stat().st_size) < 5 * 2**20


@pytest.mark.skipif(sys.platform != "linux", reason="it follows processes through /proc")
@pytest.mark.parametrize("stop_signal", [signal.SIGKILL, signal.SIGINT])
def test_after_a_signal_no_child_is_left_and_the_same_command_resumes(run, stop_signal):
    file = plan({"ada": [*BOT, "stall"]}, clock={"move_seconds": 200})
    command = ["tournament", file, "--deals", "8", "--db", "t.db", "--json"]
    os.mkfifo("stalled")
    process = subprocess.Popen(
        [sys.executable, "-m", "cardhall.cli", *command],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    stalled = set(map(int, Path("stalled").read_text().split()))
    family = descendants(process.pid)
    assert stalled < family
    ends = [os.pidfd_open(pid) for pid in family]
    process.send_signal(stop_signal)
    said = process.communicate()[1]
    for end in ends:
        assert select.select([end], [], [], 100)[0], "a child outlived the run"
        os.close(end)
    assert ("the same command resumes" in said) == (stop_signal == signal.SIGINT)
    assert "Traceback" not in said

    resumed = run(*command)
    assert "Resuming" in resumed.err
    with closing(sqlite3.connect("t.db")) as db:
        assert db.execute("SELECT count(*) FROM matches").fetchone() == (8,)
    assert resumed.json["standings"] == run(*command, "--fresh").json["standings"]


def descendants(pid):
    found = set()
    for process in Path("/proc").glob("[0-9]*"):
        try:
            parent = (process / "stat").read_text().rpartition(")")[2].split()[1]
        except OSError:
            continue
        if int(parent) == pid:
            found |= {int(process.name), *descendants(int(process.name))}
    return found


def test_a_class_plays_from_a_roster_through_an_outage(run, address):
    Path("class.csv").write_text(
        "Name;Email\r\nZoë;z@example.org\r\n=Bo;b@example.org\r\n", "utf-8-sig"
    )
    Path("class.toml").write_text(
        'game = "joker-poker"\ndeals = 2\nroster = "class.csv"\noptions.max_rolls = 10\n'
        "faults.max_errors = 1\n"
    )
    command = ["tournament", "class.toml"]
    run(*command, "--pause").fails(2, "holds no tournament with these settings")
    organizer = subprocess.Popen(
        [sys.executable, "-m", "cardhall.cli", *command, "--json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    with organizer, Client(address) as client, ThreadPoolExecutor() as laptops:
        try:
            said = "".join(iter(organizer.stderr.readline, "Connected: 0 of 2.\n"))
            assert "will take 2 matches" in said
            [path] = Path("tournaments").glob("*/tokens.csv")
            assert path.stat().st_mode & 0o077 == 0
            zoe, bo = csv.DictReader(path.read_text("utf-8-sig").splitlines())
            assert (zoe["Email"], bo["name"], bo["server"]) == ("z@example.org", "'=Bo", address)
            laptops.submit(client.play_tournament, first_move, zoe["token"])
            assert organizer.stderr.readline() == "Connected: 1 of 2, all but =Bo.\n"
            client.play_tournament(lambda turn: 999, bo["token"])
            assert by_name(json.loads(organizer.stdout.read()))["=Bo"]["faults"]["forfeits"] == 2
        finally:
            organizer.kill()

        own = run("tournament", "--token", bo["token"], "--logs", "own.jsonl")
        assert own.out.count("there is no legal move 999") == 2
        assert own.out.count("forfeited: too many illegal moves") == 2
        assert len(list(read_logs(Path("own.jsonl")))) == 2
        run("tournament", "--token", bo["token"], "--cancel").fails(1, "not enough")

        replay = "--replay-outage", "2020-01-01"
        assert "2 matches will be played again" in run(*command, *replay, "--pause").err
        new_token = run(*command, "--reissue", "=Bo").err.split()[-1]
        assert new_token in path.read_text("utf-8-sig")
        for token in (zoe["token"], new_token):
            laptops.submit(client.play_tournament, first_move, token)
        result = run(*command, "--resume", "--json").json
    assert (result["status"], by_name(result)["=Bo"]["faults"]["forfeits"]) == ("finished", 0)
    assert run("tournament", "--id", result["tournament_id"], "--json").json == result


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give a TOML file, or --game and --bots"),
        ("--game junipoak", "bots is missing"),
        ("--game junipoak --bots random", "needs 2 entrants"),
        ("--game junipoak --bots random,greedy --deals 0", "deals must be a whole number"),
        ("--game junipoak --bots random,greedy --deals 900000000", "try fewer deals"),
        ("--game junipoak --bots random,greedy --sprt 5", "such as 0,20"),
        ("--game junipoak --bots random,greedy --report r.pdf", ".html, .csv, .json"),
        ("--game junipoak --bots random --command a=no-such-program", "no such program"),
        ("--game junipoak --roster class.csv", "give --server"),
        ("bad.toml", "bad.toml: there is no key gmae; did you mean game?"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing_behind(run, arguments, message):
    Path("class.csv").write_text("name\na\nb\n")
    Path("bad.toml").write_text("gmae = 1")
    run("tournament", *arguments.split()).fails(2, message)
    assert not Path("tournaments").exists()
