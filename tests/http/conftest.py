from contextlib import AsyncExitStack

import pytest

from tests.http.wire import PROTOCOLS
from tests.support.servers import running_site


@pytest.fixture
async def start(tmp_path):
    """Starts a site with an HTTP port."""
    async with AsyncExitStack() as sites:
        yield lambda **settings: sites.enter_async_context(
            running_site(tmp_path / "site.db", http_port=0, **settings)
        )


@pytest.fixture
async def site(start):
    return await start()


@pytest.fixture(params=PROTOCOLS)
def protocol(request):
    return request.param
