import pytest

from tests.support.servers import running_site


@pytest.fixture(params=["sqlite", "postgres"])
async def either_site(request, tmp_path):
    """A server on each store in turn."""
    sqlite = request.param == "sqlite"
    db = tmp_path / "site.db" if sqlite else request.getfixturevalue("postgres_url")
    async with running_site(db) as site:
        yield site
