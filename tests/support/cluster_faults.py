"""Three real servers under load, while they are killed or frozen and PostgreSQL is restarted."""

import asyncio
import signal
from contextlib import ExitStack, asynccontextmanager
from types import SimpleNamespace

from cardhall import v1
from cardhall.client import AsyncClient, Player, Retry
from tests.support import plug_ins
from tests.support.checked_play import CheckedPlay
from tests.support.play import new_match, timing
from tests.support.servers import ServerProcess
from tests.tournaments.organizer import first_move, organize

_TIMEOUTS = 3


class ClusterFaults(CheckedPlay):
    def __init__(self, postgres, folder, seed):
        super().__init__(seed)
        self.postgres, url = postgres, postgres.new_database()
        self.servers = [
            ServerProcess(url, *plug_ins.SERVER_FLAGS, log_path=folder / f"{n}.log")
            for n in range(3)
        ]

    async def run(self, rounds, live_matches):
        """Each round has one fault of each kind."""
        with ExitStack() as stack, plug_ins.registered():
            for server in self.servers:
                stack.enter_context(server)
            async with asyncio.TaskGroup() as group:
                for table in range(live_matches):
                    group.create_task(self.repeat(self.play_a_match, table))
                for table in range(1 + live_matches // 20):
                    group.create_task(self.repeat(self.watch_a_seat_time_out, table))
                group.create_task(self.repeat(self.hold_a_tournament, 0))
                group.create_task(self.cause_faults(rounds, live_matches))
            async with self.two_clients(0) as (client, _):
                listed = {match.match_id async for match in client.list_matches()}
            assert listed == self.created, "something made a second match"
        for server in self.servers:
            self.check_for_faults(server)
        return self.tally

    async def repeat(self, activity, table):
        while self.going:
            async with self.two_clients(table) as clients:
                await activity(table, *clients)

    @asynccontextmanager
    async def two_clients(self, table):
        """They begin on different servers."""
        addresses, retry = [it.address for it in self.servers] * 2, Retry(patience=120, silence=2.4)
        first, second = (addresses[n % 3 :][:3] for n in (table, table + 1))
        async with (
            AsyncClient(first, retry=retry) as one,
            AsyncClient(second, retry=retry) as other,
        ):
            yield one, other

    # Faults

    async def cause_faults(self, rounds, live_matches):
        for _ in range(rounds):
            for fault in self.rng.sample([self.kill, self.freeze, self.restart_postgres], 3):
                await self.some_updates(6 * live_matches)
                await fault(self.rng.choice(self.servers), live_matches)
                self.tally[fault.__name__] += 1
        self.going = False

    async def kill(self, server, live_matches):
        server.kill()
        self.check_for_faults(server)
        await self.every_table_moves_on(live_matches)
        await asyncio.to_thread(server.start)

    async def freeze(self, server, live_matches):
        server.process.send_signal(signal.SIGSTOP)
        await self.every_table_moves_on(live_matches)
        server.process.send_signal(signal.SIGCONT)

    async def restart_postgres(self, server, live_matches):
        await asyncio.to_thread(lambda: (self.postgres.stop(), self.postgres.start()))
        await self.every_table_moves_on(live_matches)

    async def every_table_moves_on(self, live_matches):
        """By more updates than can have been on their way."""
        before = self.updates.copy()
        await self.until(lambda: all(self.updates[n] > before[n] + 8 for n in range(live_matches)))

    def check_for_faults(self, server):
        assert '"exception"' not in server.log_path.read_text(), server.log_path.read_text()

    # What must happen exactly once, with every server able to do it

    async def watch_a_seat_time_out(self, table, *clients):
        async def watch(client):
            return [event async for update in client.watch(match) for event in update.events]

        clocks = timing(move_limit=1, bot_pace=0.05, max_timeouts=_TIMEOUTS)
        match = await new_match(clients[0], "joker-poker", [Player(), "random"], timing=clocks)
        self.created.add(match.match_id)
        seen = await asyncio.gather(*map(watch, clients))
        log = await clients[1].get_log(match)
        late = [it for it in self.check(log, seen) if it.move.cause == v1.MoveMade.CAUSE_TIMEOUT]
        assert len(late) == _TIMEOUTS
        assert sum(entry.HasField("forfeit") for entry in log.entries) == 1
        for entry in late:
            turn_began = max(
                it.time.ToMilliseconds()
                for it in log.entries[: entry.number - 1]
                if not it.HasField("clock_credit")
            )
            assert entry.time.ToMilliseconds() - turn_began >= 1000
        self.tally["timeouts"] += len(late)

    async def hold_a_tournament(self, table, *clients):
        names = "first", "second", "greedy", "random"
        patient = {"timing": timing(move_limit=120), "show_up_limit": {"seconds": 120}}
        organizer = await organize(SimpleNamespace(client=clients[0]), *names, **patient)
        await organizer.call("StartTournament")
        await asyncio.gather(
            *(
                client.play_tournament(first_move, organizer.tokens[name])
                for client, name in zip(clients, names, strict=False)
            )
        )
        *_, final = [it async for it in clients[1].watch_tournament(organizer.token)]
        logs = await organizer.logs()
        assert ([it.matches for it in final.standings], len(logs)) == ([6] * 4, 12)
        self.created.update(log.header.match_id for log in logs)
        self.tally["tournaments"] += 1
