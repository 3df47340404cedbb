"""Copies of a database, which can be restored over it whether or not a server has it open."""

import sqlite3
import subprocess
from contextlib import closing

from tests.support.postgres import postgres_program, psql


class SqliteBackup:
    def __init__(self, db):
        self.db, self.copy = db, sqlite3.connect(":memory:")
        with closing(sqlite3.connect(db)) as source:
            source.backup(self.copy)

    def restore(self):
        with closing(self.copy), closing(sqlite3.connect(self.db)) as target:
            self.copy.backup(target)


class PostgresBackup:
    def __init__(self, url):
        command = [postgres_program("pg_dump"), "--clean", "--schema=cardhall", url]
        self.url, self.dump = url, subprocess.check_output(command, text=True)

    def restore(self):
        psql(self.url, f"BEGIN; {self.dump} COMMIT;")
