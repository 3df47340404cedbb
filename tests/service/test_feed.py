"""FeedService."""

import asyncio

import pytest

from cardhall import v1
from cardhall.client import Player
from cardhall.match.log import log_lines
from cardhall.service.api.matches import feed
from tests.service.test_my_games import ANN, BEN, abort, backend_of
from tests.support.play import finished_match, look, make_moves, new_match, refused, timing
from tests.support.servers import running_site


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(feed, "POLL_SECONDS", 0.01)


async def read(client, after="", size=0):
    return await client.call(client.feeds.ReadFeed, v1.ReadFeedRequest(after=after, page_size=size))


async def test_a_stream_tells_of_seats_turns_and_the_end(either_site):
    client = await backend_of(either_site)
    items = client.watch_feed()
    match = await new_match(
        client, seats=[ANN, None], labels={"k": "v"}, timing=timing(move_limit=9)
    )
    waiting = (await anext(items)).match
    assert ([seat.player_id for seat in waiting.seats], waiting.labels) == (["ann", ""], {"k": "v"})
    seats = [match.seats[0], await client.join_match(match.match_id, BEN)]
    for _ in range(3):
        shown, update = (await anext(items)).match, await look(client, seats[0])
        assert shown == await client.get_match(match.match_id)
        assert (shown.seat_to_act, shown.deadline) == (update.seat_to_act, update.clock.deadline)
        seat = seats[update.seat_to_act]
        await client.submit(seat, await look(client, seat), 0)
    outcomes = await client.play_many(lambda update: 0, seats)
    while not (item := await anext(items)).match.HasField("outcome"):
        pass
    assert item.match.outcome == outcomes[match.match_id]
    assert not (await read(client, item.cursor)).items


async def test_pages_and_cursors_outlast_a_restart_and_load_no_match(either_site):
    site, key = either_site, await either_site.key("create")
    client = site.connect(api_key=key)
    matches = [await new_match(client) for _ in range(5)]
    first = await read(client, size=3)
    await make_moves(client, matches[0], 2)
    await site.restart()
    client = site.connect(api_key=key)
    rest = await read(client, first.cursor)
    assert (len(first.items), first.caught_up, rest.caught_up) == (3, False, True)
    latest = {it.match.match_id: it.match.move_number for it in [*first.items, *rest.items]}
    assert latest == {it.match_id: 2 * (it is matches[0]) for it in matches}
    assert await read(client, rest.cursor) == v1.ReadFeedResponse(
        cursor=rest.cursor, caught_up=True
    )
    assert len(site.server.context.registry) == 0


async def test_a_stream_gives_a_backlog_longer_than_a_page(site, monkeypatch):
    monkeypatch.setattr(feed, "_DEFAULT_PAGE", 2)
    monkeypatch.setattr("cardhall.service.store.sqlite.feed.NUMBERED_AT_ONCE", 3)
    client = await backend_of(site)
    matches, items = [await new_match(client) for _ in range(8)], client.watch_feed()
    assert [(await anext(items)).match.match_id for _ in matches] == [it.match_id for it in matches]


async def test_a_feed_has_only_its_own_keys_matches_ids_and_labels(either_site):
    site = either_site
    owner, guest, stranger = [await backend_of(site) for _ in range(3)]
    admin = site.connect(api_key=await site.key("admin"))
    match = await new_match(owner, seats=[ANN, None], labels={"k": "v"})
    await guest.join_match(match.match_id, BEN)
    for client, player_ids, labels in [(owner, ["ann", ""], {"k": "v"}), (guest, ["", "ben"], {})]:
        (item,) = (await read(client)).items
        assert ([it.player_id for it in item.match.seats], item.match.labels) == (
            player_ids,
            labels,
        )
    assert not (await read(stranger)).items
    assert not (await read(admin)).items
    for cursor in (item.cursor, "17", "x" * 10_000):
        with refused("INVALID_ARGUMENT", "BAD_REQUEST"):
            await read(stranger, cursor)
    with refused("UNAUTHENTICATED", "NO_CREDENTIALS"):
        await read(site.client)
    for token in (match.owner_token, match.invitation_code, match.seats[0].token):
        with refused("PERMISSION_DENIED", "NOT_ALLOWED"):
            await anext(site.connect(api_key=token).watch_feed())


async def test_two_deals_look_the_same_in_the_feed(site):
    client = await backend_of(site)
    for seed in "ab":
        await make_moves(client, await new_match(client, "joker-poker", seed=seed), 1)
    first, second = [item.match for item in (await read(client)).items]
    for match in (first, second):
        match.match_id = match.commitment = ""
    assert first == second


@pytest.mark.slow
async def test_an_ending_is_not_repeated_by_erasing_and_imports_are_left_out(either_site):
    client = await backend_of(either_site)
    match = await finished_match(client, seats=[ANN, Player()])
    cursor = (await read(client)).cursor
    await client.call(client.admin.ErasePlayer, v1.ErasePlayerRequest(player_id="ann"))
    file = "".join(log_lines(await client.get_log(match))).encode()
    assert not (await read(client, cursor)).items
    await either_site.store.delete(match.match_id)
    imported = await client.call(client.logs.ImportLogs, v1.ImportLogsRequest(file=file))
    assert imported.imported_match_ids == [match.match_id]
    assert not (await read(client)).items


async def test_streams_on_two_servers_each_get_every_ending_once(postgres_url):
    async with running_site(postgres_url) as a, running_site(postgres_url) as b:
        key = await a.key("create")
        clients = [site.connect(api_key=key) for site in (a, b)]

        async def endings(client):
            ended = []
            async for item in client.watch_feed():
                ended += [item.match.match_id] * item.match.HasField("outcome")
                if len(ended) == 20:
                    break
            assert not (await read(client, item.cursor)).items
            return sorted(ended)

        async def play(client):
            match = await new_match(client)
            await make_moves(client, match, 2)
            await abort(client, match)
            return match.match_id

        *played, on_a, on_b = await asyncio.gather(*map(play, clients * 10), *map(endings, clients))
        assert on_a == on_b == sorted(played)
