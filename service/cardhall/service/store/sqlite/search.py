"""Listing matches, with the statements of the search.py in the folder above."""

import sqlite3
from itertools import product

from cardhall.service.store.search import GAMES, GIVERS, range_statements, values_of
from cardhall.service.store.sqlite.matches import listing
from cardhall.service.store.values import Listing, Place, Query


def find(db: sqlite3.Connection, query: Query) -> list[Listing]:
    return [listing(db, place) for place in places(db, query)]


def places(db: sqlite3.Connection, query: Query) -> list[Place]:
    values = values_of(query)
    found: set[Place] = set()
    hidden = "SELECT id FROM deleted_matches CROSS JOIN matches USING (match_id)"
    deleted = {number for (number,) in db.execute(hidden)}
    values["limit"] = query.limit + len(deleted)
    games = [query.game_id] if query.game_id else [game for (game,) in db.execute(GAMES)]
    givers = [values.get("giver0", "")]
    if givers == [None]:
        givers = [giver for (giver,) in db.execute(GIVERS, values)]
    for statement, status, game, giver in product(
        range_statements(query), query.every_status, games, givers
    ):
        values |= {"status": status, "game": game, "giver0": giver}
        found.update(db.execute(statement, values))
    return sorted((it for it in found if it[1] not in deleted), reverse=True)[: query.limit]
