"""examples/backend as a process, and a person who uses it through its forms."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from tests.support.servers import free_port
from tests.support.toolchains import ROOT


class Backend:
    def __init__(self, db, server, key):
        self.db, self.port = db, free_port()
        self._command = [sys.executable, ROOT / "examples/backend/app.py", "--server", server]
        self._command += ["--db", db, "--port", str(self.port)]
        self._environment = {**os.environ, "CARDHALL_KEY": key}

    def start(self):
        self.process = subprocess.Popen(
            self._command, stderr=subprocess.PIPE, text=True, env=self._environment
        )
        assert any("running on" in line for line in self.process.stderr)
        return self

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def users(self):
        with closing(sqlite3.connect(self.db)) as db:
            db.row_factory = sqlite3.Row
            return db.execute("SELECT * FROM users ORDER BY name").fetchall()

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()


class User:
    def __init__(self, backend, name, password="hunter2"):
        self._site = f"http://127.0.0.1:{backend.port}"
        self._browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self.open("/sign-in", name=name, password=password)

    def open(self, path="/", **form):
        """The page, after any redirect. With fields it posts them."""
        with self._browser.open(self._site + path, urlencode(form).encode() or None) as response:
            self.path = response.url.removeprefix(self._site)
            return response.read().decode()

    def challenge(self, opponent, form_id=None, game="joker-poker"):
        """The new match's path."""
        form_id = form_id or re.search(r'"form_id" value="(\w+)"', self.open())[1]
        self.open("/challenge", opponent=opponent, game=game, form_id=form_id)
        return self.path

    def turns(self):
        """The paths of the matches that wait for this user."""
        listed = re.search(r'id="your-turn">(.*?)</ul>', self.open(), re.S)[1]
        return re.findall(r'href="([^"]+)"', listed)

    def move(self, path):
        page = self.open(path)
        number, index = re.findall(r'"(?:move_number|index)" value="(\d+)"', page)[:2]
        self.open(f"{path}/move", move_number=number, index=index)

    def leaderboard(self):
        rows = re.findall(r"<td>(.*?)</td><td>(\d+)</td><td>(\d+)</td>", self.open())
        return [(name, int(rating), int(matches)) for name, rating, matches in rows]
