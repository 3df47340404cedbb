"""Kills a real server again and again under live matches, and then checks every log."""

import asyncio

from cardhall.client import AsyncClient
from tests.support import plug_ins
from tests.support.checked_play import CheckedPlay
from tests.support.servers import ServerProcess


class Crashes(CheckedPlay):
    def __init__(self, folder, seed):
        super().__init__(seed)
        self.server = ServerProcess(folder / "crashes.db", *plug_ins.SERVER_FLAGS)

    async def run(self, kills, live_matches):
        with self.server, plug_ins.registered():
            async with (
                AsyncClient(self.server.address) as self.client,
                asyncio.TaskGroup() as group,
            ):
                for table in range(live_matches):
                    group.create_task(self.keep_a_match_going(table))
                group.create_task(self.kill(kills, live_matches))
            async with AsyncClient(self.server.address) as client:
                listed = {match.match_id async for match in client.list_matches()}
            assert listed == self.created, "a retried creation made a second match"
        return self.tally

    async def kill(self, kills, live_matches):
        for _ in range(kills):
            await self.some_updates(6 * live_matches)
            self.server.process.kill()
            await asyncio.to_thread(lambda: (self.server.kill(), self.server.start()))
            self.tally["kills"] += 1
        self.going = False

    async def keep_a_match_going(self, table):
        while self.going:
            await self.play_a_match(table, self.client, self.client)
