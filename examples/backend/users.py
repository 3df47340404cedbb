"""All that this site stores: its users, their ratings over time, and its place in the feed."""

import hashlib
import hmac
import secrets
import sqlite3
from pathlib import Path

_ELO_STEP = 32
_TABLES = """
    CREATE TABLE IF NOT EXISTS users (
        id TEXT PRIMARY KEY, -- What Cardhall knows as the player id.
        name TEXT NOT NULL UNIQUE COLLATE NOCASE,
        salt BLOB NOT NULL,
        password_hash BLOB NOT NULL,
        rating REAL NOT NULL DEFAULT 1500,
        matches INTEGER NOT NULL DEFAULT 0
    );
    -- One for each device that has signed in.
    CREATE TABLE IF NOT EXISTS sessions (token TEXT PRIMARY KEY, user_id TEXT NOT NULL);
    -- A user's rating before the result that came with this cursor.
    CREATE TABLE IF NOT EXISTS past_ratings (
        cursor TEXT, user_id TEXT, rating REAL NOT NULL, PRIMARY KEY (cursor, user_id)
    );
    CREATE TABLE IF NOT EXISTS feed (cursor TEXT NOT NULL);
    INSERT INTO feed SELECT '' WHERE NOT EXISTS (SELECT * FROM feed);
"""


class Users:
    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path)
        self._db.row_factory = sqlite3.Row
        self._db.executescript(_TABLES)

    def sign_in(self, name: str, password: str) -> str | None:
        """A session for the cookie, or None for a wrong password. A new name is signed up."""
        user, session = self.named(name), secrets.token_urlsafe()
        salt = user["salt"] if user else secrets.token_bytes(16)
        hashed = hashlib.scrypt(password.encode(), salt=salt, n=2**14, r=8, p=1)
        if user and not hmac.compare_digest(hashed, user["password_hash"]):
            return None
        user_id = user["id"] if user else secrets.token_hex(8)
        with self._db:
            self._db.execute(
                "INSERT OR IGNORE INTO users (id, name, salt, password_hash) VALUES (?, ?, ?, ?)",
                (user_id, name, salt, hashed),
            )
            self._db.execute("INSERT INTO sessions VALUES (?, ?)", (session, user_id))
        return session

    def named(self, name: str) -> sqlite3.Row | None:
        return self._db.execute("SELECT * FROM users WHERE name = ?", (name,)).fetchone()

    def with_session(self, session: str) -> sqlite3.Row | None:
        query = "SELECT users.* FROM users JOIN sessions ON user_id = id WHERE token = ?"
        return self._db.execute(query, (session,)).fetchone()

    def leaderboard(self) -> list[sqlite3.Row]:
        return self._db.execute("SELECT * FROM users ORDER BY rating DESC LIMIT 50").fetchall()

    def cursor(self) -> str:
        return self._db.execute("SELECT cursor FROM feed").fetchone()[0]

    def record_result(self, ranks: dict[str, int], cursor: str) -> None:
        """Ranks are by user id. The cursor is in the same transaction, so each counts once."""
        with self._db:
            self._db.execute("UPDATE feed SET cursor = ?", (cursor,))
            players = [
                user
                for user_id in ranks
                for user in self._db.execute("SELECT * FROM users WHERE id = ?", (user_id,))
            ]
            if len(players) != 2:
                return  # It was not a match between two of this site's users.
            for user, other in (players, players[::-1]):
                mine, theirs = ranks[user["id"]], ranks[other["id"]]
                score = 0.5 if mine == theirs else float(mine < theirs)
                expected = 1 / (1 + 10 ** ((other["rating"] - user["rating"]) / 400))
                past = cursor, user["id"], user["rating"]
                self._db.execute("INSERT INTO past_ratings VALUES (?, ?, ?)", past)
                self._db.execute(
                    "UPDATE users SET rating = rating + ?, matches = matches + 1 WHERE id = ?",
                    (_ELO_STEP * (score - expected), user["id"]),
                )

    def set_back(self, cursor: str) -> None:
        """Undo the results that came after this cursor, the latest first."""
        with self._db:
            self._db.execute("UPDATE feed SET cursor = ?", (cursor,))
            lost = "SELECT rating, user_id FROM past_ratings WHERE cursor > ? ORDER BY cursor DESC"
            self._db.executemany(
                "UPDATE users SET rating = ?, matches = matches - 1 WHERE id = ?",
                self._db.execute(lost, (cursor,)).fetchall(),
            )
            self._db.execute("DELETE FROM past_ratings WHERE cursor > ?", (cursor,))
