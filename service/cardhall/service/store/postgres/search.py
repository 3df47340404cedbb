"""Listing matches, with the statements of the search.py in the folder above joined into one."""

import re

from cardhall.service.store.postgres.database import Database
from cardhall.service.store.search import GAMES, GIVERS, LISTED, range_statements, values_of
from cardhall.service.store.values import Listing, Place, Query


async def find(db: Database, query: Query) -> list[Listing]:
    return await listings(db, *_places_statement(query), order="DESC")


async def places(db: Database, query: Query) -> list[Place]:
    statement, values = _places_statement(query)
    return [(time, number) for time, number in await db.search(statement, *values)]


async def listings(db: Database, places: str, values: list[object], order: str) -> list[Listing]:
    """Of the matches at the places that a statement gives."""
    rows = await db.search(
        f"""SELECT place.*, listed.* FROM ({places}) AS place (time, number), LATERAL (
            SELECT {LISTED} FROM matches LEFT JOIN live USING (match_id)
            WHERE id = place.number OFFSET 0) AS listed
        ORDER BY time {order}, number {order}""",
        *values,
    )
    return [Listing.from_row(row, (time, number)) for time, number, *row in rows]


def _places_statement(query: Query) -> tuple[str, list[object]]:
    values = values_of(query) | {"statuses": query.every_status, "only_game": query.game_id}
    games = "SELECT CAST(:only_game AS text)" if query.game_id else GAMES
    givers = GIVERS if values.setdefault("giver0", "") is None else "SELECT CAST(:giver0 AS text)"
    ranges = [
        re.sub(r":(status|game|giver0)\b", r"each_\1", f"({statement})")
        for statement in range_statements(query)
    ]
    statement = f"""
        SELECT DISTINCT page.* FROM unnest(CAST(:statuses AS integer[])) AS each_status,
            ({games}) AS games (each_game), ({givers}) AS givers (each_giver0),
            LATERAL ({" UNION ALL ".join(ranges) or "SELECT 0, 0 WHERE false"}) AS page
        ORDER BY 1 DESC, 2 DESC LIMIT :limit"""
    names = list(dict.fromkeys(re.findall(r":(\w+)", statement)))
    numbered = re.sub(r":(\w+)", lambda name: f"${names.index(name[1]) + 1}", statement)
    return numbered, [values[name] for name in names]
