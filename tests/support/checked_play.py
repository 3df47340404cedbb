"""Plays matches, and checks each log against all that its players were told."""

import asyncio
import random
from collections import Counter

from cardhall import v1
from cardhall.client import CardhallError, Player
from cardhall.engine.protobuf import codec_for, game_in
from cardhall.match.log import verify
from tests.support.play import random_bot, timing
from tests.support.plug_ins import GAMES, short_options

LOST_RACE = "STALE_MOVE", v1.REACTION_FIRST_WINS


class CheckedPlay:
    def __init__(self, seed):
        self.rng, self.tally = random.Random(seed), Counter()
        self.going, self.created = True, set()
        self.updates = Counter()  # By table.
        self._progress = asyncio.Event()

    async def until(self, condition):
        while not condition():
            self._progress.clear()
            await self._progress.wait()

    async def some_updates(self, most):
        """Counting moves, not seconds, puts a fault amid commits however fast the machine is."""
        target = self.updates.total() + self.rng.randrange(1, most)
        await self.until(lambda: self.updates.total() >= target)

    async def play_a_match(self, table, caller, streamer):
        """One seat plays by unary calls, and the other on a Play stream."""
        game, seed = GAMES[table % len(GAMES)], str(self.rng.random())
        options, patient = short_options(game, race=table % 2 == 0), timing(reaction_limit=600)
        match = await caller.create_match(
            game,
            [Player()] * 2,
            options=options,
            seed=seed,
            timing=patient,
            table_rules=v1.TableRules(open_cards=True),
        )
        self.created.add(match.match_id)
        seen, acknowledged, chosen = {0: [], 1: []}, [], {}

        def see(update):
            seen[update.seat] += update.events
            self.updates[table] += bool(update.events)
            self._progress.set()

        def bot(update):
            choice = random_bot(table)(update)
            move = choice.move
            if choice.HasField("range"):
                number = min(choice.range.lowest + update.move_number, choice.range.highest)
                codec = codec_for(game_in(move))
                move = codec.encode_move(codec.decode_move(move).with_number(number))
                choice = choice, number
                self.tally["numbers"] += 1
            chosen[update.move_number, update.seat] = move
            return choice

        async def play_by_calls(seat):
            async for update in caller.watch(seat):
                see(update)
                if update.legal_moves:
                    try:
                        acknowledged.append(await caller.submit(seat, update, bot(update)))
                    except CardhallError as error:
                        if (error.reason, update.reaction) != LOST_RACE:
                            raise
                    self.tally["calls to another server"] += caller.address != streamer.address

        await asyncio.gather(play_by_calls(match.seats[0]), streamer.play(bot, match.seats[1], see))
        log = await caller.get_log(match)
        self.check(log, seen.values())
        stored = {}
        for entry in log.entries:
            choice = entry.answer if entry.HasField("answer") else entry.move
            key = choice.move_number, choice.seat
            if key in chosen and choice.cause == v1.MoveMade.CAUSE_PLAYER:
                assert choice.move == chosen[key]
                stored.setdefault(key, entry.sequence)
            self.tally["answers"] += entry.HasField("answer")
        assert stored.keys() == chosen.keys() or options.get("race")
        for answer in acknowledged:
            assert stored[answer.move_number, 0] == answer.sequence

    def check(self, log, watchers_events):
        """The entries of its moves."""
        final = verify(log)
        assert final.status == v1.MATCH_STATUS_FINISHED
        made = [entry for entry in log.entries if entry.HasField("move")]
        for events in watchers_events:
            assert [event.sequence for event in events] == list(range(1, final.sequence + 1))
            # Times are in it, so a move that was lost and then made again would show.
            told = [(it.time, it.move_made) for it in events if it.HasField("move_made")]
            for (_, move), entry in zip(told, made, strict=True):
                if move.cause == v1.MoveMade.CAUSE_NO_REACTION:  # As others are told of any pass.
                    move.cause = entry.move.cause
            assert told == [(entry.time, entry.move) for entry in made]
            assert events[-1].match_ended.digest == final.digest.hex()
        self.tally.update(matches=1, moves=len(made))
        return made
