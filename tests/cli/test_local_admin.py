"""Commands that can read a local server's database are its admin."""

import pytest

from cardhall.cli.own_server import own_server
from cardhall.client import Client, Player


@pytest.fixture
def match_id(address):
    with Client(address) as client:
        seats = [Player(name="Ann", player_id="ann"), None]
        return client.create_match("junipoak", seats, labels={"club": "north"}).match_id


def test_the_default_database_needs_no_flag(run, monkeypatch):
    with own_server("cardhall.db") as server, Client(server.address) as client:
        monkeypatch.setenv("CARDHALL_SERVER", server.address)
        match = client.create_match("junipoak", [Player(player_id="a"), None], labels={"k": "v"})
        (listed,) = run("matches", "--label", "k=v", "--json").json
        assert listed["labels"] == {"k": "v"}
        assert run("erase", "a", "--json").json == {"matches": 1}
        assert run("delete", match.match_id).code == 0
        assert run("matches", "--json").json == []


def test_another_database_must_be_named_and_must_be_the_servers(run, match_id, tmp_path):
    assert run("keys", "create", "other", "--db", "cardhall.db").code == 0
    assert [it["match_id"] for it in run("matches", "--json").json] == [match_id]
    run("erase", "ann").fails(1, "name the server's database with --db")
    run("erase", "ann", "--db", "./cardhall.db").fails(1, "is not the database of the server")
    run("erase", "ann", "--db", "missing.db").fails(1, "there is no such database")
    assert not (tmp_path / "missing.db").exists()
    assert run("erase", "ann", "--db", "served.db", "--json").json == {"matches": 1}


def test_no_local_key_goes_to_an_address_that_may_be_another_machines(run, address, match_id):
    elsewhere = f"dns:///{address}"
    run("erase", "ann", "--db", "served.db", "--server", elsewhere).fails(1, "pass one with --key")
