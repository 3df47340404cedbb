"""A listing, or an idle feed, does no more work with five times as many matches stored."""

import re
from dataclasses import replace

import pytest

from cardhall import v1
from cardhall.match.milliseconds import timestamp
from cardhall.service.store import Query, Tag, open_store
from tests.store.test_contract import creation
from tests.support.postgres import psql

COMMON, RARE, PLAYER = Tag(b"common", "key"), Tag(b"rare", "key"), Tag(b"player", "key", 1)
FILTERS = [
    {},
    {"everything": True},
    {"public": False},
    {"game_id": "joker-poker"},
    {"statuses": [v1.MATCH_STATUS_ABORTED]},
    {"start_time": 50, "end_time": 150, "by_change": False},
    {"before": (100, 0)},
    {"ended_from": 50, "ended_before": 150, "by_change": True},
]
QUERIES = [
    Query(**{"limit": 10, "owner": "key", "by_change": by_change, "tags": tags, **wanted})
    for by_change in (False, True)
    for tags in ([], [COMMON])
    for wanted in FILTERS
] + [
    Query(10, tags=[COMMON, RARE]),
    Query(10, tags=[COMMON._replace(giver=None)], everything=True),
    Query(10, tags=[PLAYER], waiting=True, by_change=True),
]
ANOTHER_KEYS = Query(10, tags=[COMMON._replace(giver="other")])


def numbered_match(n):
    """The rare ones are the oldest. A third of the rest are still running."""
    running = n % 3 == 0 and n > 3
    status = v1.MATCH_STATUS_RUNNING if running else v1.MATCH_STATUS_FINISHED
    match = creation(
        str(n),
        due=100 if running else None,
        created=n,
        update_time=timestamp(n),
        tags=[COMMON, *[RARE] * (n == 1), *[PLAYER] * (n == 6 or not running)],
        game_id="joker-poker" if n == 2 else "junipoak",
        status=v1.MATCH_STATUS_ABORTED if n == 3 else status,
        private=n % 2 == 0 and n > 6,
        owner="key",
    )
    return replace(match, seat_to_act=0)


class SqliteSteps:
    def __init__(self, store):
        self.count = 0
        store._db._db.set_progress_handler(self.add, 20)

    def add(self):
        self.count += 1


class PostgresRows:
    """Counts the rows that each statement's plan touches."""

    def __init__(self, store):
        self.count, self.read = 0, store._db.read
        store._db.search = self.search

    async def search(self, statement, *values):
        ((plan,),) = await self.read(f"EXPLAIN (ANALYZE, FORMAT JSON) {statement}", *values)
        for rows, loops in re.findall(r'"Actual Rows": ([\d.]+),\s*"Actual Loops": (\d+)', plan):
            self.count += float(rows) * int(loops)
        self.count += 10 * sum(map(float, re.findall(r'Removed by Filter": ([\d.]+)', plan)))
        return await self.read(statement, *values)


@pytest.mark.parametrize("kind", ["sqlite", "postgres", "postgres with statistics"])
async def test_the_work_does_not_grow_with_the_matches_stored(kind, request, tmp_path):
    db = tmp_path / "a.db" if kind == "sqlite" else request.getfixturevalue("postgres_url")
    store = await open_store(db)
    work = SqliteSteps(store) if kind == "sqlite" else PostgresRows(store)

    async def idle_feed():
        assert await store.feeds.highest_if_current("key")
        await store.index_moves()
        return await store.feeds.read("key", await store.feeds.number("key", 0), 10)

    async def costs(numbers):
        await store.add_all(list(map(numbered_match, numbers)))
        while await store.feeds.number("key", 0) < numbers.stop:
            pass
        if kind == "postgres with statistics":
            psql(db, "ANALYZE")
        counts = []
        for query in [*QUERIES, ANOTHER_KEYS, None]:
            work.count = 0
            found = await (store.find(query) if query else idle_feed())
            assert bool(found) == (query in QUERIES), query
            counts.append(work.count)
        return counts

    few, many = await costs(range(200)), await costs(range(200, 1000))
    await store.close()
    for query, before, after in zip([*QUERIES, ANOTHER_KEYS, "feed"], few, many, strict=True):
        assert after <= 1.2 * before + 5, query
