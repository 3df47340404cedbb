"""serve, games, play, join and simulate."""

import io
import json
import re
import socket

import pytest

from cardhall.cli.terminal.commentary import TerminalStyle
from cardhall.client import Client, Player
from cardhall.engine import GAME_IDS, get_game
from cardhall.match.log import read_logs, verify
from tests.support.play import SHORT
from tests.support.servers import cardhall, free_port

ALWAYS_THE_FIRST = "1\n" * 500


def short(game):
    return [f"--option={name}={value}" for name, value in SHORT[game].items()]


def test_matches_played_over_grpc_are_reproduced_after_a_restart(server_process, run):
    server = ["--server", server_process.address]
    played = [
        run("play", game, "--seats", "random,random,random", *server, "--json").json
        for game in GAME_IDS
    ]
    left = run(
        "play", "five-crowns-junior", *short("five-crowns-junior"), *server, typed="1\n1\n1\nq\n"
    )
    assert left.code == 1
    server_process.kill()
    server_process.start()

    assert run("export", *(it["match_id"] for it in played), *server, "-o", "all.jsonl").code == 0
    assert [it["digest"] for it in run("verify", "all.jsonl", *server, "--json").json] == [
        it["digest"] for it in played
    ]
    for match in played:
        assert run("replay", "all.jsonl", "--match", match["match_id"], "--json").json == match
        assert (len(match["scores"]), min(match["ranks"]), match["moves"] > 0) == (3, 1, True)

    way_back = re.search(r"To return: cardhall (.*)", left.err)[1].split()
    resumed = run(*way_back, typed=ALWAYS_THE_FIRST)
    assert resumed.code == 0
    assert left.out[left.out.rindex("Hand:") :].splitlines()[0] in resumed.out
    assert "All five rounds were played" in resumed.out


@pytest.mark.slow
@pytest.mark.parametrize("game", GAME_IDS)
def test_a_person_plays_a_whole_match_with_no_server(run, game):
    played = run(
        "play", game, *short(game), "--name", "Me", "--log", "log.jsonl", typed=ALWAYS_THE_FIRST
    )
    assert played.code == 0, played.err
    for shown in ("Hand: ", "   1) ", "Me (0), your move", "greedy (1): ", "Over after"):
        assert shown in played.out
    assert verify(next(read_logs("log.jsonl"))).state.is_over


@pytest.mark.parametrize(
    ("seats", "moves"), [("me,me", range(1)), ("me,greedy,random", range(9, 999))]
)
def test_resigning_ends_the_match_or_has_the_bots_play_it_out(run, seats, moves):
    played = run("play", "joker-poker", "--seats", seats, "--seed", 1, "--json", typed="resign\n")
    ranks = played.json["ranks"]
    assert (played.json["status"], max(ranks)) == ("finished", len(ranks))
    assert played.json["moves"] in moves


def test_a_person_is_told_why_a_move_will_not_do_and_asked_again(run):
    typed = "99\nfold\nplay 77\npass\nplay 3 4\ndraw\nq\n"
    played = run(
        "play", "junipoak", "--seats", "me,me", "--seed", "test", "--log", "log.jsonl", typed=typed
    )
    for said in (
        "Choose from 1 to 1",
        "'fold' is not a move",
        "'77' is not a card",
        "so you cannot pass",
    ):
        assert said in played.out
    assert (played.code, "the match was aborted" in played.err) == (1, True)
    assert verify(next(read_logs("log.jsonl"))).move_number == 1


def test_cards_are_coloured_on_a_terminal_only(monkeypatch):
    heart, terminal = get_game("joker-poker").notation.card("4h"), io.StringIO()
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert TerminalStyle(terminal).card(heart) == "4♥"
    terminal.isatty = lambda: True
    assert "\x1b[31m" in TerminalStyle(terminal).card(heart)
    for game_id in GAME_IDS:
        for card in get_game(game_id).notation.cards.values():
            assert card.name in TerminalStyle(terminal).card(card)
    monkeypatch.setenv("NO_COLOR", "1")
    assert TerminalStyle(terminal).card(heart) == "4♥"


def test_a_seed_repeats_the_whole_match(run):
    def moves(seed):
        run("play", "joker-poker", "--seats", "random,greedy", "--seed", seed, "--log", "log.jsonl")
        return [entry.move.move for entry in next(read_logs("log.jsonl")).entries]

    assert moves("a") == moves("a") != moves("b")


def test_joining_by_invitation_and_by_quick_match(run, address):
    with Client(address) as client:
        match = client.create_match("joker-poker", ["random", None], private=True)
    assert (
        run("join", match.invitation_code, "--json", typed=ALWAYS_THE_FIRST).json["match_id"]
        == match.match_id
    )
    assert (
        run("join", "joker-poker", "--wait", 0, "--json", typed=ALWAYS_THE_FIRST).json["status"]
        == "finished"
    )


def test_names_stay_plain_text(run, address):
    name = "\x1b[2J[bold]=x\n\u202e"
    with Client(address) as client:
        match = client.create_match("joker-poker", [Player(name=name), "random"])
    printed = [run("join", match.seats[0].token, typed=ALWAYS_THE_FIRST), run("matches")]
    run("export", "-o", "log.jsonl")
    printed += [run("replay", "log.jsonl"), run("export", "--format", "matches-csv")]
    for each in printed:
        assert r"\x1b[2J[bold]=x\n\u202e" in each.out
        assert "\x1b" not in each.out
    assert next(read_logs("log.jsonl")).notes.occupants[0].name == name


def test_games(run):
    assert [game["id"] for game in run("games", "--json").json] == list(GAME_IDS)
    assert re.search(r"min_run +3 +2-13", run("games").out)


def test_simulate_gives_the_same_figures_with_any_number_of_jobs(run):
    command = [
        "simulate",
        "joker-poker",
        "--players",
        "3",
        "--games",
        "40",
        "--seed",
        "s",
        "--json",
    ]
    one, two = run(*command).json, json.loads(cardhall(*command, "--jobs", 2).stdout)
    assert one.pop("moves_per_second") > 0 < two.pop("moves_per_second")
    assert one == two
    assert (set(one), one["games"]) == ({"games", "mean_moves", "mean_rounds", "mean_score"}, 40)
    assert run(*command, "--option", "max_rolls=1").json["mean_moves"] == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("play snap", "there is no game 'snap'; the games are junipoak"),
        ("play junipoak --seats me", "junipoak is for 2 to 6 seats, not 1"),
        ("play junipoak --seats me,oracle", "oracle"),
        ("play junipoak --seats me,open", "an open seat needs --server"),
        ("play junipoak --option shamrock", "--option takes NAME=VALUE"),
        ("play junipoak --option shamrock=maybe", "shamrock must be true or false"),
        ("play junipoak --option clover=1", "junipoak has no option 'clover'"),
        (
            "simulate junipoak --option losing_score=0",
            "losing_score must be a whole number from 1 to 1000",
        ),
        ("simulate junipoak --games 0", "--games"),
        ("serve --port 99999", "--port"),
        ("serve --limit speed=1", "there is no limit 'speed'"),
        ("serve --limit streams=0", "streams must be from 1"),
        ("matches --since yesterday", "--since takes a date like"),
        ("matches --status lost", "--status takes one of waiting"),
        ("replay", "FILE"),
        ("plya", "Did you mean 'play'"),
        ("games --colour", "--colour"),
    ],
)
def test_wrong_use_gets_one_line_and_exit_2(run, command, message):
    run(*command.split()).fails(2, message)


def test_a_log_that_could_not_be_saved_is_refused_before_the_match(run):
    run("play", "junipoak", "--log", "nowhere/log.jsonl").fails(1, "there is no folder nowhere")


@pytest.mark.slow
def test_no_server_gets_one_line(run):
    run("matches", "--server", f"127.0.0.1:{free_port()}").fails(
        1, "no answer from a server at 127.0.0.1:"
    )


def test_a_server_that_cannot_start_says_why_in_one_line(tmp_path, server_process):
    (tmp_path / "notes.txt").write_text("not a database\n" * 20)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = taken.getsockname()[1]
        for flags, message in [
            (["--port", busy], f"cannot listen on 127.0.0.1:{busy}: the port is in use"),
            (["--http-port", busy], "choose another with --http-port"),
            (["--db", server_process.db], "another server has it open"),
            (["--db", "notes.txt"], "cannot use the database notes.txt: file is not a database"),
            (["--db", "missing/a.db"], "there is no folder missing"),
            (["--db", tmp_path], "cannot use the database"),
        ]:
            done = cardhall("serve", "--port", 0, "--http-port", 0, *flags, cwd=tmp_path)
            assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), (
                done.stderr
            )
            assert message in done.stderr
