"""`cardhall tournament` with a ladder, and its flags for clocks, table rules and forfeits."""

import csv
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from cardhall import v1
from cardhall.client import Client
from cardhall.match.log import read_logs
from cardhall.tournaments import run_plan
from tests.tournaments.test_command import GAME

PLAN = 'game = "joker-poker"\nroster = "class.csv"\nladder.matches_per_minute = {}\n'


def tokens():
    [path] = Path("tournaments").glob("*/tokens.csv")
    return {row["name"]: row["token"] for row in csv.DictReader(path.open(encoding="utf-8-sig"))}


def test_the_same_command_adds_latecomers_and_changes_the_rate(run, address):
    def repeat(rate, names):
        Path("ladder.toml").write_text(PLAN.format(rate))
        Path("class.csv").write_text("name\n" + "\n".join(names))
        return run("tournament", "ladder.toml", "--server", address, "--json").json

    first, [ada] = repeat(5, ["Ada"]), tokens().values()
    second = repeat(7, ["Ada", "Bob"])
    assert (first["status"], first["tournament_id"]) == ("running", second["tournament_id"])
    assert (tokens()["Ada"], len(tokens())) == (ada, 2)
    added = run("tournament", "ladder.toml", "--server", address, "--add", "Cy", "--json")
    assert added.json["tokens"]["Cy"] in added.err
    [owner] = Path("tournaments").glob("*/owner-token")
    for given in (["ladder.toml"], ["--token", owner.read_text()]):
        for action, status in [
            ("--pause", "paused"),
            ("--disqualify Bob", "paused"),
            ("--replay-forfeits Bob", "paused"),
            ("--resume", "running"),
            ("--reissue Bob", "running"),
        ]:
            done = run("tournament", *given, "--server", address, *action.split(), "--json")
            assert done.json["status"] == status
    assert "The token of Cy: entrant." in added.err
    own = ["tournament", "--server", address, "--token", ada, "--json"]
    practice = run(*own, "--practice", "random").json
    shown = run(*own).json
    assert [it["match_id"] for it in shown["matches"]] == [practice["match_id"]]
    assert shown["token_fetches"] == 0
    with Client(address) as client:
        ladder = client.get_tournament(ada)
    assert (ladder.settings.ladder.matches_per_minute, ladder.entrant_count) == (7, 4)
    ended = run("tournament", "ladder.toml", "--server", address, "--cancel")
    assert "The ladder is cancelled." in ended.out


def test_ctrl_c_shows_a_ladders_standings_and_the_same_command_goes_on(run):
    command = [
        sys.executable,
        "-m",
        "cardhall.cli",
        *GAME,
        "--format",
        "ladder",
        "--bots",
        "random",
    ]
    results = []
    for _ in range(2):
        with subprocess.Popen(
            [*command, "--json"],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            # A shell makes its background jobs ignore Ctrl-C, and their children inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        ) as process:
            next(line for line in process.stderr if "Ctrl-C" in line)
            process.send_signal(signal.SIGINT)
            results.append(json.loads(process.communicate()[0]))
        assert process.returncode == 0
    assert results[0]["tournament_id"] == results[1]["tournament_id"]
    assert {it["name"] for it in results[1]["standings"]} == {"greedy", "random"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--format ladder --deals 5", "deals cannot be set for a ladder"),
        ("--format ladder --bots mine:bot", "no imported bots"),
        ("--format swiss --anchor random --bots greedy,random", 'belongs to format = "ladder"'),
        ("--bots greedy,random --move-seconds -1", "clock.move_seconds must be a number"),
    ],
)
def test_flags_that_cannot_work_are_refused(run, flags, message):
    done = run(*GAME, *flags.split())
    assert (done.code, message in done.err) == (2, True), done.err


@pytest.mark.slow
def test_clock_flags_and_table_rules_reach_the_matches(run):
    flags = "--move-seconds 2.5 --bank-seconds 7 --max-timeouts 9 --play-on"
    done = run(*GAME, "--bots", "greedy,random", "--deals", 1, *flags.split(), "--logs", "a.jsonl")
    assert done.code == 0, done.err
    header = next(iter(read_logs(Path("a.jsonl")))).header
    timing = header.timing
    clocks = timing.move_limit.ToMilliseconds(), timing.time_bank.seconds, timing.max_timeouts
    assert (clocks, header.table_rules.play_on) == ((2500, 7, 9), True)


def test_forfeits_are_replayed_for_the_entrants_named(run, address):
    Path("class.csv").write_text("name\nAda\nBob\nCy\n")
    Path("plan.toml").write_text('game = "joker-poker"\ndeals = 1\nroster = "class.csv"\n')
    command = ["tournament", "plan.toml", "--server", address, "--show-up-seconds", 0.001]
    assert run(*command, "--start", "--json").json["matches"] == 3
    assert "no entrant named 'Eve'" in run(*command, "--replay-forfeits", "Eve").err
    replayed = run(*command, "--replay-forfeits", "Ada", "--pause")
    assert "2 matches will be played again" in replayed.err


@pytest.mark.slow
def test_a_plan_runs_from_python(tmp_path):
    plan = {"game": "joker-poker", "bots": ["greedy", "random"], "deals": 2}
    result = run_plan(plan | {"options": {"max_rolls": 10}}, folder=tmp_path)
    assert (result.status, result.ended_count) == (v1.TOURNAMENT_STATUS_FINISHED, 4)
    assert len(list(tmp_path.glob("*/report.html"))) == 1
