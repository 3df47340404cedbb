"""cardhall bridge, with programs that are sound and programs that are not."""

import asyncio
import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from cardhall import v1
from cardhall.client import Player
from cardhall.client._bridge import run_bridge
from cardhall.processes import BotProcess, Endpoint
from tests.support.play import history, moves_in, new_match, timing
from tests.support.servers import cardhall
from tests.support.toolchains import ROOT, need, run

FIRST_MOVE = "while read -r turn; do echo 0; done"
GAME = "--game", "joker-poker"


@pytest.fixture
def bridge(site, monkeypatch, tmp_path):
    """Plays seat 0 of a new match with a shell script, and gives that seat."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CARDHALL_SERVER", site.address)

    async def bridge(script, *, patience=60, text=False, forced_moves=False, **settings):
        match = await new_match(site.client, "joker-poker", [Player(), "greedy"], **settings)
        monkeypatch.setenv("CARDHALL_TOKEN", match.seats[0].token)

        def complaint():
            flags = {"text": text, "patience": patience, "forced_moves": forced_moves}
            try:
                return run_bridge(["sh", "-c", script], **flags)
            except SystemExit as exit:
                return str(exit)

        return match.seats[0], await asyncio.to_thread(complaint)

    return bridge


@pytest.mark.slow
async def test_a_turn_holds_what_the_manual_lists_and_each_event_once(bridge, site, tmp_path):
    script = "while read -r turn; do printf '%s\\n' \"$turn\" >> turns; echo 0; done"
    seat, complaint = await bridge(script, text=True, timing=timing(move_limit=1000))
    turns = list(map(json.loads, (tmp_path / "turns").read_text().splitlines()))
    table = (ROOT / "docs/bridge.md").read_text().split("| Key |")[1].split("\n\n")[0]
    keys = {key for row in table.splitlines()[2:] for key in re.findall(r"\w+", row.split("|")[1])}
    assert (complaint, len(turns) > 2) == (None, True)
    for turn in turns:
        assert set(turn) == keys - {"error", "reaction"}
        assert (turn["match_id"], turn["game_id"], turn["seat"]) == (
            seat.match_id,
            "joker-poker",
            0,
        )
        assert turn["options"]["joker_poker"]["max_rolls"] == 10
        assert 900 < turn["seconds_left"] <= 1000
        assert turn["view"]["joker_poker"]["hand"]
        assert all(move["label"] in turn["text"] for move in turn["legal_moves"])
    sequences = [event["sequence"] for turn in turns for event in turn["events"]]
    assert sequences == list(range(1, len(sequences) + 1))
    made = [it.move_number for it in moves_in(await history(site.client, seat)) if it.seat == 0]
    assert [turn["move_number"] for turn in turns] == made


async def test_a_label_is_an_answer_however_it_is_printed(bridge, site):
    program = (
        "import json, sys\n"
        "for line in sys.stdin.buffer:\n"
        "    label = json.loads(line)['legal_moves'][-1]['label']\n"
        "    sys.stdout.buffer.write(f' {label.upper()} \\r\\n'.encode('utf-8-sig'))\n"
        "    sys.stdout.flush()"
    )
    seat, complaint = await bridge(shlex.join([sys.executable, "-c", program]))
    twin = await new_match(site.client, "joker-poker", [Player(), "greedy"])
    await site.client.play(lambda turn: turn.legal_moves[-1], twin.seats[0])
    played = [moves_in(await history(site.client, it)) for it in (seat, twin.seats[0])]
    assert (complaint, played[0]) == (None, played[1])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "patience", "words"),
    [
        ("sed s/.*/0/", 0.2, "did not flush its output: its answer '0' came only when"),
        ("while read -r turn; do printf 0; done", 0.2, "printed '0' with no newline"),
        ("while read -r turn; do :; done", 0.2, "printed no answer in 0.2 seconds"),
        ("sed -u s/.*/thinking/", 60, "3 tries at one turn, sh -c 'sed -u s/.*/thinking/' printed"),
        ("sed -u s/.*/99/", 60, "printed '99', which is neither an index from 0 to"),
        ("while read -r turn; do printf '\\033\\377\\n'; done", 60, "printed '\\x1b\ufffd', which"),
        ("read -r turn; cat /dev/zero", 60, "\\x00\\x00"),
        ("yes 0", 60, "printed an extra line, '0'"),
        ("read -r turn; echo 0; exit 3", 60, "exited with status 3 while it had turns to play"),
        ("read -r turn; kill -9 $$", 60, "was killed by signal 9 while"),
    ],
)
async def test_a_programs_mistake_is_named(bridge, script, patience, words):
    _, complaint = await bridge(script, patience=patience)
    assert words in complaint
    assert len(complaint) < 500


# Its first reply to every third turn is prose, whose second line is a legal move.
CHATTY = """
import json, sys
with open("turns", "w") as turns:
    for number, line in enumerate(sys.stdin):
        print(line, end="", file=turns, flush=True)
        chats = number < 6 and number % 3 == 0
        sys.stdout.write("I choose 0.\\n1\\n" if chats else "0\\n")
        sys.stdout.flush()
"""


def check_it_was_asked_again(turns):
    assert [number for number, turn in enumerate(turns) if "error" in turn] == [1, 4]
    for first, again in (turns[0:2], turns[3:5]):
        assert again["error"].startswith("You printed 'I choose 0.', which is neither")
        assert (again["move_number"], again["events"]) == (first["move_number"], [])


async def test_prose_is_an_illegal_move_and_the_turn_is_asked_again(bridge, site, tmp_path):
    seat, complaint = await bridge(shlex.join([sys.executable, "-c", CHATTY]), text=True)
    turns = list(map(json.loads, (tmp_path / "turns").read_text().splitlines()))
    check_it_was_asked_again(turns)
    assert turns[1]["error"] in turns[1]["text"]
    twin = await new_match(site.client, "joker-poker", [Player(), "greedy"])
    await site.client.play(lambda turn: 0, twin.seats[0])
    played = [moves_in(await history(site.client, it)) for it in (seat, twin.seats[0])]
    assert (complaint, played[0]) == (None, played[1])
    listed = await site.client.call(
        site.client.logs.ListIncidents, v1.ListIncidentsRequest(), seat.token
    )
    assert sum(it.HasField("refused_move") for it in listed.incidents) == 2


def test_in_a_tournament_prose_costs_an_illegal_move_and_no_more(tmp_path):
    (tmp_path / "bot.py").write_text(CHATTY)
    bots = "--bridge", f"mine={sys.executable} bot.py", "--bots", "greedy"
    done = cardhall("tournament", *bots, *GAME, "--deals", 2, "--seed", 1, "--json", cwd=tmp_path)
    (mine,) = (it for it in json.loads(done.stdout)["standings"] if it["name"] == "mine")
    assert {kind: count for kind, count in mine["faults"].items() if count} == {"errors": 2}
    check_it_was_asked_again(list(map(json.loads, (tmp_path / "turns").read_text().splitlines())))


@pytest.mark.parametrize(("forced_moves", "is_asked"), [(None, False), (False, True)])
async def test_text_skips_turns_with_no_choice_unless_told(
    bridge, tmp_path, forced_moves, is_asked
):
    script = "while read -r turn; do printf '%s\\n' \"$turn\" >> turns; echo 0; done"
    await bridge(script, text=True, forced_moves=forced_moves)
    turns = map(json.loads, (tmp_path / "turns").read_text().splitlines())
    assert (min(len(turn["legal_moves"]) for turn in turns) == 1) == is_asked


def test_a_program_that_is_missing_is_named():
    done = cardhall("bridge", "--", "./absent")
    assert done.returncode == 1
    assert done.stderr == "cardhall: cannot run ./absent: No such file or directory\n"


def test_a_tournament_refuses_a_missing_program_before_it_begins():
    done = cardhall("tournament", *GAME, "--bridge", "mine=./absent", "--bots", "greedy")
    assert done.returncode != 0
    assert "cannot run ./absent: there is no such program" in done.stderr


def test_a_tournament_quotes_the_programs_mistake(tmp_path):
    plan = 'bots = [{name = "mine", bridge = "sh bot.sh"}, "greedy"]\nfaults.restarts = 0'
    (tmp_path / "a.toml").write_text(plan)
    (tmp_path / "bot.sh").write_text("read -r turn; exit 3")
    done = cardhall("tournament", "a.toml", *GAME, "--deals", 1, cwd=tmp_path)
    assert "Its last line was: cardhall: sh bot.sh exited with status 3 while" in done.stderr


@pytest.mark.parametrize("package", ["cardhall.cli", "cardhall.client"])
def test_it_names_its_version_to_a_ladder(package, server_process):
    with server_process.connect() as client:
        service = client.tournaments
        create = v1.CreateTournamentRequest(settings={"game_id": "joker-poker", "ladder": {}})
        owner = client.call(service.CreateTournament, create).owner_token
        register = v1.RegisterEntrantsRequest(entrants=[{"name": "mine"}])
        (mine,) = client.call(service.RegisterEntrants, register, owner).entrants
        command = sys.executable, "-m", package, "bridge", "--bot-version", "v2", "--", "cat"
        with BotProcess(command, Endpoint(server_process.address), mine.token):
            seen = (it for now in client.watch_tournament(owner) for it in now.standings)
            assert next(it.name for it in seen if it.version == "v2") == "mine"


def test_one_line_of_shell_passes_every_check():
    bridge = sys.executable, "-m", "cardhall.cli", "bridge", "--", "sh", "-c", FIRST_MOVE
    done = cardhall("conformance", *GAME, "--", *bridge)
    assert done.returncode == 0, done.stdout


def test_the_cpp_example_is_the_manuals_and_plays_a_match(tmp_path):
    source = ROOT / "examples/bridge/bot.cpp"
    assert source.read_text() in (ROOT / "docs/bridge.md").read_text()
    run(need("g++", "install a C++ compiler"), "-Wall", "-Werror", "-o", tmp_path / "bot", source)
    seats = "--seats", "bridge,greedy", "--seed", "cpp", "--json"
    done = cardhall("play", "joker-poker", *seats, "--", "./bot", cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["status"]) == (0, "finished"), done.stderr


@pytest.mark.parametrize("how", ["flag", "plan"])
def test_a_tournament_names_such_a_bot_directly(how, tmp_path):
    (tmp_path / "bot.sh").write_text(FIRST_MOVE)
    (tmp_path / "a.toml").write_text('bots = [{name = "mine", bridge = "sh bot.sh"}, "greedy"]')
    bots = ["a.toml"] if how == "plan" else ["--bridge", "mine=sh bot.sh", "--bots", "greedy"]
    done = cardhall("tournament", *bots, *GAME, "--deals", 2, "--json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    standings = json.loads(done.stdout)["standings"]
    assert [(it["matches"], any(it["faults"].values())) for it in standings] == [(2, False)] * 2


def test_the_protos_that_are_written_out_are_the_sources(tmp_path):
    assert cardhall("protos", tmp_path).returncode == 0
    written, sources = (
        {path.relative_to(folder): path.read_text() for path in folder.rglob("*.proto")}
        for folder in (tmp_path, ROOT / "proto")
    )
    assert written == sources
    assert Path(v1.Update.DESCRIPTOR.file.name) in written
