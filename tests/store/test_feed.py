"""What every store must do for feeds."""

import asyncio
from dataclasses import replace

from cardhall import v1
from cardhall.service.store import open_store
from cardhall.service.store.postgres import rows
from cardhall.service.store.postgres.connecting import Connector
from tests.store.test_contract import creation, listed, reopen, step, store  # noqa: F401

FINISHED = v1.MATCH_STATUS_FINISHED


def ending(match_id, after=0):
    return replace(
        step(match_id, after, None), listed=listed(match_id, status=FINISHED, sequence=99)
    )


class Reader:
    """Of the feed of the key that seated the contract tests' first player."""

    def __init__(self, store):  # noqa: F811
        self.store, self.cursor = store, 0

    async def news(self):
        await self.store.index_moves()
        await self.store.feeds.number("key", 0)
        items = await self.store.feeds.read("key", self.cursor, 1000)
        self.cursor = items[-1].place[0] if items else self.cursor
        return [(it.summary.match_id, it.summary.status == FINISHED) for it in items]


async def test_each_change_is_read_once_and_only_in_its_latest_state(store):  # noqa: F811
    reader = Reader(store)
    await store.add_all([creation(name) for name in "abc"])
    assert sorted(await reader.news()) == [("a", False), ("b", False), ("c", False)]
    for change in [step("a", 0), step("a", 1), step("b", 0), step("b", 1), ending("b", 2)]:
        await store.append(change)
    assert sorted(await reader.news()) == [("a", False), ("b", True)]
    assert await reader.news() == []
    await store.delete("c")
    assert sorted(await Reader(store).news()) == [("a", False), ("b", True)]


async def test_a_feed_is_current_only_when_nothing_is_left_to_index_or_number(store):  # noqa: F811
    reader = Reader(store)
    assert await store.feeds.highest_if_current("key") == 0
    for change in [replace(creation("a"), sequence=1), replace(step("a", 0), sequence=2)]:
        await store.append(change)
        assert await store.feeds.highest_if_current("key") is None
        await reader.news()
        assert await store.feeds.highest_if_current("key") == reader.cursor


async def test_more_moves_than_are_indexed_at_once_all_arrive(store):  # noqa: F811
    reader, names = Reader(store), [str(n) for n in range(250)]
    await store.add_all([replace(creation(name), sequence=1) for name in names])
    await reader.news()
    await asyncio.gather(*(store.append(replace(step(name, 0), sequence=2)) for name in names))
    assert sorted(name for name, _ in await reader.news()) == sorted(names)


async def test_an_ending_that_commits_after_a_later_one_is_not_skipped(postgres_url):
    database = await open_store(postgres_url)
    reader = Reader(database)
    await database.add_all([creation("slow"), creation("quick")])
    async with Connector(postgres_url).transaction() as slow:
        await slow.execute("SELECT append_each($1)", [rows.change_row(ending("slow"))])
        await database.append(ending("quick"))
        assert await reader.news() == [("quick", True)]
    assert await reader.news() == [("slow", True)]
    await database.close()


async def test_numbers_given_by_two_servers_become_visible_in_order(postgres_url):
    database = await open_store(postgres_url)
    reader = Reader(database)
    await database.append(creation("first"))
    async with Connector(postgres_url).transaction() as slow:
        await slow.execute("SELECT number_feed('key', 0, 500)")
        await database.append(creation("second"))
        news = asyncio.create_task(reader.news())
        while not await slow.fetchval("SELECT count(*) FROM pg_locks WHERE NOT granted"):
            assert not news.done()
    assert await news == [("first", False), ("second", False)]
    await database.close()
