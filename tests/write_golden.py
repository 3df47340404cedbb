"""Writes the golden files that are missing. One that exists is a promise, and never changes."""

import asyncio
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from cardhall import v1
from cardhall.client import Player
from cardhall.engine import GAME_IDS, get_game
from cardhall.engine.registry import register_game
from cardhall.match.log import log_lines
from cardhall.match.setup import FORMAT_VERSION
from cardhall.service.store.postgres import schema
from cardhall.service.store.sqlite.schema import MIGRATIONS
from cardhall.tournaments.api import TournamentService
from tests.compatibility.complete_database import (
    add_every_kind,
    eventful_matches,
    matches_with_table_rules,
)
from tests.engine import playthroughs
from tests.support.clock import START
from tests.support.play import finished_match, make_moves, new_match, random_bot, refused, timing
from tests.support.postgres import Postgres, postgres_program
from tests.support.servers import running_site
from tests.tournaments.organizer import organize

GOLDEN = Path(__file__).parent / "golden"
EVERY_ENTRY = GOLDEN / "logs/every-entry.format-1.jsonl"
# Every kind of entry and every table rule, as this release writes them.
NEWEST_FORMAT = GOLDEN / f"logs/every-entry-and-rule.format-{FORMAT_VERSION}.jsonl"
PLUG_IN_GAMES = GOLDEN / "plug-in-games.format-2.jsonl"  # Reading it needs examples/games.
HEARTS_IN_TURN = GOLDEN / "hearts.rules-1.format-2.jsonl"  # Release 0.2 wrote it.
SEATS_AT_ONCE = GOLDEN / "seats-at-once.format-3.jsonl"
RANGES_AND_PLACES = GOLDEN / "ranges-and-places.format-3.jsonl"
DATABASE = GOLDEN / f"schema-{len(MIGRATIONS)}.db"
POSTGRES_DUMP = GOLDEN / f"postgres-{len(schema.MIGRATIONS)}.sql"
# These two also hold every kind of entry and every field of a match's record.
COMPLETE_DATABASE = DATABASE.with_suffix(".complete.db")
COMPLETE_POSTGRES_DUMP = POSTGRES_DUMP.with_suffix(".complete.sql")
REOPENING_TIME = START + 180_000  # A little later than anything in a golden database.


def golden_log(game_id):
    """One for each version of a game's rules, in the format of the release that brought it."""
    name = f"logs/{game_id}.rules-{get_game(game_id).rules_version}.format-"
    return min(GOLDEN.glob(f"{name}*"), default=GOLDEN / f"{name}{FORMAT_VERSION}.jsonl")


async def write_logs(client, path, *matches):
    if not path.exists():
        logs = [await client.get_log(match) for match in matches]
        path.write_text("".join(line for log in logs for line in log_lines(log)))


async def write_plug_in_games(db):
    from example_games import euchre, kuhn_poker  # The benchmarks import this file without them.

    games, players = (kuhn_poker.GAME, euchre.GAME), [Player(name=name) for name in "ABCD"]
    for game in games:
        register_game(game)
    async with running_site(db) as site:
        matches = [
            await site.client.create_match(game.id, players[:count], seed="test")
            for game, count in zip(games, (2, 4), strict=True)
        ]
        for match in matches:
            await site.client.play_many(random_bot(), match.seats)
        await write_logs(site.admin, PLUG_IN_GAMES, *matches)


async def write_seats_at_once(db):
    """Hearts with a pass that times out, and Cheat both ways with a reaction that runs out."""
    from example_games import cheat, hearts

    register_game(cheat.GAME)
    register_game(*hearts.VERSIONS)
    seats, clocks = [Player(name="A"), Player(name="B"), "greedy", "random"], timing(move_limit=2)
    async with running_site(db) as site:
        matches = []
        for game_id, options in [
            ("hearts", {"target": 1}),
            ("cheat", {"turns": 5}),
            ("cheat", {"turns": 5, "challenger": "first"}),
        ]:
            match = await site.client.create_match(
                game_id, seats, options=options, timing=clocks, seed="test"
            )
            await make_moves(site.client, match, 2 if game_id == "cheat" else 1)
            await site.advance(2)
            await site.client.play_many(random_bot(), match.seats)
            matches.append(match)
        await write_logs(site.admin, SEATS_AT_ONCE, *matches)


async def write_ranges_and_places(db):
    from example_games import hanabi, holdem

    async with running_site(db) as site:
        matches = []
        for game in (holdem.GAME, hanabi.GAME):
            register_game(game)
            seats = [Player(name="A"), "greedy", "random"]
            matches.append(await site.client.create_match(game.id, seats, seed="test"))
            await site.client.play(random_bot(), matches[-1].seats[0])
        await write_logs(site.admin, RANGES_AND_PLACES, *matches)


async def fill_database(db, golden):
    """With something in every table. What a test needs to know goes beside the golden file."""
    async with running_site(db, [TournamentService]) as site:
        complete = await add_every_kind(site) if ".complete" in golden.suffixes else {}
        key = await site.key("read", "create")
        client = site.connect(api_key=key)
        seats = [Player(name="A", player_id="a"), Player(name="B")]
        over = [
            await finished_match(client, game, seats=seats, labels={"k": "v"}) for game in GAME_IDS
        ]
        live = await new_match(client, seats=seats, private=True, timing=timing(move_limit=60))
        await make_moves(client, live, 7)
        digests = {it.match_id: (await client.get_match(it)).digest for it in over}
        await client.call(client.feeds.ReadFeed, v1.ReadFeedRequest())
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
            **complete,
        }
    golden.with_suffix(".json").write_text(json.dumps(facts, indent=2) + "\n")


def write_postgres_dump(golden):
    with Postgres() as postgres:
        url = postgres.new_database()
        asyncio.run(fill_database(url, golden))
        dump = subprocess.check_output([postgres_program("pg_dump"), "--no-owner", url], text=True)
    # Less its comments, and the guards that only newer releases of psql know.
    left_out = ("--", "\\restrict", "\\unrestrict")
    kept = [line for line in dump.splitlines() if line and not line.startswith(left_out)]
    golden.write_text("\n".join(kept) + "\n")


async def main(folder):
    async with running_site(folder / "logs.db") as site:
        for game_id in GAME_IDS:
            await write_logs(
                site.client, golden_log(game_id), await finished_match(site.client, game_id)
            )
        matches = [*await eventful_matches(site), *await matches_with_table_rules(site.client)]
        await write_logs(site.client, NEWEST_FORMAT, *matches)
    for golden in (DATABASE, COMPLETE_DATABASE):
        if not golden.exists():
            await fill_database(folder / golden.name, golden)
            shutil.copyfile(folder / golden.name, golden)


if __name__ == "__main__":
    playthroughs.write_missing()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
        asyncio.run(write_plug_in_games(Path(scratch, "plug-ins.db")))
        asyncio.run(write_seats_at_once(Path(scratch, "at-once.db")))
        asyncio.run(write_ranges_and_places(Path(scratch, "ranges.db")))
    for dump in (POSTGRES_DUMP, COMPLETE_POSTGRES_DUMP):
        if not dump.exists():
            write_postgres_dump(dump)
