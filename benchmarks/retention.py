"""That a database stops growing: python -m benchmarks.retention [--seconds N] [sqlite|postgres]...

A server that keeps matches for ten seconds has steady play, tournaments, a ladder and a feed's
reader, while a bystander plays. Then `cardhall delete` removes thousands of matches at once.
"""

import argparse
import asyncio
import itertools
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

import uvloop

from benchmarks.bystander import bystander
from benchmarks.one_caller import P99_MS, WORST_MS
from benchmarks.server import HERE
from cardhall import v1
from cardhall.client import AsyncClient, Player
from tests.support.postgres import Postgres, psql
from tests.support.servers import ServerProcess, cardhall

KEEP_SECONDS: Final = 10
MATCHES_A_SECOND: Final = 20
# The last third's peak size, over that of the third before. Without retention it would be 1.5.
# A ladder's own log takes about a minute to reach its full size.
MOST_GROWTH: Final = 1.1
BACKLOG: Final = 4000

_GAME: Final = "joker-poker"
_SHORT: Final = {"max_rolls": 10}
_STORES: Final = ("sqlite", "postgres")
_SIZES: Final = """SELECT sum(pg_total_relation_size(oid)), (SELECT sum(size) FROM pg_ls_waldir())
    FROM pg_class WHERE relkind = 'r' AND relnamespace = 'cardhall'::regnamespace"""

Sizes = Callable[[], list[int]]  # Bytes of the data, and of the write-ahead log.
Figure = tuple[str, float, float]  # With its bound.


@contextmanager
def database(store: str, folder: Path) -> Iterator[tuple[str, Sizes]]:
    if store == "sqlite":
        files = folder / "bench.db", folder / "bench.db-wal"
        yield str(files[0]), lambda: [file.stat().st_size for file in files]
        return
    # Its own housekeeping is scaled down, as the time that matches are kept is.
    with Postgres(autovacuum_naptime="1s", min_wal_size="32MB", max_wal_size="32MB") as postgres:
        url = postgres.url("postgres")
        yield url, lambda: [int(size) for size in psql(url, _SIZES).split("|")]


async def tournament(client: AsyncClient, **settings: Any) -> str:
    """Started, between built-in bots. Gives its owner's token."""
    call, service = client.call, client.tournaments
    asked = {"game_id": _GAME, "options": {"joker_poker": _SHORT}, **settings}
    made = await call(service.CreateTournament, v1.CreateTournamentRequest(settings=asked))
    entrants = [v1.RegisterEntrantsRequest.Entrant(name=name, bot="random") for name in "ab"]
    request = v1.RegisterEntrantsRequest(entrants=entrants)
    await call(service.RegisterEntrants, request, made.owner_token)
    await call(service.StartTournament, v1.StartTournamentRequest(), made.owner_token)
    return made.owner_token


async def steady_play(client: AsyncClient) -> None:
    numbers = itertools.count()

    async def match() -> None:
        name = f"user {next(numbers)}"
        seats = [Player(name=name, player_id=name), "random"]
        made = await client.create_match(_GAME, seats, options=_SHORT, labels={"table": name})
        await client.play_many(lambda update: 0, made.seats)

    async def each(seconds: float, work: Callable[[], Awaitable[object]]) -> None:
        """Lost time is not made up, since a burst would raise the size for good."""
        while True:
            await asyncio.gather(work(), asyncio.sleep(seconds))

    async def read_feed() -> None:
        async for _ in client.watch_feed():
            pass

    await tournament(client, ladder={"matches_per_minute": 2400})
    await asyncio.gather(
        *(each(4 / MATCHES_A_SECOND, match) for _ in range(4)),
        each(2, lambda: tournament(client, deals=5)),
        read_feed(),
    )


async def sizes_under_play(client: AsyncClient, sizes: Sizes, seconds: int) -> list[list[int]]:
    play, samples = asyncio.create_task(steady_play(client)), []
    for _ in range(seconds):
        if (await asyncio.wait([play], timeout=1))[0]:
            play.result()
        samples.append(await asyncio.to_thread(sizes))
    play.cancel()
    return samples


def waits_of(name: str, waits: list[float]) -> list[Figure]:
    return [
        (f"bystander's p99 {name}, ms", statistics.quantiles(waits, n=100)[98], P99_MS),
        (f"bystander's worst wait {name}, ms", max(waits), WORST_MS),
    ]


async def measure(store: str, seconds: int, folder: Path) -> list[Figure]:
    with database(store, folder) as (db, sizes):
        key, other_key = (
            cardhall("keys", "create", name, "--scope", "admin", "--db", db).stdout.strip()
            for name in ("caller", "bystander")
        )
        flags, log = ("--keep-matches", f"{KEEP_SECONDS}s"), folder / "server.log"
        with (
            ServerProcess(db, *flags, log_path=log) as server,
            bystander(server.address, other_key) as other,
        ):
            async with AsyncClient(server.address, api_key=key) as client:
                other.waits()
                samples = await sizes_under_play(client, sizes, seconds)
                figures = waits_of("under retention", other.waits())
        ended = log.read_text().count('"match ended"')
        thirds = [samples[part * seconds // 3 : (part + 1) * seconds // 3] for part in range(3)]
        data, logs = ([max(it[kind] for it in third) for third in thirds] for kind in range(2))
        print(f"{store}: {ended:,} matches ended in {seconds} s. Peak MB in each third:")
        for name, peaks in (("data", data), ("write-ahead log", logs)):
            print(f"  {name}: {', '.join(f'{peak / 1e6:.2f}' for peak in peaks)}")
        figures.append(("growth of the data", data[2] / data[1], MOST_GROWTH))
        figures.append(("growth of the write-ahead log", logs[2] / logs[1], MOST_GROWTH))
        with ServerProcess(db, log_path=log) as server:
            return figures + await delete_a_backlog(server, key, other_key)


async def delete_a_backlog(server: ServerProcess, key: str, other_key: str) -> list[Figure]:
    async with AsyncClient(server.address, api_key=key) as client:
        token = await tournament(client, deals=BACKLOG // 2)
        async for news in client.watch_tournament(token):
            tournament_id = news.tournament_id
    command = "delete", "--tournament", tournament_id, "--yes", "--server", server.address
    with bystander(server.address, other_key) as other:
        other.waits()
        began = time.monotonic()
        done = await asyncio.to_thread(cardhall, *command, "--key", key)
        assert f"Deleted {BACKLOG:,} matches" in done.stderr, done.stderr
        print(f"  deleting {BACKLOG:,} matches took {time.monotonic() - began:.1f} s")
        return waits_of("during `delete`", other.waits())


async def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stores", nargs="*", choices=[*_STORES, []])
    parser.add_argument("--seconds", type=int, default=300)
    asked, is_met = parser.parse_args(), True
    for store in asked.stores or _STORES:
        with tempfile.TemporaryDirectory(dir=HERE) as folder:
            for name, figure, bound in await measure(store, asked.seconds, Path(folder)):
                print(f"  {name}: {figure:.2f}, against {bound:g}{', MISSED' * (figure >= bound)}")
                is_met &= figure < bound
    return is_met


if __name__ == "__main__":
    sys.exit(not uvloop.run(main()))
