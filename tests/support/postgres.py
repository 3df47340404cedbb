"""A real PostgreSQL on loopback, in a temporary folder."""

import itertools
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
import threading
from contextlib import contextmanager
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
        self.settings = settings
        self._numbers = itertools.count()
        self.folder = Path(tempfile.mkdtemp(prefix="cardhall-postgres-", dir=parent))
        self.password = secrets.token_hex(8)
        self.port = free_port()
        self.process = None

    @contextmanager
    def standby(self):
        """An asynchronous standby of this database. Its promote() makes it writable."""
        standby = Postgres(**self.settings)
        standby.password = self.password
        if _UNPRIVILEGED:
            shutil.chown(standby.folder, "nobody")
        command = [*_UNPRIVILEGED, postgres_program("pg_basebackup"), "--pgdata=data", "--no-sync"]
        command += ["--write-recovery-conf", "--checkpoint=fast", "--dbname", self.url("postgres")]
        subprocess.run(command, check=True, cwd=standby.folder)
        try:
            yield standby.start()
        finally:
            standby.__exit__()

    def promote(self):
        assert psql(self.url("postgres"), "SELECT pg_promote()") == "t"

    @contextmanager
    def frozen(self):
        """Its processes are stopped, while the system still accepts connections for it."""
        self.process.send_signal(signal.SIGSTOP)
        children = subprocess.check_output(["pgrep", "-P", str(self.process.pid)]).split()
        for child in children:
            os.kill(int(child), signal.SIGSTOP)
        try:
            yield
        finally:
            for process in [*map(int, children), self.process.pid]:
                os.kill(process, signal.SIGCONT)

    def __enter__(self):
        (self.folder / "password").write_text(self.password)
        if _UNPRIVILEGED:
            for path in [self.folder, *self.folder.iterdir()]:
                shutil.chown(path, "nobody")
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
        settings |= {"unix_socket_directories": "", **self.settings}
        command = [*_UNPRIVILEGED, self._program, "-D", "data"]
        command += [f"--{name}={value}" for name, value in settings.items()]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=self.folder)
        self.log = []
        for line in self.process.stderr:
            self.log.append(line)
            if "ready to accept" in line:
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


@contextmanager
def pgbouncer(postgres, pool_mode):
    """The URL of the database named postgres, through a real pooler."""
    program = shutil.which("/usr/sbin/pgbouncer") or need("pgbouncer", "install pgbouncer")
    port, settings = free_port(), postgres.folder / "pgbouncer.ini"
    settings.write_text(
        f"[databases]\npostgres = host=127.0.0.1 port={postgres.port} user=cardhall "
        f"password={postgres.password}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
        f"listen_port = {port}\nunix_socket_dir =\nauth_type = any\npool_mode = {pool_mode}\n"
    )
    command = [*_UNPRIVILEGED, program, settings]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("process up" in line for line in process.stderr)
            yield f"postgresql://cardhall@127.0.0.1:{port}/postgres"
        finally:
            process.kill()


def psql(url, script):
    """What the script prints."""
    command = [postgres_program("psql"), "-XqtA", "--set=ON_ERROR_STOP=1", url]
    done = subprocess.run(command, input=script, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
