"""matches, export, import, replay, verify, and the commands that administer a server."""

import csv
import gzip
import io
import json
import re
from pathlib import Path

import pytest

from cardhall.client import Client, Player
from cardhall.engine import GAME_IDS, get_game
from cardhall.match.log import log_lines, read_logs, verify
from cardhall.match.position import Position
from cardhall.match.replay.loop import full_entry, redo
from cardhall.service import Limits
from cardhall.service.embedded import embedded_server
from tests.write_golden import EVERY_ENTRY, golden_log

POKER = golden_log("joker-poker")
LOG = next(read_logs(POKER))


@pytest.mark.parametrize("game_id", GAME_IDS)
def test_replay_tells_every_move(run, game_id):
    told = run("replay", golden_log(game_id)).out
    moves = verify(next(read_logs(golden_log(game_id)))).move_number
    assert told.startswith(get_game(game_id).title)
    assert re.findall(r"^ +(\d+)\. player \d \(\d\): ", told, re.M) == [
        str(n + 1) for n in range(moves)
    ]


def test_replay_tells_what_happened_around_the_game(run):
    first, fork = (log.header.match_id for log in read_logs(EVERY_ENTRY))
    told = run("replay", EVERY_ENTRY)
    assert "choose another with --match" in told.err
    for said in (
        "Seat 0 is open again",
        "has a new token",
        "60.0 s go back",
        "(out of time)",
        "forfeits on time",
    ):
        assert said in told.out
    told = run("replay", EVERY_ENTRY, "--match", fork)
    for said in (f"forked from {first} at move 4", "shuffled again", "it is aborted"):
        assert said in told.out


def test_replay_as_one_seat_hides_the_others_cards(run):
    deals = [
        re.findall(r"is dealt (.*)\.", run("replay", POKER, *seat).out)
        for seat in ([], ["--seat", 1])
    ]
    assert len(deals[0][0].split()) == 7
    assert deals[1] == ["7 cards", deals[0][1]]


def test_replay_at_one_move(run):
    whole, own = (
        run("replay", POKER, "--at", 2).out,
        run("replay", POKER, "--at", 2, "--seat", 0).out,
    )
    assert "   2. player 1 (1): " in whole
    assert "   3. " not in whole
    assert (
        re.search(r"In player 0 \(0\)'s hand: (.*)", whole)[1] == re.search(r"Hand: (.*)", own)[1]
    )
    assert "In the draw pile" not in own
    assert run("replay", POKER, "--at", 0, "--json").json["position"]["move_number"] == 0
    run("replay", POKER, "--at", 999).fails(2, "so no move 999")
    run("replay", POKER, "--seat", 2).fails(2, "seat must be from 0 to 1")
    run("replay", POKER, "--match", "other").fails(1, "has no match other")
    run("replay", "absent.jsonl").fails(1, "absent.jsonl: No such file")


def test_verify_names_the_first_wrong_entry_and_goes_on_to_the_rest(run):
    lines = POKER.read_text().splitlines(keepends=True)
    Path("bad.jsonl").write_text("".join(lines[:7] + lines[8:] + lines))
    checked = run("verify", "bad.jsonl", "absent.jsonl", POKER, "--json")
    assert checked.code == 1
    assert f"bad.jsonl: match {LOG.header.match_id}, entry 7: it is missing" in checked.err
    assert [(it["ok"], it.get("entry")) for it in json.loads(checked.out)] == [
        (False, 7),
        (True, None),
        (False, None),
        (True, None),
    ]
    run("replay", "bad.jsonl").fails(1, "entry 7")


@pytest.mark.slow
def test_verify_with_a_server_tells_the_true_log_from_another_that_replays(run, address):
    run("verify", POKER).fails(1, "the server says: there is no match")
    run("import", POKER)
    assert run("verify", POKER).code == 0

    forged, position = type(LOG)(header=LOG.header), Position.opening(LOG.header)
    for entry in next(read_logs(POKER)).entries:
        entry.time.seconds += entry.number >= 9
        position = redo(position, entry)
        forged.entries.append(full_entry(position))
    assert verify(forged).digest != verify(LOG).digest
    Path("forged.jsonl").write_text("".join(log_lines(forged)))
    run("verify", "forged.jsonl").fails(
        1, "entry 9: it replays, but differs from the server's record"
    )
    run("import", "forged.jsonl").fails(1, "already has a different match")


@pytest.mark.slow
@pytest.mark.parametrize("limit", [{"message_bytes": 4500}, {"import_bytes": 50_000}], ids=str)
def test_a_file_too_large_for_one_upload_is_imported_in_several(run, limit):
    whole = "".join(golden_log(game_id).read_text() for game_id in GAME_IDS)
    Path("all.jsonl").write_text(whole)
    Path("cut.jsonl").write_text(whole[:-200])
    with embedded_server(limits=Limits(**limit)) as server:
        stopped = run("import", "cut.jsonl", "--server", server.address)
        assert (stopped.code, "cut.jsonl: match" in stopped.err) == (1, True)
        first = int(re.match(r"Imported (\d) logs? first", stopped.err)[1])
        done = run("import", "all.jsonl", "--server", server.address, "--json").json
    assert (len(done["present"]), len(done["imported"])) == (first, 4 - first)
    with embedded_server(limits=Limits(**dict.fromkeys(limit, 1000))) as server:
        run("import", "all.jsonl", "--server", server.address).fails(1, *limit)


@pytest.mark.slow
def test_import_export_and_list(run, address):
    files = [golden_log(game_id) for game_id in GAME_IDS]
    Path("cut.jsonl").write_text(POKER.read_text()[:-200])
    run("import", *files, "cut.jsonl").fails(1, "cut.jsonl: match")
    assert run("matches", "--json").json == []
    assert [len(run("import", *files, "--json").json["imported"]) for _ in range(2)] == [4, 0]

    assert [it["match_id"] for it in run("matches", "--game", "joker-poker", "--json").json] == [
        LOG.header.match_id
    ]
    assert len(run("matches", "--status", "finished", "--most", 3).out.splitlines()) == 4
    assert run("matches", "--until", "2020-01-01", "--json").json == []
    assert (
        run(
            "export", "--game", "joker-poker", "--since", "2020-01-01T12:00Z", "-o", "out.jsonl.gz"
        ).code
        == 0
    )
    assert (
        gzip.decompress(Path("out.jsonl.gz").read_bytes()).splitlines()[1:]
        == POKER.read_bytes().splitlines()[1:]
    )


@pytest.mark.slow
def test_a_failed_export_leaves_the_old_file_whole(run, address):
    run("import", POKER)
    Path("out.jsonl").write_text("precious")
    run("export", LOG.header.match_id, "a" * 16, "-o", "out.jsonl").fails(1, "there is no match")
    assert [path.read_text() for path in Path().glob("out*")] == ["precious"]


@pytest.mark.slow
def test_export_as_tables(run, address):
    with Client(address) as client:
        seats = [Player(name="=1+1", player_id="p"), "greedy"]
        match = client.create_match("joker-poker", seats, labels={"club": "north"})
        outcome = client.play(lambda update: 0, match.seats[0])
        moves = client.get_match(match).move_number
    run("import", POKER)

    def table(*flags):
        return list(csv.DictReader(io.StringIO(run("export", "--db", "served.db", *flags).out)))

    rows = table("--format", "matches-csv", "--label", "club=north", "--player-ids")
    assert [(it["name"], it["player_id"], it["bot"]) for it in rows] == [
        ("'=1+1", "p", ""),
        ("", "", "greedy"),
    ]
    assert [int(it["rank"]) for it in rows] == outcome.ranks
    rows = table("--format", "moves-csv", "--player", "p")
    assert [int(it["move_number"]) for it in rows] == list(range(moves))
    assert {(it["seat"], it["cause"]) for it in rows} == {("0", "player"), ("1", "bot")}


@pytest.mark.slow
def test_keys_take_effect_on_a_running_server(run, address, monkeypatch):
    monkeypatch.setenv("CARDHALL_DB", "served.db")
    reader = run("keys", "create", "reader", "--scope", "read", "--json").json
    admin = run("keys", "create", "admin", "--scope", "admin").out.strip()
    assert run("import", POKER, "--key", admin).code == 0
    run("matches", "--db", "cardhall.db").fails(1, "pass one with --key")
    run("delete", LOG.header.match_id, "--key", reader["key"]).fails(
        1, "this API key is not enough"
    )

    assert run(
        "erase", "--match", LOG.header.match_id, "--seat", 0, "--key", admin, "--json"
    ).json == {"matches": 1}
    (match,) = run("matches", "--key", reader["key"], "--json").json
    assert [seat["name"] for seat in match["seats"]] == ["", "player 1"]
    assert run("delete", LOG.header.match_id, "--key", admin).code == 0
    assert run("matches", "--key", admin, "--json").json == []

    assert run("keys", "revoke", reader["id"]).code == 0
    listed = run("keys", "list", "--json").json
    assert {key["name"]: bool(key["revoked"]) for key in listed} == {"reader": True, "admin": False}
    assert admin not in run("keys", "list").out + str(listed)
    run("keys", "revoke", "other").fails(1, "no key with that id")
    run("keys", "list", "--db", "absent.db").fails(1, "there is no database absent.db")
