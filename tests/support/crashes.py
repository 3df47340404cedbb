"""Kills a real server again and again under live matches, and then checks every log."""

import asyncio
import random
from collections import Counter

from cardhall import v1
from cardhall.client import AsyncClient, Player
from cardhall.engine import GAME_IDS
from cardhall.service.log import verify
from tests.support.play import SHORT, random_bot
from tests.support.servers import ServerProcess


class Crashes:
    def __init__(self, folder, seed):
        self.server = ServerProcess(folder / "crashes.db")
        self.rng, self.tally = random.Random(seed), Counter()
        self.progress, self.killing = asyncio.Event(), True
        self.created = set()

    async def run(self, kills, live_matches):
        with self.server:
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
            # Counting moves, not seconds, puts each kill amid commits however fast the machine is.
            target = self.tally["updates"] + self.rng.randrange(1, 6 * live_matches)
            while self.tally["updates"] < target:
                self.progress.clear()
                await self.progress.wait()
            self.server.process.kill()
            await asyncio.to_thread(lambda: (self.server.kill(), self.server.start()))
            self.tally["kills"] += 1
        self.killing = False

    async def keep_a_match_going(self, table):
        while self.killing:
            game = GAME_IDS[table % len(GAME_IDS)]
            seed = str(self.rng.random())
            match = await self.client.create_match(
                game, [Player()] * 2, options=SHORT[game], seed=seed
            )
            self.created.add(match.match_id)
            seen, acknowledged, chosen = {0: [], 1: []}, [], {}

            def see(update, seen=seen):
                seen[update.seat] += update.events
                self.tally["updates"] += bool(update.events)
                self.progress.set()

            def bot(update, chosen=chosen):
                choice = random_bot(table)(update)
                chosen[update.move_number] = choice.move
                return choice

            # One seat plays by unary calls and the other on a Play stream.
            await asyncio.gather(
                self.play_by_calls(match.seats[0], bot, see, acknowledged),
                self.client.play(bot, match.seats[1], see),
            )
            self.check(await self.client.get_log(match), seen, acknowledged, chosen)

    async def play_by_calls(self, seat, bot, see, acknowledged):
        async for update in self.client.watch(seat):
            see(update)
            if update.legal_moves:
                acknowledged.append(await self.client.submit(seat, update, bot(update)))

    def check(self, log, seen, acknowledged, chosen):
        final = verify(log)
        assert final.status == v1.MATCH_STATUS_FINISHED
        made = [entry for entry in log.entries if entry.HasField("move")]
        assert [entry.move.move for entry in made] == [chosen[n] for n in range(len(chosen))]
        for answer in acknowledged:
            assert made[answer.move_number].sequence == answer.sequence
        for events in seen.values():
            assert [event.sequence for event in events] == list(range(1, final.sequence + 1))
            # Times are in it, so a move that was lost and then made again would show.
            told = [(it.time, it.move_made) for it in events if it.HasField("move_made")]
            assert told == [(entry.time, entry.move) for entry in made]
            assert events[-1].match_ended.digest == final.digest.hex()
        self.tally.update(matches=1, moves=len(made))
