import pytest

from cardhall.client import Client, Player


@pytest.fixture
def matches(address, tmp_path, monkeypatch):
    """Two that are over and one that is running, each with a label."""
    monkeypatch.setenv("CARDHALL_DB", str(tmp_path / "served.db"))
    with Client(address) as client:
        made = [
            client.create_match("joker-poker", [Player(), Player()], labels={"n": str(n % 2)})
            for n in range(3)
        ]
        for match in made[:2]:
            client.resign(match.seats[0])
    return [match.match_id for match in made]


def left(run):
    return {match["match_id"] for match in run("matches", "--json").json}


@pytest.mark.parametrize("typed", ["", "\n", "no\n"])
def test_it_counts_and_deletes_nothing_without_a_yes(run, matches, typed):
    asked = run("delete", "--game", "joker-poker", typed=typed)
    assert asked.code == 1
    assert "Keeping 1 match: unfinished" in asked.err
    assert "Delete 2 matches for good? [y/N]" in asked.err
    assert left(run) == set(matches)


def test_it_deletes_what_the_filters_find_and_is_over(run, matches):
    counted = run("delete", "--ended-before", "2999-01-01", "--dry-run", "--json").json
    assert counted == {"chosen": 2, "deleted": 0, "kept": 0}
    assert "Deleted 1 match." in run("delete", "--label", "n=0", typed="y\n").err
    assert left(run) == set(matches[1:])
    done = run("delete", "--game", "joker-poker", "--yes", "--json").json
    assert (done, left(run)) == ({"chosen": 1, "deleted": 1, "kept": 1}, {matches[2]})


def test_only_an_admin_is_asked(run, matches, monkeypatch):
    monkeypatch.delenv("CARDHALL_DB")
    run("delete", "--game", "joker-poker", typed="y\n").fails(1, "admin")


def test_a_mistake_never_chooses_more(run, matches, monkeypatch):
    monkeypatch.setenv("CARDHALL_GAME", "joker-poker")
    run("delete", "--yes").fails(2, "either match ids or filters")
    run("delete", matches[0], "--label", "n=1").fails(2, "either match ids or filters")
    run("delete", matches[0], "--dry-run").fails(2, "--dry-run goes with filters")
    run("delete", "--player", "", "--yes").fails(2, "--player is empty")
    assert left(run) == set(matches)
    assert run("delete", matches[2]).code == 0
    assert left(run) == set(matches[:2])


@pytest.mark.parametrize("text", ["30", "0d", "1.5h", "-1d", "1mo", "9999999d"])
def test_serve_refuses_an_unclear_time_to_keep_matches(run, monkeypatch, text):
    monkeypatch.setenv("CARDHALL_KEEP_MATCHES", text)
    run("serve").fails(2, "--keep-matches takes a whole number and s, m, h or d")
