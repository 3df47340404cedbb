"""The commands for a backend: feed, matches and keys rotate."""

import json
import subprocess
import sys
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock
from standardwebhooks import Webhook

from cardhall import v1
from cardhall.cli.failures import Failure
from cardhall.cli.relay import webhooks
from cardhall.client import Client, Player
from tests.support.backups import SqliteBackup
from tests.support.play import about

SECRET = f"whsec_{b64encode(b'a secret of thirty-two bytes....').decode()}"


@pytest.fixture
def key(run, address, tmp_path, monkeypatch):
    made = run("keys", "create", "site", "--db", tmp_path / "served.db", "--json").json
    monkeypatch.setenv("CARDHALL_KEY", made["key"])
    return made


@pytest.fixture
def backend(address, key):
    with Client(address, api_key=key["key"]) as client:
        yield client


@pytest.fixture
def receiver(monkeypatch):
    """It answers with each of its `statuses`, and then with 204. Its `waits` are the sender's."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            event = Webhook(SECRET).verify(body, dict(self.headers))
            server.events.append((self.headers["webhook-id"], event))
            server.before_answering(self.wfile)
            self.send_response_only(server.statuses.pop(0) if server.statuses else 204)
            self.send_header("location", "/elsewhere")
            self.send_header("retry-after", server.retry_after)
            self.end_headers()

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.events, server.statuses, server.waits = [], [], []
        server.retry_after, server.before_answering = "", lambda _: None
        clock = SimpleNamespace(sleep=server.waits.append, time=lambda: 784111777)
        monkeypatch.setattr(webhooks, "time", clock)
        url = f"http://127.0.0.1:{server.server_port}/hook"
        server.command = "feed", "--webhook-secret", SECRET, "--post", url
        server.other_command = *server.command[:-1], f"{url}2"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def start(backend):
    return backend.create_match("joker-poker", [Player(player_id="a"), Player(player_id="b")])


def abort(backend, match):
    backend.call(backend.matches.AbortMatch, *about(v1.AbortMatchRequest, match))


def lines(result):
    assert result.code == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


def test_it_prints_lines_and_goes_on_from_a_cursor_with_a_rotated_key(run, backend, key, tmp_path):
    match = start(backend)
    (line,) = lines(run("feed"))
    assert (line["match_id"], line["status"], line["seat_to_act"]) == (match.match_id, "running", 0)
    assert [seat["player_id"] for seat in line["seats"]] == ["a", "b"]
    assert lines(run("feed", "--after", line["cursor"])) == []
    run("feed", "--after", "7").fails(2, "is not a cursor")

    abort(backend, match)
    flags, first_id = ("--db", tmp_path / "served.db", "--json"), key["id"]
    for _ in range(2):
        key = run("keys", "rotate", key["id"], *flags).json
    assert (key["rotated_from"], key["scopes"]) == (first_id, ["create", "read"])
    (line,) = lines(run("feed", "--after", line["cursor"], "--key", key["key"]))
    assert line["status"] == "aborted"
    run("keys", "rotate", "absent", *flags).fails(1, "has no key with that id")


def test_matches_lists_a_players_turns_endings_and_changes(run, backend):
    def listed(*flags):
        return [it["match_id"] for it in run("matches", *flags, "--json").json]

    older, newer = start(backend), start(backend)
    assert listed() == [newer.match_id, older.match_id]
    abort(backend, older)
    assert listed("--by-change") == [older.match_id, newer.match_id]
    assert (listed("--waiting-for", "a"), listed("--waiting-for", "b")) == ([newer.match_id], [])
    assert listed("--ended-since", "2020-01-01") == [older.match_id]
    assert listed("--ended-before", "2020-01-01") == []


def test_following_prints_each_line_as_it_comes(backend):
    match, command = start(backend), [sys.executable, "-m", "cardhall.cli", "feed", "--follow"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert json.loads(process.stdout.readline())["status"] == "running"
            abort(backend, match)
            assert json.loads(process.stdout.readline())["status"] == "aborted"
        finally:
            process.kill()


def test_webhooks_are_signed_retried_and_not_sent_again(run, backend, receiver):
    match = start(backend)
    receiver.statuses += [500, 302]
    assert run(*receiver.command).code == 0
    assert receiver.events == [receiver.events[0]] * 3
    abort(backend, match)
    assert run(*receiver.command).code == 0
    (first_id, first), (last_id, last) = receiver.events[2:]
    assert (first["type"], last["type"]) == ("match.updated", "match.ended")
    assert first_id != last_id
    assert receiver.waits == [1, 2]


def test_each_receiver_has_a_cursor_of_its_own(run, backend, receiver):
    start(backend)
    for command in (receiver.command, receiver.other_command) * 2:
        assert run(*command).code == 0
    assert receiver.events == [receiver.events[0]] * 2


def test_a_cursor_file_is_never_shared(run, backend, receiver):
    start(backend)
    shared = "--cursor-file", "shared"
    with FileLock("shared.lock"):
        run(*receiver.command, *shared).fails(1, "another cardhall feed is using shared")
    assert run(*receiver.command, *shared).code == 0
    for other in (receiver.other_command, ["feed"]):
        run(*other, *shared).fails(1, "keeps the place of another receiver")

    cursor = Path("shared").read_text().splitlines()[0]
    assert run(*receiver.other_command, *shared, "--after", cursor).code == 0
    start(backend)
    assert run(*receiver.other_command, *shared).code == 0
    assert len(receiver.events) == 2


@pytest.mark.parametrize("flags", [(), ("--cursor-file", "cardhall-feed.cursor")])
def test_a_cursor_file_that_names_no_receiver_goes_to_the_first(run, backend, receiver, flags):
    start(backend)
    (line,) = lines(run("feed"))
    Path("cardhall-feed.cursor").write_text(f"{line['cursor']}\n")
    assert run(*receiver.command, *flags).code == 0
    assert receiver.events == []
    assert run(*receiver.other_command).code == 0
    assert len(receiver.events) == 1


def test_a_retry_waits_as_long_as_the_receiver_asks(receiver):
    waits = {
        "120": 120,
        "Sun, 06 Nov 1994 08:51:07 GMT": 90,
        "Sun Nov  6 08:49:00 1994": 1,
        "9" * 30: 3600,
        "soon": 1,
    }
    sender = webhooks.WebhookSender(receiver.command[-1], SECRET, 2, print)
    for receiver.retry_after in waits:
        receiver.statuses.append(429)
        sender.send("msg_1", {})
    assert receiver.waits == list(waits.values())


def test_an_interim_answer_is_not_the_answer(run, backend, receiver):
    start(backend)
    receiver.before_answering = lambda out: out.write(
        b"HTTP/1.1 102 Processing\r\n\r\nHTTP/1.1 103 Early Hints\r\nlink: </a>\r\n\r\n"
    )
    assert run(*receiver.command).code == 0
    assert len(receiver.events) == 1


def test_an_answer_that_never_ends_is_given_up(receiver, monkeypatch):
    def trickle(out):
        out.write(b"HTTP/1.1 200 OK\r\nx: ")
        while not given_up.wait(0.01):
            out.write(b"a")

    given_up, receiver.before_answering = threading.Event(), trickle
    monkeypatch.setattr(webhooks, "_TIMEOUT_SECONDS", 0.1)
    sender = webhooks.WebhookSender(f"{receiver.command[-1]}?hush", SECRET, 1, print)
    with pytest.raises(Failure, match=r"did not answer.*timed out") as failure:
        sender.send("msg_1", {})
    given_up.set()
    assert "hush" not in str(failure.value)


@pytest.mark.parametrize("statuses", [[503] * 5, [410]])
def test_an_item_that_was_not_taken_is_sent_by_the_next_run(run, backend, receiver, statuses):
    start(backend)
    receiver.statuses += statuses
    assert run(*receiver.command).code == 1
    assert run(*receiver.command).code == 0
    assert receiver.events == [receiver.events[0]] * (len(statuses) + 1)


def test_wrong_use(run):
    run("feed", "--post", "http://127.0.0.1/").fails(2, "needs --webhook-secret")
    run("feed", "--post", "127.0.0.1/hook", "--webhook-secret", SECRET).fails(2, "takes a URL")
    run("feed", "--post", "http://127.0.0.1/", "--webhook-secret", "whsec_x").fails(2, "base64")


def test_a_set_back_is_posted_under_an_id_of_its_own(run, backend, receiver, tmp_path):
    match = start(backend)
    assert run(*receiver.command).code == 0
    backup = SqliteBackup(tmp_path / "served.db")
    abort(backend, match)
    assert run(*receiver.command).code == 0
    backup.restore()
    assert run(*receiver.command).code == 0
    ids, (kept, lost, set_back, again) = zip(*receiver.events, strict=True)
    assert len(set(ids)) == 4
    assert [it["type"] for it in (lost, set_back)] == ["match.ended", "feed.set_back"]
    cursors = {"cursor": kept["data"]["cursor"], "lost_cursor": lost["data"]["cursor"]}
    assert set_back["data"] == {**cursors, "status": "set_back"}
    assert (again["data"]["match_id"], again["data"]["status"]) == (match.match_id, "running")
