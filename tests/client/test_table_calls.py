"""Hints, forfeits, rematches, quick matches and following many matches, with each client."""

import asyncio
import inspect

import pytest

from cardhall import v1
from cardhall.client import AsyncClient, Client, Player
from tests.support.play import history, refused

GAME = "joker-poker"


class InThreads:
    """The blocking client, made awaitable so that one test serves both."""

    def __init__(self, client):
        self._client = client

    def __getattr__(self, name):
        method = getattr(self._client, name)

        async def items(*arguments, **options):
            stream = method(*arguments, **options)
            while (item := await asyncio.to_thread(next, stream, None)) is not None:
                yield item

        if inspect.isgeneratorfunction(method):
            return items
        return lambda *arguments, **options: asyncio.to_thread(method, *arguments, **options)


@pytest.fixture(params=["blocking", "asyncio"])
async def client(request, site):
    key = await site.key("read", "create")
    if request.param == "asyncio":
        async with AsyncClient(site.address, api_key=key) as client:
            yield client
    else:
        with Client(site.address, api_key=key) as client:
            yield InThreads(client)


async def test_a_hint_a_forfeit_and_a_rematch(client):
    rules = v1.TableRules(hints=True, end_when_one_remains=True)
    match = await client.create_match(GAME, [Player(), Player()], table_rules=rules, seed=1)
    assert await client.get_seat_token(match, 1) == match.seats[1]
    now = await anext(client.watch(match))
    seat = match.seats[now.seat_to_act]
    assert await client.get_hint(seat) in (await anext(client.watch(seat))).legal_moves

    await client.forfeit_seat(match, 0)
    assert (await client.get_match(match)).outcome.ranks == [2, 1]
    await client.rematch(match)  # On a server with keys, the owner opens it.
    offers = client.watch_rematch(match.seats[0])
    again = await client.rematch(match.seats[1])
    assert (await anext(offers)).offered_by == 1
    await client.rematch(match.seats[0])
    assert [offer.started async for offer in offers][-1]
    await client.resign(again.seat)
    assert (await client.get_match(again.seat)).outcome.ranks == [1, 2]


async def test_rated_players_meet_as_their_windows_widen(client, site):
    pool = {"pool": "ranked", "no_bots": True, "private": True, "labels": {"season": "1"}}
    leaver = await client.quick_match(GAME, rating=1000, **pool)
    await client.cancel_quick_match(leaver)
    waiting = [await client.quick_match(GAME, rating=it, **pool) for it in (1000, 1150.5)]
    assert waiting[0].match_id != waiting[1].match_id
    await site.advance(10)
    first, second = [await client.wait_for_start(seat) for seat in waiting]
    assert (first.match_id, {first.seat, second.seat}) == (second.match_id, {0, 1})
    match = await client.get_match(first.match_id)
    assert (match.private, match.labels) == (True, {"season": "1"})
    with refused("FAILED_PRECONDITION", "MATCH_STARTED"):
        await client.cancel_quick_match(first)


@pytest.mark.slow
async def test_many_matches_are_followed_through_a_restart_with_each_event_once(client, site):
    def create(**settings):
        return client.create_match(GAME, [Player(), "random"], options={"max_rolls": 4}, **settings)

    matches = [await create(seed=1), await create(seed=2, private=True), await create(seed=3)]
    targets = [matches[0].match_id, matches[1].owner_token, matches[2].seats[0]]
    updates = client.watch_many(targets)
    seen = [await anext(updates) for _ in targets]
    await site.restart()
    await site.client.play_many(lambda turn: 0, [match.seats[0] for match in matches])
    seen += [update async for update in updates]
    for match, target in zip(matches, targets, strict=True):
        events = [event for it in seen if it.match_id == match.match_id for event in it.events]
        assert events == await history(site.client, match if isinstance(target, str) else target)
    with refused("NOT_FOUND", "UNKNOWN_MATCH"):
        await anext(client.watch_many(["absent"]))


async def test_the_feed_is_read_and_then_followed_through_a_restart(client, site):
    first, second = [await client.create_match(GAME, 2) for _ in range(2)]
    items = [item async for item in client.read_feed()]
    assert [item.match.match_id for item in items] == [first.match_id, second.match_id]
    feed = client.watch_feed(items[0].cursor)
    assert await anext(feed) == items[1]
    await site.restart(after=1)
    await client.join_match(first, Player(name="A"))
    assert (await anext(feed)).match.seats[0].name == "A"
    await feed.aclose()
    by_change = client.list_matches(order=v1.ListMatchesRequest.ORDER_LATEST_CHANGE)
    assert [it.match_id async for it in by_change] == [first.match_id, second.match_id]
