"""A deterministic simulation of the match layer under faults, checked against a simple model.

One seed decides everything: the calls, their interleaving, the store's faults and the clock.
"""

import asyncio
import gc
import io
import random
from collections import Counter
from dataclasses import dataclass, field

from cardhall import v1
from cardhall.engine import get_game, new_game
from cardhall.engine.protobuf import codec_for
from cardhall.match.milliseconds import millis
from cardhall.match.record import Occupant
from cardhall.match.refusals import Reason, Refusal
from cardhall.match.setup import id_from, new_header
from cardhall.service import Limits
from cardhall.service.api.matches.creating import first_draft
from cardhall.service.logger import make_logger
from cardhall.service.runtime import moves
from cardhall.service.runtime.context import Runtime
from cardhall.service.runtime.follow import follow
from cardhall.service.runtime.registry import MatchRegistry
from cardhall.service.runtime.watcher import Watcher
from cardhall.service.store import NOBODY, Conflict, StoredMatch, StoreError
from tests.support import plug_ins
from tests.support.clock import FakeClock
from tests.support.play import timing


class UnreliableStore:
    """As much of a store as the match layer uses, in memory, with seeded delays and faults."""

    healthy = True
    peers = None

    def __init__(self, rng, tally):
        self.rng, self.tally, self.fault_rate = rng, tally, 0
        self.matches, self.alive_at, self.outages = {}, None, []

    async def _trouble(self, name):
        for _ in range(self.rng.randrange(4)):
            await asyncio.sleep(0)
        if self.rng.random() < self.fault_rate:
            self.tally[name] += 1
            raise StoreError(name)

    async def append_each(self, changes):
        return await asyncio.gather(*map(self.append, changes), return_exceptions=True)

    async def append(self, change):
        await self._trouble("failed commits")
        stored = self.matches.get(change.match_id, StoredMatch(b"", None, None, None))
        if not self.follows(change, stored):
            raise Conflict("the match has moved on")
        record = change.listed.record if change.listed else stored.record
        journal = stored.journal + change.body
        self.write(change, StoredMatch(journal, record, change.due, change.digest))
        self.check_listed_facts(change)
        await self._trouble("commits that landed but reported failure")

    def check_listed_facts(self, change):
        """What a write tells listings and feeds must be what its entries say."""
        events = [it for it in v1.Log.FromString(change.body).entries if it.sequence]
        assert not events or change.changed == millis(events[-1].time)
        assert not change.deadline or change.due <= change.deadline
        if change.due is None:
            assert change.seat_to_act == NOBODY
            assert change.listed.summary.outcome == events[-1].end.outcome

    def follows(self, change, stored):
        return stored.digest == change.after

    def write(self, change, stored):
        self.matches[change.match_id] = stored

    async def load(self, match_id):
        await self._trouble("failed reads")
        return self.matches[match_id]

    async def due(self, by):
        await self._trouble("failed reads")
        return [key for key, it in self.matches.items() if it.due is not None and it.due <= by]

    async def outdated(self, heads):
        await self._trouble("failed reads")
        return [it.match_id for it in heads if self.matches[it.match_id].digest != it.digest]

    async def beat(self, now, outage, always):
        await self._trouble("failed commits")
        self.alive_at = now
        self.outages += [outage] if outage else []

    async def uptime(self):
        return self.alive_at, list(self.outages)

    def entries(self, match_id):
        return v1.Log.FromString(self.matches[match_id].journal).entries


@dataclass
class Table:
    id: str
    game: str
    seed: bytes
    options: dict
    seen: dict = field(default_factory=lambda: {0: [], 1: [], None: []})
    asked: list = field(default_factory=list)  # Every update that invited a move, oldest first.
    sent: set = field(default_factory=set)  # (move number, seat, index, size), unless refused.
    acknowledged: dict = field(default_factory=dict)  # The same, to the sequence number given.
    backups: list = field(default_factory=list)
    was_restored: bool = False  # Then moves may be lost, but there must still be one history.


def entry_count(stored):
    return len(v1.Log.FromString(stored.journal).entries)


def spawn(work):
    """A run reports its first failure, so asyncio need not print the rest."""
    task = asyncio.create_task(work)
    task.add_done_callback(lambda task: task.cancelled() or task.exception())
    return task


class Simulation:
    def __init__(self, seed, store_type=UnreliableStore):
        self.rng, self.tally = random.Random(seed), Counter()
        self.clock, self.log = FakeClock(), io.StringIO()
        self.store = store_type(self.rng, self.tally)
        self.tables, self.calls, self.watchers = [], [], []

    async def run(self, steps=400):
        await self.start_server()
        for game in self.rng.sample(plug_ins.GAMES, 3):
            await self.create(game)
        self.start_watchers()
        self.store.fault_rate = 0.08
        for _ in range(steps):
            await self.step()
        # With the faults over and the players gone, the clocks alone must finish every match.
        self.store.fault_rate = 0
        for _ in range(60):
            await self.tick(1)
            await self.settle()
        for task in self.calls + self.watchers:
            assert task.done(), "a call or a watcher hangs"
            assert task.cancelled() or task.result() is None
        assert "exception" not in self.log.getvalue(), self.log.getvalue()
        for table in self.tables:
            self.check(table)
        return self.tally

    async def start_server(self):
        self.runtime = Runtime(
            self.store, self.clock, Limits(idle_match_seconds=1), make_logger("error", self.log)
        )
        self.registry = MatchRegistry(self.runtime)
        await self.runtime.uptime.start()

    async def create(self, game_id):
        game, seed = get_game(game_id), self.rng.randbytes(32)
        chosen = plug_ins.short_options(game_id, race=self.rng.random() < 0.5)
        options = codec_for(game).encode_options(game.resolve_options(chosen))
        clocks = timing(move_limit=2, time_bank=1, max_timeouts=4)
        secret = v1.Secret(seed=seed.hex(), salt=seed.hex())
        header = new_header(game_id, 3, options, clocks, self.clock.now(), secret=secret)
        header.match_id = id_from(self.rng.randbytes(10))
        draft = first_draft(header, "", "", {})
        for seat in (0, 1):
            draft.seat_player(seat, Occupant(), forced_moves=self.rng.random() < 0.3)
        draft.seat_bot(2, "random")
        await self.registry.create(draft)
        self.tables.append(Table(header.match_id, game_id, seed, chosen))

    def start_watchers(self):
        self.watchers = [
            spawn(self.watch(table, viewer)) for table in self.tables for viewer in table.seen
        ]

    async def step(self):
        rng, table = self.rng, self.rng.choice(self.tables)
        action = rng.choices(["move", "old move", "cancel", "time", "crash"], [60, 10, 10, 15, 1])[
            0
        ]
        if action in ("move", "old move") and table.asked:
            update = table.asked[-1] if action == "move" else rng.choice(table.asked)
            for _ in range(rng.choice([1, 1, 2, 3])):  # Duplicates and rivals.
                seat = update.seat if rng.random() < 0.9 else 1 - update.seat
                index = rng.randrange(len(update.legal_moves) + (rng.random() < 0.1))
                size = self.size_for(update.legal_moves[index : index + 1])
                self.calls.append(spawn(self.move(table, update.move_number, seat, index, size)))
        elif action == "cancel" and self.calls:
            self.tally["cancelled calls"] += self.calls[-1].cancel()
        elif action == "time":
            await self.tick(rng.choice([0.1, 0.5, 1]))
        elif action == "crash":
            await self.crash()
        if table is self.tables[0] and rng.random() < 0.15:
            self.back_up_or_restore(table)
        for _ in range(rng.randrange(8)):
            await asyncio.sleep(0)

    def size_for(self, legal_moves):
        """From a few, so that rivals often send the same one. The first is out of range."""
        for move in legal_moves:
            if move.HasField("range"):
                return self.rng.choice([None, *range(move.range.lowest - 1, move.range.lowest + 3)])
        return None

    def back_up_or_restore(self, table):
        """A backup may be of a history that has been lost since, as another server's would be."""
        store = self.store
        if store.matches[table.id].due is None:
            return
        table.backups.append(store.matches[table.id])
        if self.rng.random() < 0.5:
            # Another history of the same length is the hardest to notice.
            latest = table.backups[-1]
            rivals = [
                it
                for it in table.backups
                if it.digest != latest.digest and entry_count(it) == entry_count(latest)
            ]
            store.matches[table.id] = self.rng.choice(rivals or table.backups[-4:])
            table.was_restored = True
            self.clock.jump(0.001)

    async def tick(self, seconds):
        await self.clock.advance(seconds, lambda: asyncio.sleep(0))
        gc.collect()
        await self.registry.sweep()

    async def settle(self):
        for _ in range(20):
            await self.runtime.tasks.settle()
            await asyncio.sleep(0)

    async def crash(self):
        """Everything in memory is lost, in the middle of whatever it was doing."""
        self.tally["crashes"] += 1
        self.runtime.closing = True
        while others := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in sorted(others, key=lambda task: int(task.get_name().split("-")[1])):
                task.cancel()
            await asyncio.sleep(0)
        for task in self.watchers:
            assert task.cancelled() or task.result() is None
        self.clock.jump(self.rng.choice([0.2, 30]))
        rate, self.store.fault_rate = self.store.fault_rate, 0
        await self.start_server()
        self.store.fault_rate = rate
        self.start_watchers()

    async def move(self, table, number, seat, index, size):
        key = number, seat, index, size
        request = v1.SubmitMoveRequest(move_number=number, index=index, number=size)
        try:
            match = await self.registry.find(table.id)
            sequence = await moves.submit(match, request, lambda *_: seat)
        except Refusal as refusal:
            self.tally[f"refused as {refusal.reason.name}"] += 1
            if refusal.reason is Reason.STORE_UNAVAILABLE:
                table.sent.add(key)
        except asyncio.CancelledError:
            table.sent.add(key)
            raise
        else:
            self.tally[
                "duplicates answered" if key in table.acknowledged else "moves acknowledged"
            ] += 1
            table.sent.add(key)
            if table.was_restored:
                return
            assert table.acknowledged.setdefault(key, sequence) == sequence
            stored = {
                (choice.move_number, choice.seat, entry.sequence)
                for entry in self.store.entries(table.id)
                for choice in (entry.move, entry.answer)
                if choice.cause
            }
            assert (number, seat, sequence) in stored, "acknowledged early"

    async def watch(self, table, viewer):
        while True:
            try:
                return await self.resume_watch(table, viewer)
            except Refusal as refusal:
                if not (refusal.reason is Reason.BEYOND_END and table.was_restored):
                    raise
                self.tally["watches started again"] += 1
                table.seen[viewer].clear()

    async def resume_watch(self, table, viewer):
        seen = table.seen[viewer]
        while True:
            try:
                match = await self.registry.find(table.id)
                break
            except StoreError:
                continue
        options = v1.WatchOptions(after_sequence=len(seen), each_move=viewer is None)
        if seen:
            options.after_time.CopyFrom(seen[-1].time)
        async for encoded in follow(Watcher(match, viewer, options, self.clock, lambda *_: None)):
            update = v1.Update.FromString(encoded)
            seen += update.events
            committed = sum(entry.HasField("move") for entry in self.store.entries(table.id))
            is_committed = update.move_number <= committed
            assert is_committed or table.was_restored, "published before it was committed"
            if update.legal_moves:
                table.asked.append(update)

    def check(self, table):
        """The model is the bare engine, fed the moves that the store holds."""
        model = new_game(table.game, 3, seed=table.seed, **table.options)
        codec, entries, by_players = (
            codec_for(get_game(table.game)),
            self.store.entries(table.id),
            {},
        )
        assert [entry.number for entry in entries] == list(range(1, len(entries) + 1))
        made = [entry for entry in entries if entry.HasField("move")]
        answers = {}
        for entry in entries:
            kind = entry.WhichOneof("kind")
            if kind not in ("move", "answer"):
                continue
            choice, question = getattr(entry, kind), model.open_question
            seat, move = choice.seat, codec.decode_move(choice.move)
            assert choice.move_number == model.move_number
            if kind == "move" and question is not None:
                assert move == answers.get(seat, question.pass_move), "an answer was not made"
                self.tally["reactions that ran out"] += seat not in answers
            elif choice.cause == v1.MoveMade.CAUSE_PLAYER:
                index = model.for_seat(seat).index_of(move)
                listed = model.for_seat(seat).legal_moves()[index]
                sizes = [None] * (move == listed) + [move.number] * move.has_number
                keys = [(model.move_number, seat, index, size) for size in sizes]
                assert table.sent.intersection(keys), "a refused move was made"
                by_players |= dict.fromkeys(keys, entry.sequence)
                self.tally["numbers above the lowest"] += move != listed
            elif choice.cause == v1.MoveMade.CAUSE_TIMEOUT and table.game == "holdem":
                assert move.kind in ("check", "fold"), "a timeout cost chips"
                self.tally["a game's own timeout moves"] += 1
            self.tally["timeouts"] += choice.cause == v1.MoveMade.CAUSE_TIMEOUT
            if kind == "answer":
                assert seat not in answers, "a seat answered twice"
                self.tally["answers out of order"] += seat != model.turn
                answers[seat] = move
            else:
                assert seat == model.seat_to_act
                model.apply(move)
                answers = answers if model.holds_answers else {}
        outcome, has_opponents = entries[-1].end.outcome, get_game(table.game).has_opponents(3)
        if model.is_over:
            assert tuple(outcome.result.scores) == model.result.scores
        else:
            gone = [entry.forfeit.seat for entry in entries if entry.HasField("forfeit")]
            assert outcome.by_forfeit, "a match never finished"
            assert [outcome.ranks[seat] for seat in gone] == ([3, 2] if has_opponents else [1])
        is_kept = table.acknowledged.items() <= by_players.items()
        assert is_kept or table.was_restored, "an acknowledged move was lost"
        for seen in table.seen.values():
            assert [event.sequence for event in seen] == list(range(1, entries[-1].sequence + 1))
            told = [event.move_made.move for event in seen if event.HasField("move_made")]
            assert told == [entry.move.move for entry in made], "a watcher saw another history"


def simulate(seed, store_type=UnreliableStore):
    """What happened, counted. A failure names its seed."""
    # The registry holds idle matches weakly, so garbage is collected only where the seed says.
    gc.disable()
    gc.freeze()  # Keeps those collections quick.
    try:
        with plug_ins.registered():
            return asyncio.run(Simulation(seed, store_type).run())
    except Exception as error:
        raise AssertionError(f"simulation seed {seed}: {error!r}") from error
    finally:
        gc.collect()  # Or the next run would freeze this one's garbage.
        gc.unfreeze()
        gc.enable()
