"""The long versions of the fault, fuzz and soak tests. docs/reliability.md has their figures.

Run from the checkout: python -m benchmarks.reliability [crashes simulation fuzz soak scale reader]
"""

import asyncio
import gzip
import io
import os
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.server import resident_kilobytes
from cardhall import v1
from cardhall.client import Player
from cardhall.engine import GAME_IDS
from cardhall.match import referee
from cardhall.match.log import log_lines, read_decisions
from cardhall.match.record import Occupant
from cardhall.match.replay.journal import encode
from cardhall.match.replay.loop import full_entry
from cardhall.match.setup import new_header
from cardhall.service.api.matches.creating import first_draft
from cardhall.service.runtime.draft import Draft
from cardhall.service.store import SqliteStore
from cardhall.service.store.appends import append_for, listing_of
from tests.support.crashes import Crashes
from tests.support.fuzzing import RpcFuzzer, fuzz_reader
from tests.support.servers import ServerProcess
from tests.support.simulation import simulate
from tests.write_golden import golden_log


def crashes(folder: Path) -> object:
    return dict(asyncio.run(Crashes(folder, seed=2).run(kills=200, live_matches=100)))


def simulation(folder: Path) -> object:
    return dict(sum(map(simulate, range(1000)), Counter()))


def fuzz(folder: Path) -> object:
    statuses: Counter[str] = Counter()
    for (_, status), count in asyncio.run(RpcFuzzer(seed=2).run(folder, rounds=200)).items():
        statuses[status] += count
    files = [golden_log(game_id).read_bytes() for game_id in GAME_IDS]
    return {"calls": dict(statuses), "files": dict(fuzz_reader(files, seed=2, cases=10_000))}


def soak(folder: Path) -> object:
    """The server's resident megabytes after every 2,000 whole matches, played 100 at a time."""
    samples = []
    with ServerProcess(folder / "soak.db") as server, server.connect() as client:
        for batch in range(1, 201):
            matches = [client.create_match("joker-poker", [Player(), "random"]) for _ in range(100)]
            client.play_many(lambda update: 0, [match.seats[0] for match in matches])
            if batch % 20 == 0:
                samples.append(resident_megabytes(server.process.pid))
    return samples


def scale(folder: Path) -> object:
    """Each time with 100,000 stored matches over the same with 10,000: medians, interleaved."""
    servers = [ServerProcess(folder / f"{count}.db") for count in (10_000, 100_000)]
    for server in servers:
        asyncio.run(fill(server.db, int(server.db.stem)))
    filters = {
        "list": {},
        "list by game": {"game_id": "joker-poker"},
        "list by absent status": {"statuses": [v1.MATCH_STATUS_RUNNING]},
        "list by label": {"labels": {"club": "7"}},
        "list by player": {"player_id": "7"},
    }
    times: dict[str, list[list[float]]] = {name: [[], []] for name in ("start-up", *filters)}
    for _ in range(9):
        for side, server in enumerate(servers):
            times["start-up"][side].append(seconds(server.start))
            with server.connect_as_admin() as client:
                for name, wanted in [*filters.items()] * 20:
                    request = v1.ListMatchesRequest(filter=wanted)
                    times[name][side].append(
                        seconds(client.call, client.matches.ListMatches, request)
                    )
            server.stop()
    medians = {name: [statistics.median(side) for side in sides] for name, sides in times.items()}
    return {
        name: f"{many / few:.2f} ({few * 1000:.1f} ms)" for name, (few, many) in medians.items()
    }


def reader(folder: Path) -> object:
    """This process's resident megabytes after every 10,000 logs of one gzipped file."""
    path = folder / "many.jsonl.gz"
    lines = io.StringIO()
    for draft in tiny_matches(100):
        log = v1.Log(header=draft.start.setup.header, entries=map(full_entry, draft.positions))
        lines.writelines(log_lines(log))
    path.write_bytes(gzip.compress(lines.getvalue().encode()) * 1000)
    samples, logs = [], 0
    for decision in read_decisions(path):
        logs += decision.move_number == 0
        if decision.move_number == 0 and logs % 10_000 == 0:
            samples.append(resident_megabytes(os.getpid()))
    return samples


def tiny_matches(count: int) -> Iterator[Draft]:
    """Real, finished matches of two moves."""
    options = v1.GameOptions(joker_poker=v1.JokerPokerOptions(max_rolls=1))
    for now in range(1, count + 1):
        header = new_header("joker-poker", 2, options, v1.Timing(), now)
        draft = first_draft(header, "", "", {"club": str(now % 10)})
        for seat in (0, 1):
            draft.seat_player(seat, Occupant(player_id=str((now + seat) % 100)), False)
        draft.add(referee.start(draft.position, now))
        for seat in (0, 1):
            draft.add(referee.move(draft.position, now, seat, 0, v1.MoveMade.CAUSE_PLAYER))
        draft.add(referee.end(draft.position, now, v1.MATCH_STATUS_FINISHED))
        yield draft


async def fill(db: Path, count: int) -> None:
    store = SqliteStore(db)
    for _ in range(count // 10_000):
        changes = []
        for draft in tiny_matches(10_000):
            body = b"".join(encode([draft.start, *draft.positions]))
            listed = listing_of(draft.position, draft.record)
            changes.append(append_for(draft.position, None, body, None, listed))
        await store.add_all(changes)
    await store.close()


def seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def resident_megabytes(process: int) -> float:
    return round(resident_kilobytes(process) / 1024, 1)


RUNS = {run.__name__: run for run in (crashes, simulation, fuzz, soak, scale, reader)}

if __name__ == "__main__":
    for name in sys.argv[1:] or RUNS:
        with tempfile.TemporaryDirectory() as scratch:
            print(name, RUNS[name](Path(scratch)), flush=True)
