import os

import pytest

from tests.support.postgres import Postgres, psql
from tests.support.servers import ServerProcess, running_site

for name in [name for name in os.environ if name.startswith("CARDHALL_")]:
    del os.environ[name]  # They would stand for flags.


@pytest.fixture
async def site(tmp_path):
    async with running_site(tmp_path / "site.db") as site:
        yield site


@pytest.fixture
def server_process(tmp_path):
    with ServerProcess(tmp_path / "served.db") as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    with Postgres(fsync="off") as postgres:  # The tests crash processes, never the machine.
        yield postgres


@pytest.fixture
def postgres_url(postgres):
    """An empty database."""
    psql(postgres.url("postgres"), "DROP SCHEMA IF EXISTS cardhall CASCADE")
    return postgres.url("postgres")
