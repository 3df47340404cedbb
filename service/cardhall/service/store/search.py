"""The SQL for listing matches that both stores share. Values in it are written as :name.

Every index of `matches` and `tags` is sorted by time within a status and a game. A listing reads
a page from each such range that it covers, and keeps the newest. So what it costs depends on the
size of the page, and not on how many matches are stored.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Final

from cardhall.service.store.values import Place, Query

# What Listing.from_row() takes.
LISTED: Final = """match_id, summary, record, live.move_number, live.sequence, live.seat_to_act,
    live.seats_to_act, live.deadline, live.changed"""

# Not the registry's, since a game may have been uninstalled.
GAMES: Final = "SELECT DISTINCT game_id FROM games"

# Everybody who has given the first tag, with one step through the index for each.
GIVERS: Final = """
    WITH RECURSIVE givers (id) AS (
        SELECT min(giver) FROM tags WHERE value = :value0
        UNION ALL
        SELECT (SELECT min(giver) FROM tags WHERE value = :value0 AND giver > givers.id)
        FROM givers WHERE id IS NOT NULL)
    SELECT id FROM givers WHERE id IS NOT NULL"""

_SAMPLE_SIZE: Final = 32


def range_statements(query: Query) -> list[str]:
    """Each gives the newest places for one :status, one :game and, with tags, one :giver0."""
    time = "changed" if query.by_change else "created"
    table, number = ("tags", "match") if query.tags else ("matches", "id")
    tests = [f"{time} >= :earliest AND ({time}, {number}) < (:last_time, :last_number)"]
    if query.by_change and (query.start_time, query.end_time) != (None, None):
        # Adding zero keeps the planner from choosing the index by creation.
        tests.append("created + 0 >= :created_from AND created + 0 < :created_before")
    return [
        f"""SELECT {time}, {number} FROM {table} AS found
        WHERE status = :status AND game_id = :game AND {" AND ".join([choice, *tests])}
        ORDER BY {time} DESC, {number} DESC LIMIT :limit"""
        for choice in ([_tag_tests(query)] if query.tags else _audiences(query))
    ]


def values_of(query: Query) -> dict[str, object]:
    values: dict[str, object] = {"limit": query.limit, "owner": query.owner}
    values["created_from"], values["created_before"] = query.created_range
    values["earliest"] = query.earliest
    values["last_time"], values["last_number"] = query.ceiling
    for number, tag in enumerate(query.tags):
        values |= {f"value{number}": tag.value, f"giver{number}": tag.giver}
    return values


async def with_rarest_tag_first(
    query: Query, places_of: Callable[[Query], Awaitable[list[Place]]]
) -> Query:
    """The first tag's matches are read and tested for the others, so it should have the fewest."""
    if len(query.tags) < 2 or query.waiting:
        return query
    rarity = {}
    for tag in query.tags:
        sample = await places_of(replace(query, tags=[tag], limit=_SAMPLE_SIZE))
        rarity[tag] = len(sample), sample[-1:]  # A rarer tag's sample reaches further back.
        if len(sample) < _SAMPLE_SIZE:
            break
    rarest = min(rarity, key=rarity.__getitem__)
    return replace(query, tags=sorted(query.tags, key=lambda tag: tag != rarest))


def _audiences(query: Query) -> list[str]:
    covered = {
        "private = false": query.everything or query.public,
        "private = true": query.everything,
        "owner = :owner AND owner != ''": query.owner and not query.everything,
    }
    return [audience for audience, wanted in covered.items() if wanted]


def _tag_tests(query: Query) -> str:
    audiences = " OR ".join(_audiences(query)) or "false"
    tests = ["value = :value0 AND giver = :giver0", f"({audiences})"]
    # These are subqueries with one value, which no planner turns into a join of its own choosing.
    for number, tag in enumerate(query.tags[1:], 1):
        giver = "" if tag.giver is None else f"AND giver = :giver{number}"
        tests.append(
            f"""(SELECT count(*) > 0 FROM tags
            WHERE match = found.match AND value = :value{number} {giver})"""
        )
    if query.waiting:
        tests.append(
            """(SELECT (found.seats & (seats_to_act | (1 << seat_to_act))) != 0
            FROM matches JOIN live USING (match_id) WHERE id = found.match AND seat_to_act >= 0)"""
        )
    return " AND ".join(tests)
