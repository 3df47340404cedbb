"""cardhall review"""

import shlex
from pathlib import Path

import pytest

from cardhall.match.log import log_lines, read_decisions
from tests.support.blunders import log_with_blunders
from tests.write_golden import golden_log

POKER = golden_log("joker-poker")


@pytest.fixture(scope="module")
def blunders(tmp_path_factory):
    """A log, and the number of each blunder in it."""
    path = tmp_path_factory.mktemp("logs") / "with blunders.jsonl"
    log, planted = log_with_blunders("five-crowns-junior", 0, {"max_laps": 4})
    path.write_text("".join(log_lines(log)))
    return path, set(planted)


@pytest.mark.slow
def test_it_finds_planted_blunders_and_flags_few_of_searchs_own_moves(run, blunders):
    path, planted = blunders
    found = run("review", path, "--json", "--jobs", 1, "--samples", 60).json
    flagged = {it["move_number"] for it in found["moves"] if it["is_mistake"]}
    own = len(found["moves"]) - len(planted)
    assert len(planted) >= 5
    assert len(flagged & planted) > 0.8 * len(planted)
    assert len(flagged - planted) < own / 20
    costs = [it["cost"] for it in found["costliest"]]
    assert costs == sorted(costs, reverse=True)
    players = {it["player"]: it for it in found["players"]}
    assert players["careless"]["total_cost"] > players["careful"]["total_cost"]


@pytest.mark.slow
def test_a_players_costliest_mistake_comes_with_a_command_that_opens_it(run, blunders):
    flags = "--player", "careless", "--most", 1, "--samples", 30, "--jobs", 1
    lines = run("review", blunders[0], POKER, *flags).out.splitlines()
    told, replay, debug = lines[-3:]
    assert not any("careful" in line for line in lines)
    assert debug.replace("debug", "replay", 1) == f"{replay} -- BOT_COMMAND"
    position = run(*shlex.split(replay)[1:]).out
    played, suggested = told.split("careless: ")[1].split("; search: ")
    assert "careless (0) is to move" in position
    assert f") {played}\n" in position
    assert f") {suggested}\n" in position


@pytest.mark.slow
def test_one_match_shows_every_real_choice_of_a_seat(run):
    choices = [it for it in read_decisions(POKER) if it.seat == 1 and len(it.legal_moves) > 1]
    rows = run("review", POKER, "--seat", 1).out.split("\n\n")[0].splitlines()[1:]
    assert [int(row.split()[0]) for row in rows] == [it.move_number for it in choices] != []


@pytest.mark.slow
def test_it_says_how_much_of_a_result_was_luck(run):
    exported = run("export", "--from", POKER, "--format", "luck-csv").out.splitlines()[2]
    (luck,) = run("review", POKER, "--seat", 1, "--json").json["luck"]
    assert ",".join(map(str, luck.values())) == exported
    row = ["player 1 (seat 1)", "1", f"{luck['result']:.0%}", f"{luck['luck']:+.0%}"]
    assert " ".join(row) in " ".join(run("review", POKER).out.split())


@pytest.mark.slow
def test_it_goes_on_past_damage_and_exits_with_1(run):
    lines = golden_log("junipoak").read_text().splitlines(keepends=True)
    Path("in.jsonl").write_text("".join(lines[:7] + lines[8:]) + POKER.read_text())
    reviewed = run("review", "absent.jsonl", "in.jsonl")
    assert (reviewed.code, reviewed.err.count("\n")) == (1, 2)
    assert "absent.jsonl: No such file" in reviewed.err
    assert "entry 7: it is missing" in reviewed.err
    assert "player 1" in reviewed.out


def test_wrong_uses(run):
    run("review", POKER, "--seat", 2).fails(2, "--seat must be from 0 to 1")
    run("review", POKER, "--player", "nobody").fails(2, "there is player 0, player 1")
    run("review", POKER, "--match", "x").fails(1, "there is no match x")
