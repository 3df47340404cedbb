import asyncio
from contextlib import AsyncExitStack

import pytest

from cardhall.tournaments.api import TournamentService
from tests.cli.conftest import run  # noqa: F401
from tests.support.clock import FakeClock
from tests.support.servers import running_site


class Pair:
    """Two servers on one database and one fake clock. Unpack it to get them."""

    def __init__(self, sites):
        self.sites, self.clock = sites, sites[0].clock

    def __iter__(self):
        return iter(self.sites)

    def lose_hints(self):
        for site in self.sites:
            site.store.peers._listeners.clear()

    async def settle(self):
        running = [site for site in self.sites if site.server]
        await asyncio.gather(*(site.settle() for site in running))
        if not all(site.server.context.runtime.tasks.idle for site in running):
            await self.settle()

    async def advance(self, seconds):
        await self.clock.advance(seconds, self.settle)


@pytest.fixture
async def pair(postgres_url):
    async with AsyncExitStack() as stack:
        clock = FakeClock()
        starting = [running_site(postgres_url, [TournamentService], clock) for _ in range(2)]
        yield Pair([await stack.enter_async_context(site) for site in starting])


@pytest.fixture
def deaf_pair(pair):
    """Neither hears the other's hints, so only the log can tell them what has happened."""
    pair.lose_hints()
    return pair
