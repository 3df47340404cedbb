"""Real servers on loopback: in the test's own event loop, or as a process."""

import asyncio
import io
import json
import os
import socket
import subprocess
import sys
from contextlib import asynccontextmanager

from cardhall.cli.local_admin import connect_as_admin
from cardhall.client import AsyncClient, Client, Retry
from cardhall.service import Limits, Server, Settings
from cardhall.service.access.keys import make_key
from cardhall.service.logger import make_logger
from cardhall.service.store import open_store
from tests.support.clock import FakeClock
from tests.support.seeding import seeded_program
from tests.support.stores import FaultyStore

NO_RETRY = Retry(patience=0)


class Site:
    """A server with a fake clock and a store that can be made to fail, and clients for it."""

    def __init__(self, db, extensions=(), clock=None):
        self.db = db
        self.extensions = extensions
        self.clock = clock or FakeClock()
        self.log = io.StringIO()
        self.server = None
        self.port = 0
        self._clients = []

    async def start(self, limits=None, **settings):
        self.store = FaultyStore(await open_store(self.db))
        settings = Settings(self.db, port=self.port, limits=Limits(**limits or {}), **settings)
        log = make_logger("debug", self.log)
        server = Server(
            settings, log=log, clock=self.clock, store=self.store, extensions=self.extensions
        )
        self.server = await server.__aenter__()
        self.address = server.address
        self.port = int(server.address.rpartition(":")[2])
        self.client = self.connect()
        self.admin = self.connect(api_key=server.local_key)

    async def stop(self):
        if self.server is not None:
            server, self.server = self.server, None
            await server.__aexit__()

    async def restart(self, after=0, **settings):
        await self.stop()
        self.clock.jump(after)
        await self.start(**settings)

    def connect(self, retry=NO_RETRY, **options):
        self._clients.append(AsyncClient(self.address, retry=retry, **options))
        return self._clients[-1]

    async def key(self, *scopes):
        record, secret = make_key("test", scopes, self.clock.now())
        await self.store.save_key(record)
        await self.server.context.authenticator.keyring.refresh()
        return secret

    async def settle(self):
        """Wait until the server has nothing left to do at this instant."""
        tasks = self.server.context.runtime.tasks
        while True:
            await asyncio.sleep(0)  # Lets timers that are already due ring.
            await asyncio.sleep(0)
            if tasks.idle:
                return
            await tasks.settle()

    async def advance(self, seconds):
        await self.clock.advance(seconds, self.settle)

    def log_lines(self):
        return [json.loads(line) for line in self.log.getvalue().splitlines()]

    async def close(self):
        for client in self._clients:
            await client.close()
        await self.stop()


@asynccontextmanager
async def running_site(db, extensions=(), clock=None, **settings):
    site = Site(db, extensions, clock)
    await site.start(**settings)
    try:
        yield site
    finally:
        await site.close()
    faults = [line for line in site.log_lines() if "exception" in line]
    assert not faults, faults[0]["exception"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def cardhall(*arguments, env=None, **options):
    """Run the command to its end."""
    command = [sys.executable, *seeded_program(), *map(str, arguments)]
    env = {**os.environ, **(env or {})}
    return subprocess.run(command, capture_output=True, text=True, timeout=120, env=env, **options)


class ServerProcess:
    """`cardhall serve`, which keeps its ports when it is started again."""

    program = None  # Python's arguments, for a program other than `cardhall`.

    def __init__(self, db, *flags, log_path=None):
        """A database that is no file needs a `log_path`."""
        self.db = db
        self.flags = flags
        self.log_path = log_path or db.with_suffix(".log")
        self.address = self.http_address = "127.0.0.1:0"
        self.process = None

    def start(self):
        ports = [each.rpartition(":")[2] for each in (self.address, self.http_address)]
        program = self.program or seeded_program()
        command = [sys.executable, *program, "serve", "--db", str(self.db)]
        command += ["--port", ports[0], "--http-port", ports[1], *self.flags]
        with self.log_path.open("w") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        self.welcome = self.process.stdout.readline()
        assert "listening" in self.welcome, self.log_path.read_text()
        with self.log_path.open() as log:
            said = next(it for it in map(json.loads, log) if it["event"] == "listening")
        self.address, self.http_address = said["grpc"], said["http"]
        return self

    def stop(self):
        self.process.terminate()
        return self._wait()

    def kill(self):
        self.process.kill()
        return self._wait()

    def connect(self, **options):
        return Client(self.address, **options)

    def connect_as_admin(self):
        return connect_as_admin(self.address, None, False, None, str(self.db))

    def _wait(self):
        self.process.wait(timeout=60)
        self.process.stdout.close()
        return self.process.returncode

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()
