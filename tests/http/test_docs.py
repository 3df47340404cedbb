"""The lines in docs/browsers.md, run as they stand against a server's own ports."""

import json
import os
import re
from pathlib import Path

from cardhall import v1
from cardhall.client import Player
from tests.support.toolchains import ROOT, need, run

PAGE = (ROOT / "docs/browsers.md").read_text()


def run_sections(server, program, *titles):
    sections = [section for section in PAGE.split("\n## ") if section.startswith(titles)]
    script = "".join(re.findall(r"```sh\n(.*?)```", "".join(sections), re.S))
    script = script.replace("127.0.0.1:8080", server.http_address)
    script = script.replace("127.0.0.1:50051", server.address)
    need("curl")
    path = os.pathsep.join([str(Path(need(program)).parent), os.environ["PATH"]])
    return run("bash", "-ec", script, env={"PATH": path})


def own_moves(server):
    with server.connect() as client:
        (match,) = client.list_matches()
        events = next(client.watch(match.match_id)).events
    return sum(event.move_made.cause == v1.MoveMade.CAUSE_PLAYER for event in events)


def test_curl_plays_a_move(server_process):
    assert '"legalMoves"' in run_sections(server_process, "curl", "A move with curl")
    assert own_moves(server_process) == 1


def test_grpcurl_plays_the_next_and_watches(server_process):
    printed = run_sections(server_process, "grpcurl", "A move with curl", "A move with grpcurl")
    assert '"CAUSE_PLAYER"' in printed
    assert own_moves(server_process) == 2


def test_the_websocket_script_plays_a_match(server_process):
    script = re.search(r"```js\n(.*?)```", PAGE, re.S)[1]
    with server_process.connect() as client:
        match = client.create_match("joker-poker", [Player(), "greedy"], options={"max_rolls": 3})
        script = f"const token = {json.dumps(match.seats[0].token)};\n{script}"
        script = script.replace("127.0.0.1:8080", server_process.http_address)
        run(need("node"), "--experimental-websocket", "--eval", script)
        assert client.get_match(match).status == v1.MATCH_STATUS_FINISHED


def test_the_error_shown_is_the_one_given(server_process):
    printed = run_sections(server_process, "curl", "A move with curl", "Errors")
    given = json.loads(printed[printed.index('{"code"') :])
    given["details"][0]["value"] = "…"
    assert given == json.loads(re.search(r"```json\n(.*?)```", PAGE, re.S)[1])
