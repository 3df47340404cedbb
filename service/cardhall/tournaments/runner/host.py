"""Where a plan's tournament is held."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Final

from cardhall.client import Client
from cardhall.processes import Endpoint
from cardhall.service.embedded import embedded_server
from cardhall.service.tournament_host import Limits, is_url, without_password
from cardhall.tournaments.api import TournamentService
from cardhall.tournaments.workers.executors import WorkerSetup

# On a server of one's own, only memory limits a tournament.
EMBEDDED_LIMITS: Final = Limits(
    creations_per_minute=2**31 - 1, tournament_matches=5_000_000, tournament_entrants=1000
)


@dataclass(frozen=True)
class Host:
    """A server, or else the database of an embedded one that lasts as long as the run.

    Host(Endpoint("cards.example.edu:50051"), key=api_key)
    Host(db="league.db", ray="auto")
    """

    endpoint: Endpoint | None = None
    key: str | None = None
    db: str | None = None
    ray: str | None = None  # No part of its identity, since the matches come out the same.

    @property
    def identity(self) -> str:
        if self.endpoint or not self.db:
            return self.endpoint.address if self.endpoint else ""
        return without_password(self.db) if is_url(self.db) else str(Path(self.db).resolve())

    @contextmanager
    def connect(
        self, default_db: Path, worker_setup: WorkerSetup
    ) -> Iterator[tuple[Client, Endpoint]]:
        if endpoint := self.endpoint:
            tls = endpoint.tls_ca.read_bytes() if endpoint.tls_ca else endpoint.tls
            with Client(endpoint.address, api_key=self.key, tls=tls) as client:
                yield client, endpoint
            return
        service = partial(TournamentService, worker_setup=worker_setup)
        with (
            embedded_server(self.db or default_db, EMBEDDED_LIMITS, [service]) as server,
            Client(server.address, api_key=(self.db and self.key) or server.local_key) as client,
        ):
            yield client, Endpoint(server.address)
