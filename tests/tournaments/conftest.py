import pytest

from cardhall.tournaments.api import TournamentService
from tests.cli.conftest import address, run  # noqa: F401
from tests.support.servers import running_site


@pytest.fixture
async def site(tmp_path):
    async with running_site(tmp_path / "site.db", [TournamentService]) as site:
        yield site
