"""The SQL that lists matches, by walking an index until the page is full."""

import sqlite3
from itertools import product
from typing import Any

from cardhall.service.store.interface import Listed, Query
from cardhall.service.store.sqlite_matches import LISTED

Place = tuple[int, int]


def find(db: sqlite3.Connection, query: Query) -> list[Listed]:
    created, number = query.ceiling
    values = {"start": query.earliest, "created": created, "id": number, "limit": query.limit}
    places = _by_tags(db, query, values) if query.tags else _by_ranges(db, query, values)
    newest = sorted(places, reverse=True)[: query.limit]
    rows = (db.execute(f"{LISTED} WHERE id = ?", (number,)).fetchone() for _, number in newest)
    return [Listed.from_row(*row) for row in rows]


def _by_ranges(db: sqlite3.Connection, query: Query, values: dict[str, Any]) -> set[Place]:
    """The newest few from each stretch of an index that the query covers."""
    covered = {
        "private = 0": query.everything or query.public,
        "private = 1": query.everything,
        "owner = :owner AND owner != ''": query.owner and not query.everything,
    }
    audiences = [audience for audience, wanted in covered.items() if wanted]
    places: set[Place] = set()
    for audience, status, game_id in product(audiences, query.every_status, query.every_game):
        places.update(
            db.execute(
                f"""SELECT created, id FROM matches
                WHERE {audience} AND status = :status AND game_id = :game_id
                    AND created >= :start AND (created, id) < (:created, :id)
                ORDER BY created DESC, id DESC LIMIT :limit""",
                {**values, "owner": query.owner, "status": status, "game_id": game_id},
            )
        )
    return places


def _by_tags(db: sqlite3.Connection, query: Query, values: dict[str, Any]) -> set[Place]:
    """Walk the first tag's matches, newest first, and test the rest on each."""
    values = {**values, "owner": query.owner, "game_id": query.game_id}
    tests = []
    for number, tag in enumerate(query.tags):
        values |= {f"value{number}": tag.value, f"giver{number}": tag.giver}
        test = f"value = :value{number} AND (:giver{number} IS NULL OR giver = :giver{number})"
        if number:
            test = (
                f"EXISTS (SELECT 1 FROM tags WHERE {test} AND created = t.created AND match = id)"
            )
        tests.append(test)
    if query.game_id:
        tests.append("game_id = :game_id")
    if query.statuses:
        tests.append(f"status IN ({', '.join(str(int(each)) for each in set(query.statuses))})")
    if not query.everything:
        tests.append(f"({int(query.public)} AND NOT private OR owner = :owner AND owner != '')")
    return set(
        db.execute(
            f"""SELECT DISTINCT t.created, t.match FROM tags AS t CROSS JOIN matches ON id = t.match
            WHERE {" AND ".join(tests)}
                AND t.created >= :start AND (t.created, t.match) < (:created, :id)
            ORDER BY t.created DESC, t.match DESC LIMIT :limit""",
            values,
        )
    )
