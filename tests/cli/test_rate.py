"""cardhall rate"""

from pathlib import Path

import pytest

from cardhall import v1
from cardhall.engine import register_game
from cardhall.engine.registry import game_ids, unregister_game
from cardhall.match import referee
from cardhall.match.log import log_lines
from cardhall.match.position import Position
from cardhall.match.replay.loop import full_entry
from cardhall.match.setup import new_header, new_secret
from example_games import euchre
from tests.write_golden import EVERY_ENTRY, golden_log

POKER = golden_log("joker-poker")


def write_matches(path, game_id, names, count):
    """Every seat makes its first legal move."""
    with Path(path).open("w", encoding="utf-8") as file:
        for deal in range(count):
            secret = new_secret(bytes([deal] * 32))
            header = new_header(
                game_id, len(names), v1.GameOptions(), v1.Timing(), 1, secret=secret
            )
            steps = [Position.opening(header)]
            for seat in range(len(names)):
                steps.append(referee.join(steps[-1], 1, seat, "random"))
            steps.append(referee.start(steps[-1], 1))
            while (seat := steps[-1].seat_to_act) is not None:
                steps.append(referee.move(steps[-1], 1, seat, 0, v1.MoveMade.CAUSE_BOT))
            steps.append(referee.end(steps[-1], 1, v1.MATCH_STATUS_FINISHED))
            notes = v1.LogNotes(occupants=[{"name": name} for name in names])
            entries = map(full_entry, steps[1:])
            file.writelines(log_lines(v1.Log(header=header, notes=notes, entries=entries)))
    return path


@pytest.mark.slow
def test_a_tournaments_logs_give_its_standings(run):
    flags = "--game", "joker-poker", "--bots", "greedy,random", "--deals", 12, "--no-duplicate"
    played = run("tournament", *flags, "--logs", "logs.jsonl.gz", "--json").json
    rated = run("rate", "logs.jsonl.gz", "logs.jsonl.gz", "--json", "--report", "it.html")
    assert rated.json["standings"] == played["standings"]
    assert set(played["standings"][0]["adjusted"]) == {"rating", "low", "high"}
    assert "Left out: 12 given twice." in rated.err
    assert "Adjusted" in Path("it.html").read_text("utf-8")


@pytest.mark.slow
def test_a_bot_that_crashed_is_last_in_its_tournaments_logs_too(run):
    Path("winner.py").write_text(
        "from cardhall.bots import greedy\n"
        "def crashes(turn):\n"
        "    return greedy(turn) if turn.move_number != 9 else {}['idea']\n"
    )
    flags = "--game", "five-crowns-junior", "--bots", "winner:crashes,random", "--deals", 3
    played = run("tournament", *flags, "--seed", 1, "--logs", "logs.jsonl", "--json").json
    assert [it["disqualified"] for it in played["standings"]] == [False, True]
    rated = run("rate", "logs.jsonl", "--json")
    assert (rated.json, rated.err) == (played, "")

    *logs, record = Path("logs.jsonl").read_text().splitlines(keepends=True)
    Path("bare.jsonl").write_text("".join(logs))
    bare = run("rate", "bare.jsonl", "--json")
    assert bare.json["standings"][0]["name"] == "winner:crashes"
    assert "lack any walkovers and disqualifications" in bare.err
    Path("record.jsonl").write_text(record.replace('"random"', '"winner:crashes"'))
    damaged = run("rate", "bare.jsonl", "record.jsonl")
    assert (damaged.code, "is damaged" in damaged.err) == (1, True)


def test_each_game_and_size_of_table_has_its_own_standings(run):
    files = POKER, golden_log("junipoak"), write_matches("3.jsonl", "joker-poker", "ABC", 2)
    assert run("rate", *files).out.count("95% INTERVAL") == 3
    run("rate", *files, "--json").fails(2, "joker-poker for 2, joker-poker for 3, junipoak for")
    chosen = run("rate", *files, "--json", "--game", "joker-poker", "--players", 3).json
    assert sorted(it["name"] for it in chosen["standings"]) == ["A", "B", "C"]
    run("rate", POKER, "--game", "junipoak").fails(1, "no such match to rate")


def test_one_name_can_have_several_seats(run):
    standings = run("rate", write_matches("in.jsonl", "joker-poker", "ABB", 6), "--json").json[
        "standings"
    ]
    one, other = sorted(standings, key=lambda it: it["name"])
    (met,) = one["meetings"]
    assert (met["opponent"], met["wins"] + met["draws"] + met["losses"]) == ("B", 12)
    assert (one["rating"] > 0) == (one["score"] > 0.5)
    assert one["rating"] == -other["rating"]


def test_partners_are_rated_together_and_never_against_each_other(run, request):
    if euchre.GAME.id not in game_ids():
        register_game(euchre.GAME)
        request.addfinalizer(lambda: unregister_game(euchre.GAME.id))
    write_matches("in.jsonl", euchre.GAME.id, ["Cy", "Bo", "Al", "Bo"], 2)
    standings = run("rate", "in.jsonl", "--json", "--jobs", 1).json["standings"]
    assert {it["name"]: [met["opponent"] for met in it["meetings"]] for it in standings} == {
        "Al & Cy": ["Bo"],
        "Bo": ["Al & Cy"],
    }


def test_it_says_what_it_left_out_and_goes_on_past_damage(run):
    lines = golden_log("junipoak").read_text().splitlines(keepends=True)
    Path("in.jsonl").write_text("".join(lines[:7] + lines[8:]) + POKER.read_text())
    write_matches("alone.jsonl", "joker-poker", "AA", 1)
    rated = run("rate", "absent.jsonl", "in.jsonl", "alone.jsonl", EVERY_ENTRY)
    assert rated.code == 1
    for told in ("absent.jsonl", "entry 7: it is missing", "1 with one name in every seat"):
        assert told in rated.err
    assert "player 1" in rated.out
