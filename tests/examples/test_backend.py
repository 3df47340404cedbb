"""examples/backend, through restarts of itself and of its server, and a restore."""

import re
from urllib.error import HTTPError

import pytest

from tests.support.backups import SqliteBackup
from tests.support.example_backend import Backend, User
from tests.support.servers import cardhall


def leaderboard_after(user, matches):
    while (rows := user.leaderboard())[0][2] < matches:
        pass
    return [row for row in rows if row[2]]


def test_turns_and_ratings_outlast_restarts_of_both_sides(server_process, tmp_path):
    key = cardhall("keys", "create", "site", "--db", server_process.db).stdout.strip()
    with Backend(tmp_path / "users.db", server_process.address, key) as backend:
        ann, ben, stranger = [User(backend, name) for name in ("Ann", "<Ben>", "Cy")]
        first, second, third = [ann.challenge("<Ben>") for _ in range(3)]
        assert (sorted(ann.turns()), ben.turns()) == (sorted([first, second, third]), [])
        ann.move(first)
        assert (sorted(ann.turns()), ben.turns()) == (sorted([second, third]), [first])
        with pytest.raises(HTTPError, match="404"):
            stranger.open(first)
        with pytest.raises(HTTPError, match="403"):
            User(backend, "Ann", "a guess")

        ben.open(f"{third}/resign", sure="yes")
        assert leaderboard_after(ann, 1) == [("Ann", 1516, 1), ("&lt;Ben&gt;", 1484, 1)]

        backend.kill()
        with server_process.connect(api_key=key) as client:  # It ends while the site is down.
            client.forfeit_seat(second.removeprefix("/matches/"), 1)
        server_process.kill()
        backend.start()
        server_process.start()
        assert [row[1:] for row in leaderboard_after(ann, 2)] == [(1531, 2), (1469, 2)]

        server_process.kill()
        server_process.start()
        assert ben.turns() == [first]
        ben.move(first)
        ben.open(f"{first}/resign", sure="yes")
        assert [row[1:] for row in leaderboard_after(ann, 3)] == [(1544, 3), (1456, 3)]
        assert "Ann: place 1" in ann.open(first)

        # A restore takes away two more wins of Ann's: one match goes on, and the other never was.
        set_back = ann.challenge("<Ben>")
        backup = SqliteBackup(server_process.db)
        for path in (set_back, ann.challenge("<Ben>")):
            ben.open(f"{path}/resign", sure="yes")
        leaderboard_after(ann, 5)
        server_process.kill()
        backup.restore()
        server_process.start()
        ann.open(f"{set_back}/resign", sure="yes")
        while (rows := ann.leaderboard())[0][2] != 4:
            pass
        assert [rows[0], rows[-1]] == [("Ann", 1524, 4), ("&lt;Ben&gt;", 1476, 4)]


def test_the_site_behaves_as_people_expect(server_process, tmp_path):
    key = cardhall("keys", "create", "site", "--db", server_process.db).stdout.strip()
    with Backend(tmp_path / "users.db", server_process.address, key) as backend:
        ann, _, _, phone = [User(backend, name) for name in ("Ann", "<Ben>", "Cy", " ann ")]
        assert [user["name"] for user in backend.users()] == ["<Ben>", "Ann", "Cy"]
        match, again, other = [
            ann.challenge(name, "one form") for name in ("<Ben>", "<Ben> ", "Cy")
        ]
        assert match == again != other
        assert sorted(ann.turns()) == sorted(phone.turns()) == sorted([match, other])

        ann.move(match)
        page = ann.open(match)
        assert re.search(r'id="hand">.*?class="card"', page, re.S)
        assert re.search(r"<li>Ann: \w+", page)
        assert "Waiting for &lt;Ben&gt;" in page
        assert not re.search(r"Seat \d|<Ben>", page)

        assert "Resign this match?" in ann.open(f"{other}/resign")
        assert other in ann.turns()
        with pytest.raises(HTTPError) as refused:
            ann.open(f"{match}/move", move_number=9, index=0)
        assert '<p role="alert">That turn has already been played.' in refused.value.read().decode()
