"""What tournaments cost a server, and how well a ladder rates. Linux only.

Run from the checkout: python -m benchmarks.tournaments [flat idle swiss ratings]
docs/ladder.md and docs/performance.md have the figures.
"""

import asyncio
import re
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from math import log
from pathlib import Path
from random import Random
from statistics import fmean, median
from typing import Any

from benchmarks.server import cpu_seconds
from cardhall import v1
from cardhall.client import Client
from cardhall.service.tournament_host import Limits, TournamentHost
from cardhall.tournaments.api import TournamentService
from cardhall.tournaments.reports.ladder import history_rows
from cardhall.tournaments.runner.handle import TournamentHandle
from cardhall.tournaments.runtime.live import LiveTournament
from cardhall.tournaments.scheduling.ladder import candidates, draw_table
from cardhall.tournaments.state import entries
from cardhall.tournaments.state.ladder import LadderState
from cardhall.tournaments.state.settings import resolve_settings
from cardhall.workers.slices import at_once
from tests.support.servers import ServerProcess, running_site
from tests.tournaments.organizer import organize

GAME = "joker-poker"
STUDENTS = 30


def simulated_match(
    number: int, versions: Sequence[int], elo: Sequence[float], random: Random
) -> Iterator[entries.Entry]:
    """Ranks by strength and Gumbel noise, so that each pair follows the Elo formula."""
    showing = [elo[it] * log(10) / 400 - log(-log(random.random())) for it in versions]
    ranks = [1 + sum(other > own for other in showing) for own in showing]
    nothing, luck = [0] * len(ranks), [random.randint(-40, 40) for _ in ranks]
    yield entries.LadderDealt(0, f"{number:016}", versions)
    yield entries.Ended(number, ranks, nothing, nothing, nothing, luck)


def recorded(state: LadderState, now: int) -> entries.Entry:
    played = [number for number, it in enumerate(state.versions) if it.has_new_results]
    return entries.RatingsRecorded(now, history_rows(state.totals(), played))


async def _stored_ladder(db: Path, count: int) -> str:
    """Simulated results, committed and compacted as a server does it. Gives the owner's token."""
    random = Random(1)
    async with running_site(db, [TournamentService]) as site:
        names = [f"student {number}" for number in range(STUDENTS)]
        organizer = await organize(site, *names, deals=None, ladder={})
    async with running_site(db) as site:
        ladder = LiveTournament[LadderState](organizer.id, TournamentHost(site.server.context))
        async with ladder.locked() as state:
            await ladder.commit([entries.VersionChosen(it + 1, "v2") for it in range(STUDENTS)])
            elo = [random.gauss(0, 150) for _ in state.versions]
            for first in range(0, count, 100):
                batch: list[entries.Entry] = []
                for number in range(first, first + 100):
                    batch += simulated_match(number, random.sample(range(len(elo)), 2), elo, random)
                await ladder.commit(batch)
                if (first + 100) % (count // 100) == 0:
                    await ladder.commit([recorded(state, first)])
                if state.wants_snapshot:
                    await ladder.save_snapshot(state.snapshot())
                    state.entries_since_snapshot = 0
            await ladder.commit([entries.StatusChanged(_now(), v1.TOURNAMENT_STATUS_PAUSED)])
            await ladder.update_listing()
    return str(organizer.token)


def flat(folder: Path) -> None:
    for count in (10_000, 100_000, 1_000_000):
        db = folder / f"{count}.db"
        token = asyncio.run(_stored_ladder(db, count))
        runs = [_costs_of_a_fresh_server(db, token, count) for _ in range(3)]
        figures = {name: round(median(run[name] for run in runs), 1) for name in runs[0]}
        print(f"{count:,} matches:", figures, flush=True)


def _costs_of_a_fresh_server(db: Path, token: str, count: int) -> dict[str, float]:
    with ServerProcess(db) as server, server.connect() as client:
        handle, started = TournamentHandle(client, token=token), cpu_seconds(server.process.pid)
        handle.call("ListTournamentMatches", page_size=1)
        loaded = cpu_seconds(server.process.pid)
        assert handle.get().ended_count == count
        before = cpu_seconds(server.process.pid)
        for rate in range(1, 21):  # Each change makes the server fit the ratings again.
            handle.call("SetLadderRate", matches_per_minute=rate)
            handle.get()
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        return {
            "start, CPU ms": 1000 * started,
            "load, CPU ms": 1000 * (loaded - started),
            "standings, CPU ms": 1000 * (cpu_seconds(server.process.pid) - before) / 20,
            "memory, MB": int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) / 1024,
        }


def idle(folder: Path) -> None:
    """The largest of each format that the default limits allow, with nobody connected."""
    month = {"deals": 1, "show_up_limit": {"seconds": 30 * 24 * 60 * 60}}
    shapes: dict[str, tuple[int, dict[str, Any]]] = {
        "no tournament": (0, {}),
        "round robin of 240,464 tables": (114, {"seat_count": 3, **month}),
        "round robin of 256": (256, month),
        "Swiss of 256": (256, {"swiss": {}, **month}),
        "ladder of 256": (255, {"ladder": {}}),
    }
    for number, (name, (entrants, settings)) in enumerate(shapes.items()):
        with ServerProcess(folder / f"idle-{number}.db") as server, server.connect() as client:
            if entrants:
                _started(client, entrants, **settings)
            time.sleep(2)
            before = cpu_seconds(server.process.pid)
            time.sleep(10)
            print(
                f"{name}: {(cpu_seconds(server.process.pid) - before) / 10:.2%} of a core",
                flush=True,
            )


def swiss(folder: Path) -> None:
    """Every match is a walkover, so the server pairs round after round."""
    with ServerProcess(folder / "swiss.db") as server, server.connect() as client:
        settings = {"swiss": {"rounds": 1000}, "show_up_limit": {"nanos": 1_000_000}}
        handle = _started(client, 256, seat_count=9, deals=1, **settings)
        waits, end = [], time.monotonic() + 30
        while (began := time.monotonic()) < end:
            client.call(client.tournaments.ListTournaments, v1.ListTournamentsRequest())
            waits.append(1000 * (time.monotonic() - began))
            time.sleep(0.005)
        p99 = sorted(waits)[len(waits) * 99 // 100]
        print(
            f"{handle.get().round} rounds: a bystander's p99 {p99:.0f} ms, worst {max(waits):.0f}"
        )


def ratings(folder: Path) -> None:
    """How often intervals hold the true rating, and the error with and without chosen pairings."""
    for seats in (2, 4):
        for is_chosen in (True, False):
            runs = [_simulated_ladder(seats, is_chosen, Random(seed)) for seed in range(60)]
            errors, covered = zip(*(each for run in runs for each in run), strict=True)
            print(
                f"tables of {seats}, {'chosen' if is_chosen else 'uniform'}: "
                f"error {fmean(it * it for it in errors) ** 0.5:.1f} Elo, "
                f"coverage {fmean(covered):.1%}",
                flush=True,
            )


def _simulated_ladder(seats: int, is_chosen: bool, random: Random) -> list[tuple[float, bool]]:
    """2,000 matches among 20 entrants, of whom five join for the last quarter."""
    asked = v1.TournamentSettings(game_id=GAME, seat_count=seats, ladder={})
    settings = resolve_settings(asked, Limits()).SerializeToString().hex()
    state = LadderState("", entries.Created(0, settings, 1, "", False, "", ""))
    elo = [0.0, *(random.gauss(0, 250) for _ in range(19))]
    at_once(state.apply(entries.Registered(str(it), "") for it in range(len(elo))))
    for number in range(2000):
        connected = range(15 if number < 1500 else 20)
        table = random.sample(connected, seats)
        if is_chosen:
            free = candidates(state, connected)
            drawn = draw_table(free, free, seats, random)
            table = [it.entrant for it in drawn]
        at_once(state.apply(simulated_match(number, table, elo, random)))
        if is_chosen and number % 50 == 49:
            at_once(state.apply([recorded(state, number)]))
    rows = history_rows(state.totals(), range(1, len(elo)))
    return [(it[2] - true, it[3] <= true <= it[4]) for it, true in zip(rows, elo[1:], strict=True)]


def _started(client: Client, entrants: int, **settings: Any) -> TournamentHandle:
    request = v1.CreateTournamentRequest(settings={"game_id": GAME, **settings})
    made = client.call(client.tournaments.CreateTournament, request)
    handle = TournamentHandle(client, made.tournament_id, made.owner_token)
    handle.call("RegisterEntrants", entrants=[{"name": str(it)} for it in range(entrants)])
    handle.call("StartTournament")
    return handle


def _now() -> int:
    return time.time_ns() // 1_000_000


if __name__ == "__main__":
    parts = {part.__name__: part for part in (flat, idle, swiss, ratings)}
    for chosen in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[chosen](Path(scratch))
