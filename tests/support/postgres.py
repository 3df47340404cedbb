"""A real PostgreSQL on loopback, in a temporary folder."""

import itertools
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
import threading
from pathlib import Path

from tests.support.servers import free_port
from tests.support.toolchains import need

# It refuses to run as root. Popen(user=…) would fork, which gRPC's threads do not survive.
_UNPRIVILEGED = ["setpriv", "--reuid=nobody", "--clear-groups"] if os.geteuid() == 0 else []


def postgres_program(name):
    """Debian keeps the server's programs off the PATH."""
    found = Path("/usr/lib/postgresql").glob("*/bin/postgres")
    if newest := max(found, key=lambda path: float(path.parts[-3]), default=None):
        return newest.with_name(name)
    return Path(need("postgres", "install PostgreSQL 14 or newer")).resolve().with_name(name)


class Postgres:
    def __init__(self, parent=None, **settings):
        self._program = postgres_program("postgres")
        self._settings = settings
        self._numbers = itertools.count()
        self.folder = Path(tempfile.mkdtemp(prefix="cardhall-postgres-", dir=parent))
        self.password = secrets.token_hex(8)
        self.port = free_port()
        self.process = None

    def __enter__(self):
        (self.folder / "password").write_text(self.password)
        if _UNPRIVILEGED:
            shutil.chown(self.folder, "nobody")
        command = [*_UNPRIVILEGED, postgres_program("initdb"), "--pgdata=data", "--no-sync"]
        command += ["--encoding=UTF8", "--username=cardhall", "--pwfile=password"]
        command += ["--auth=scram-sha-256", "--locale=C"]
        subprocess.run(command, check=True, stdout=subprocess.PIPE, cwd=self.folder)
        return self.start()

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        settings = {"listen_addresses": "127.0.0.1", "port": self.port, "lc_messages": "C"}
        settings |= {"unix_socket_directories": "", **self._settings}
        command = [*_UNPRIVILEGED, self._program, "-D", "data"]
        command += [f"--{name}={value}" for name, value in settings.items()]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=self.folder)
        self.log = []
        for line in self.process.stderr:
            self.log.append(line)
            if "ready to accept connections" in line:
                self._reader = threading.Thread(target=self.log.extend, args=[self.process.stderr])
                self._reader.start()
                return self
        raise AssertionError("".join(self.log))

    def stop(self):
        """Abruptly: commits under way are cut short, and the next start recovers from its log."""
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait(timeout=60)
            self._reader.join()
            self.process.stderr.close()

    def url(self, database):
        return f"postgresql://cardhall:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """Its URL."""
        name = f"test{next(self._numbers)}"
        psql(self.url("postgres"), f"CREATE DATABASE {name}")
        return self.url(name)


def psql(url, script):
    """What the script prints."""
    command = [postgres_program("psql"), "-XqtA", "--set=ON_ERROR_STOP=1", url]
    done = subprocess.run(command, input=script, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
