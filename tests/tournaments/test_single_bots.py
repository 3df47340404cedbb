"""One program in `play`, `debug` and `tournament`."""

import asyncio
import json
import re
import shlex
import sys
import tomllib
from pathlib import Path

import pytest
import trustme

from cardhall.client import Client, Player, run_bot
from cardhall.processes import BotProcess, Endpoint
from cardhall.tournaments.files.plan import read_plan
from tests.support.toolchains import run as succeed
from tests.tournaments.organizer import organize
from tests.tournaments.test_command import BOT

ROOT = Path(__file__).parents[2]
PLAY = ["play", "joker-poker", "--seed", "test", "--option", "max_rolls=10", "--log", "log.jsonl"]
SPY = """
import json
from google.protobuf.json_format import MessageToDict
from cardhall.client import run_bot

events = []
def bot(turn):
    events.extend(MessageToDict(it.game_event) for it in turn.events if it.HasField("game_event"))
    seen = [events, MessageToDict(turn.view), [it.label for it in turn.legal_moves], turn.seat]
    with open("seen.jsonl", "a") as file:
        print(json.dumps([turn.move_number, seen]), file=file)
    return turn.legal_moves[-1]
run_bot(bot)
"""


@pytest.mark.slow
def test_debug_hands_a_bot_exactly_what_it_saw_in_play(run):
    spy, seen = ["--", sys.executable, "-c", SPY], Path("seen.jsonl")
    assert run(*PLAY, "--private", "--seats", "greedy,command", *spy).code == 0
    move, in_play = json.loads(seen.read_text().splitlines()[3])
    seen.unlink()

    result = run("debug", "log.jsonl", "--seat", 1, "--at", move, "--json", *spy).json
    assert json.loads(seen.read_text().splitlines()[0]) == [move, in_play]
    assert result["move"] == result["logged_move"] == in_play[2][-1]

    run("debug", "log.jsonl", "--seat", 0, "--at", move, *spy).fails(2, "seat 0's nearest: ")
    run("debug", "log.jsonl", "--at", 9999, *spy).fails(2, "--at must be below")
    refused = run("debug", "log.jsonl", "--at", move, "--", *BOT, "cheat")
    assert refused.code == 1
    assert "the server refused its move: there is no legal move 999" in refused.err


def test_a_command_that_dies_in_play_resigns(run):
    done = run(*PLAY, "--json", "--", "false")
    assert (done.code, json.loads(done.out)["ranks"]) == (1, [2, 1])
    assert "the command in seat 0 exited with status 1" in done.err
    run(*PLAY, "--seats", "command,greedy").fails(2, "a command seat and a command go together")


def test_run_bot_takes_an_async_bot_and_explains_a_bad_token(address, monkeypatch):
    async def bot(turn):
        return 0

    with pytest.raises(SystemExit, match="set CARDHALL_TOKEN"):
        run_bot(bot)
    with Client(address) as client:
        [seat] = client.create_match("joker-poker", [Player(), "random"]).seats
    monkeypatch.setenv("CARDHALL_TOKEN", seat.token)
    assert list(run_bot(bot)) == [seat.match_id]
    monkeypatch.setenv("CARDHALL_TOKEN", "entrant.x")
    with pytest.raises(SystemExit, match="did not issue that token"):
        run_bot(bot)


@pytest.mark.slow
async def test_a_bot_is_told_how_to_reach_a_server_with_tls(site, tmp_path):
    authority, files = trustme.CA(), [tmp_path / name for name in ("ca.pem", "server.pem")]
    authority.cert_pem.write_to_path(files[0])
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(files[1])
    await site.restart(tls_cert=files[1], tls_key=files[1])
    site.client = site.connect(tls=authority.cert_pem.bytes())
    organizer = await (await organize(site, "ada", "greedy")).start()
    with BotProcess(BOT, Endpoint(site.address, tls_ca=files[0]), organizer.tokens["ada"]) as bot:
        assert await asyncio.to_thread(bot.ending, None) == "exited with status 0"
    assert (await organizer.standings())["ada"].matches == 2


def test_a_trained_policy_enters_a_tournament(run):
    pytest.importorskip("pettingzoo")
    succeed(sys.executable, ROOT / "examples/train_policy.py", "--rounds", 50, "--games", 2)
    learner = shlex.join([sys.executable, str(ROOT / "examples/enter_policy.py"), "policy.npz"])
    command = ["tournament", "--game", "junipoak", "--option", "max_rounds=1", "--deals", 4]
    result = run(*command, "--bots", "random", "--command", f"learner={learner}", "--json").json
    assert [(it["matches"], any(it["faults"].values())) for it in result["standings"]] == [
        (4, False)
    ] * 2


@pytest.mark.slow
def test_the_manuals_bot_and_plan_run(run, monkeypatch):
    manual = (ROOT / "docs/tournaments.md").read_text()
    plans = re.findall(r"```toml\n(.*?)```", manual, re.S)
    assert len([read_plan(tomllib.loads(plan), Path()) for plan in plans]) == 2
    Path("bot.py").write_text(re.findall(r"```python\n(.*?)```", manual, re.S)[0])
    Path("league.toml").write_text(plans[0].replace('"search"', '"random"'))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    result = run("tournament", "league.toml", "--deals", 1, "--json").json
    assert [(it["matches"], any(it["faults"].values())) for it in result["standings"]] == [
        (2, False)
    ] * 3
