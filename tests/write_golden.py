"""Writes the golden files that are missing. One that exists is a promise, and never changes."""

import asyncio
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from cardhall import v1
from cardhall.arena.api import Arena
from cardhall.client import Player
from cardhall.engine import GAME_IDS, get_game
from cardhall.service.log import log_lines
from cardhall.service.match.setup import FORMAT_VERSION
from cardhall.service.store.postgres import schema
from cardhall.service.store.sqlite_schema import MIGRATIONS
from tests.arena.organizer import organize
from tests.engine import playthroughs
from tests.support.play import (
    about,
    finished_match,
    make_moves,
    new_match,
    random_bot,
    refused,
    timing,
)
from tests.support.postgres import Postgres, postgres_program
from tests.support.servers import running_site

GOLDEN = Path(__file__).parent / "golden"
EVERY_ENTRY = GOLDEN / f"logs/every-entry.format-{FORMAT_VERSION}.jsonl"
DATABASE = GOLDEN / f"schema-{len(MIGRATIONS)}.db"
POSTGRES_DUMP = GOLDEN / f"postgres-{len(schema.MIGRATIONS)}.sql"


def golden_log(game_id):
    rules = get_game(game_id).rules_version
    return GOLDEN / f"logs/{game_id}.rules-{rules}.format-{FORMAT_VERSION}.jsonl"


async def write_logs(client, path, *matches):
    if not path.exists():
        logs = [await client.get_log(match) for match in matches]
        path.write_text("".join(line for log in logs for line in log_lines(log)))


async def eventful_matches(site):
    """Between them they have every kind of entry and every cause of a move."""
    client = site.client
    clocks = timing(move_limit=2, time_bank=3, max_timeouts=1)
    match = await new_match(
        client, "junipoak", [Player(name="first"), None, "greedy"], timing=clocks
    )
    await client.call(client.matches.LeaveMatch, *about(v1.LeaveMatchRequest, match.seats[0]))
    seats = [
        await client.join_match(match, Player(name=name, forced_moves=name == "♥")) for name in "♥B"
    ]
    await client.call(
        client.matches.ReissueSeatToken, *about(v1.ReissueSeatTokenRequest, match, seat=1)
    )
    await site.restart(after=60)
    await site.advance(5)
    client = site.client
    await client.play(random_bot(), seats[0])
    request = about(v1.ForkMatchRequest, match, move_number=4, reseed=True)
    fork = (await client.call(client.logs.ForkMatch, *request)).match
    await make_moves(client, fork, 2)
    await client.call(client.matches.AbortMatch, *about(v1.AbortMatchRequest, fork))
    return match, fork


async def fill_database(db, golden):
    """With something in every table. What a test needs to know goes beside the golden file."""
    async with running_site(db, [Arena]) as site:
        key = await site.key("read", "create")
        client = site.connect(api_key=key)
        seats = [Player(name="A", player_id="a"), Player(name="B")]
        over = [
            await finished_match(client, game, seats=seats, labels={"k": "v"}) for game in GAME_IDS
        ]
        live = await new_match(client, seats=seats, private=True, timing=timing(move_limit=60))
        await make_moves(client, live, 7)
        digests = {it.match_id: (await client.get_match(it)).digest for it in over}
        await site.restart(after=60)
        with refused("ABORTED", "STALE_MOVE"):
            await site.client.submit(live.seats[0], v1.Update(move_number=99), 0)
        organizer = await organize(site, "outside", "greedy", "random", key=key)
        await organizer.start()
        async with organizer.entered("outside"):
            await site.settle()
        facts = {
            "key": key,
            "digests": digests,
            "live": {"match_id": live.match_id, "tokens": [seat.token for seat in live.seats]},
            "tournament": {"owner": organizer.token, "entrant": organizer.tokens["outside"]},
        }
    golden.with_suffix(".json").write_text(json.dumps(facts, indent=2) + "\n")


def write_postgres_dump():
    with Postgres() as postgres:
        url = postgres.new_database()
        asyncio.run(fill_database(url, POSTGRES_DUMP))
        dump = subprocess.check_output([postgres_program("pg_dump"), "--no-owner", url], text=True)
    # Less its comments, and the guards that only newer releases of psql know.
    left_out = ("--", "\\restrict", "\\unrestrict")
    kept = [line for line in dump.splitlines() if line and not line.startswith(left_out)]
    POSTGRES_DUMP.write_text("\n".join(kept) + "\n")


async def main(folder):
    async with running_site(folder / "logs.db") as site:
        for game_id in GAME_IDS:
            await write_logs(
                site.client, golden_log(game_id), await finished_match(site.client, game_id)
            )
        matches = await eventful_matches(site)
        await write_logs(site.client, EVERY_ENTRY, *matches)
    if not DATABASE.exists():
        await fill_database(folder / "golden.db", DATABASE)
        shutil.copyfile(folder / "golden.db", DATABASE)


if __name__ == "__main__":
    playthroughs.write_missing()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
    if not POSTGRES_DUMP.exists():
        write_postgres_dump()
