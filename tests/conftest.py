import os

import pytest

from tests.support import quick
from tests.support.postgres import Postgres, psql
from tests.support.seeding import seed_secrets
from tests.support.servers import ServerProcess, running_site

for name in [name for name in os.environ if name.startswith("CARDHALL_")]:
    del os.environ[name]  # They would stand for flags.


def pytest_addoption(parser):
    parser.addoption(
        "--quick", action="store_true", help="skip slow tests: see tests/support/quick.py"
    )


def pytest_configure(config):
    if config.getoption("--quick"):
        config.pluginmanager.register(quick)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    seed_secrets(item.nodeid)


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
