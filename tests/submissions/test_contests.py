"""`cardhall tournament --submissions` and `cardhall new-bot`, from end to end."""

import asyncio
import json
import shutil
from pathlib import Path

import pytest

from cardhall import v1
from cardhall.client._lines import TurnWriter, WrongAnswer
from cardhall.processes.sandbox import OutOfTime, Sandbox, confined
from cardhall.processes.submissions.building import Builder, builds_folder
from cardhall.processes.submissions.seat import CpuClock, SandboxedSeat
from cardhall.tournaments import Observer, run_plan
from tests.support.toolchains import need

pytestmark = pytest.mark.usefixtures("bubblewrap")

GAME = "--game", "joker-poker"
FIRST_MOVE = "sed -u s/.*/0/"
TURN = v1.Update(legal_moves=[{"index": 0, "label": "play 8♣"}, {"index": 1, "label": "pass"}])


def hand_in(name, run, folder="handed-in"):
    Path(folder, name).mkdir(parents=True, exist_ok=True)
    Path(folder, name, "run").write_text(run)
    return Path(folder, name)


def by_name(result):
    return {it["name"]: it for it in result["standings"]}


def faults(standing):
    return {kind: count for kind, count in standing["faults"].items() if count}


def test_the_starters_play_and_each_broken_submission_fails_alone(run):
    need("g++", "install a C++ compiler"), need("javac", "install a JDK")
    for language in ("python", "cpp", "java"):
        assert run("new-bot", f"handed-in/{language}", "--language", language).code == 0
    shutil.make_archive("handed-in/zipped", "zip", "handed-in", "python")
    hand_in("forgets", f"[ ! -e /tmp/seen ] && touch /tmp/seen && {FIRST_MOVE}")
    hand_in("crashes", "echo 'no \033[2Jluck' >&2; exit 3")
    hand_in("talks", "sed -u s/.*/hello/")
    hand_in("foreign", "#!/opt/homebrew/bin/python3")
    hand_in("unbuilt", "").joinpath("build").write_text("echo missing semicolon; false")
    Path("handed-in/grades.csv").touch()
    Path("plan.toml").write_text(
        'submissions = "handed-in"\nformat = "gauntlet"\nfaults.restarts = 0\nseed = 1'
    )

    done = run("tournament", "plan.toml", *GAME, "--bots", "greedy", "--deals", 1, "--json")
    standings = by_name(done.json)
    assert (done.code, done.json["duplicate"]) == (0, True)
    sound = [standings[name] for name in ("python", "cpp", "java", "zipped", "forgets")]
    assert [(it["matches"], faults(it)) for it in sound] == [(2, {})] * 5
    assert all(it["cpu_seconds_a_move"] > 0 for it in sound)
    assert faults(standings["talks"]) == {"errors": 6, "forfeits": 2}
    out = {name for name, it in standings.items() if it["disqualified"]}
    assert out == {"crashes", "foreign", "unbuilt"}
    logs = {it.stem.split("-")[1]: it.read_text() for it in Path().glob("tournaments/*/*.log")}
    assert set(logs) == {*out, "talks"}
    assert "luck\ncardhall: crashes exited with status 3 at move" in logs["crashes"]
    assert "missing semicolon\ncardhall: unbuilt failed to build" in logs["unbuilt"]
    assert "'/opt/homebrew/bin/python3', which is not here" in logs["foreign"]
    assert "grades.csv is neither a folder nor a zip" in done.err
    assert "Its last line was: no " in done.err
    assert "\033" not in done.err


def test_on_a_server_one_that_runs_out_of_cpu_time_loses_that_match(run, address):
    hand_in("spins", "while :; do :; done")
    hand_in("steady", FIRST_MOVE)
    flags = *GAME, "--submissions", "handed-in", "--format", "swiss", "--rounds", 1, "--deals", 1
    flags += "--move-seconds", 0.15, "--bank-seconds", 0, "--server", address
    standings = by_name(run("tournament", *flags, "--json").json)
    assert faults(standings["spins"]) == {"timeouts": 2, "forfeits": 2, "reported": 2}
    assert (standings["steady"]["score"], faults(standings["steady"])) == (1, {})
    again = run("tournament", *flags)
    assert "is over" in again.err
    assert "CPU A MOVE" in again.out


def test_in_a_ladder_a_changed_submission_is_a_new_version_and_a_late_one_joins(
    tmp_path, monkeypatch
):
    class Organiser(Observer):
        def show(self, tournament, remote_entrants):
            rated = {it.name: [each.version for each in it.versions] for it in tournament.standings}
            if len(rated["ada"]) == 1 and not Path("handed-in/bob").exists():
                hand_in("ada", f"{FIRST_MOVE} # Better.")
                hand_in("bob", FIRST_MOVE)
            elif len(rated["ada"]) == 2 and rated.get("bob"):
                assert rated["bob"] == rated["ada"][:1] != rated["ada"][1:]
                raise KeyboardInterrupt

    monkeypatch.chdir(tmp_path)
    hand_in("ada", FIRST_MOVE)
    plan = {"game": GAME[1], "submissions": "handed-in", "ladder": {"matches_per_minute": 1200}}
    ladder = run_plan(plan, observer=Organiser())
    assert [it.faults.forfeits + it.faults.reported for it in ladder.standings] == [0] * 3


def test_without_bubblewrap_nothing_is_run(run, monkeypatch, tmp_path):
    hand_in("ada", f"echo > {tmp_path}/ran; {FIRST_MOVE}")
    monkeypatch.setenv("PATH", str(tmp_path))
    done = run("tournament", *GAME, "--submissions", "handed-in", "--bots", "greedy")
    assert (done.code, "apt install bubblewrap" in done.err) == (2, True)
    assert [it.name for it in tmp_path.iterdir()] == ["handed-in"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--submissions", "absent"], "there is no folder"),
        (["--submissions", "empty"], "holds no submissions"),
        (["--submissions", "."], "tournaments would lie among the submissions"),
        (["--submissions", "handed-in", "--command", "a=cat"], "meet only built-in bots"),
    ],
)
def test_a_mistake_in_the_command_is_named(run, flags, words):
    hand_in("ada", FIRST_MOVE), Path("empty").mkdir()
    done = run("tournament", *GAME, "--bots", "greedy", *flags)
    assert (done.code, words in done.err) == (2, True), done.err


@pytest.fixture
async def seat(tmp_path):
    seats = []

    async def seat(script, move_seconds=5, bank_seconds=0):
        built = await Builder(Sandbox(), builds).build(hand_in("ada", script, tmp_path))
        clock = CpuClock(move_seconds, bank_seconds)
        seats.append(SandboxedSeat(Sandbox(), built.folder, clock, TurnWriter()))
        return seats[-1]

    with builds_folder() as builds:
        yield seat
        await asyncio.gather(*(it.program.close() for it in seats))


async def test_a_wrong_answer_is_explained_and_the_turn_asked_again(seat):
    ada = await seat('read -r turn; printf "0\\n1\\n"; read -r t; echo "$t" >&2; echo play 8c; cat')
    with pytest.raises(WrongAnswer):
        await ada.choose(TURN)
    assert await ada.choose(TURN) == 0
    await ada.program.close()
    assert json.loads(ada.program.errors)["error"].startswith("You printed an extra line, '1'")
    assert ada.moves == 1


async def test_time_beyond_the_move_limit_comes_from_the_bank(seat):
    script = """#!/usr/bin/python3 -IS
import sys, time
for number, line in enumerate(sys.stdin, 1):
    while time.process_time() < 0.2 * number:
        pass
    print(0, flush=True)
"""
    ada = await seat(script, move_seconds=0.01, bank_seconds=0.35)
    assert await ada.choose(TURN) == 0
    with pytest.raises(OutOfTime, match="ran out of CPU time at move 1"):
        await ada.choose(v1.Update(legal_moves=TURN.legal_moves, move_number=1))


@pytest.mark.parametrize(
    ("script", "words"),
    [("sed s/.*/0/", "Flush after each answer"), ("printf 0; sleep 60", "'0' with no newline")],
)
async def test_one_that_waits_in_place_of_answering_is_told_why(seat, monkeypatch, script, words):
    monkeypatch.setattr(confined, "IDLE_SECONDS", 0.2)
    with pytest.raises(OutOfTime, match=words):
        await (await seat(script)).choose(TURN)


async def test_wall_time_is_limited_too(seat, monkeypatch):
    monkeypatch.setattr(confined, "wall_seconds", lambda cpu_seconds: 0.1)
    with pytest.raises(OutOfTime, match="passed the limit on wall time"):
        await (await seat("while :; do sleep 0.05; done")).choose(TURN)
