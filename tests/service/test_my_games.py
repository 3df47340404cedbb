"""What a backend needs to show a player their matches, and to keep its API key fresh."""

import asyncio
from dataclasses import replace

import pytest

from cardhall import v1
from cardhall.client import Player
from cardhall.match import referee
from cardhall.match.log import log_lines
from cardhall.match.milliseconds import timestamp
from cardhall.match.position import Position
from cardhall.match.replay.loop import full_entry
from cardhall.match.setup import new_header
from cardhall.service.access.keys import make_key
from tests.support.play import about, look, make_moves, new_match, refused, timing

BY_CHANGE = v1.ListMatchesRequest.ORDER_LATEST_CHANGE
ANN, BEN = Player(name="Ann", player_id="ann"), Player(name="Ben", player_id="ben")


async def backend_of(site):
    return site.connect(api_key=await site.key("read", "create"))


async def listed(client, order=None, **wanted):
    """A page at a time, so that page tokens are tested too."""
    request, found = v1.ListMatchesRequest(filter=wanted, order=order, page_size=1), []
    while True:
        page = await client.call(client.matches.ListMatches, request)
        found += page.matches
        if not page.next_page_token:
            return found
        request.page_token = page.next_page_token


def ids(matches):
    return [match.match_id for match in matches]


async def abort(client, match):
    await client.call(client.matches.AbortMatch, *about(v1.AbortMatchRequest, match))


async def test_a_listed_match_says_whose_turn_it_is_and_until_when(either_site):
    site, client = either_site, await backend_of(either_site)
    match = await new_match(client, seats=[ANN, BEN], timing=timing(move_limit=60))
    for _ in range(4):
        await site.advance(1)
        await make_moves(client, match, 1)
        update, (shown,) = await look(client, match.seats[0]), await listed(client)
        assert shown == await client.get_match(match.match_id)
        assert (shown.seat_to_act, shown.deadline) == (update.seat_to_act, update.clock.deadline)
        assert shown.update_time == timestamp(site.clock.now())
        for seat, player in enumerate(("ann", "ben")):
            waiting = await listed(client, waiting_for_player_id=player)
            assert waiting == [shown] * (seat == update.seat_to_act)
    await abort(client, match)
    (shown,) = await listed(client)
    assert not any(map(shown.HasField, ["seat_to_act", "deadline"]))
    assert await listed(client, waiting_for_player_id="ann") == []


async def test_listing_by_latest_change_and_by_end_time(either_site):
    site, client = either_site, await backend_of(either_site)
    a, b, c, d = [await new_match(client, seats=[ANN, BEN], labels={"k": "v"}) for _ in range(4)]
    times = []
    for change in [abort(client, d), make_moves(client, b, 1), abort(client, a)]:
        await site.advance(1)
        times.append(timestamp(site.clock.now()))
        await change
    for wanted in [{}, {"player_id": "ann"}, {"player_id": "ann", "labels": {"k": "v"}}]:
        assert ids(await listed(client, **wanted)) == ids([d, c, b, a])
        assert ids(await listed(client, BY_CHANGE, **wanted)) == ids([a, b, d, c])
        assert ids(await listed(client, ended_since=times[0], **wanted)) == ids([a, d])
        assert ids(await listed(client, ended_since=times[1], **wanted)) == ids([a])
        assert ids(await listed(client, ended_before=times[2], **wanted)) == ids([d])
    assert await listed(client, BY_CHANGE, start_time=times[0]) == []
    with refused("INVALID_ARGUMENT", "BAD_REQUEST"):
        await listed(client, 7)


async def test_a_seats_private_setting_is_no_change_to_anybody_else(either_site):
    site, client = either_site, await backend_of(either_site)
    match = await new_match(client, seats=[ANN, BEN])
    (before,) = await listed(client)
    cursor = (await client.call(client.feeds.ReadFeed, v1.ReadFeedRequest())).cursor
    await site.advance(1)
    request = about(v1.SetForcedMovesRequest, match.seats[1 - before.seat_to_act], enabled=True)
    await client.call(client.matches.SetForcedMoves, *request)
    assert await listed(client, BY_CHANGE) == [before] == [await client.get_match(match.match_id)]
    assert not (await client.call(client.feeds.ReadFeed, v1.ReadFeedRequest(after=cursor))).items


async def test_a_key_sees_and_erases_only_the_players_that_it_seated(either_site):
    site = either_site
    owner, guest, stranger = [await backend_of(site) for _ in range(3)]
    match = await new_match(owner, seats=[ANN, None])
    await guest.join_match(match.match_id, Player(name="Other Ann", player_id="ann"))

    async def seats(client):
        (shown,) = await listed(client)
        return [(seat.name, seat.player_id) for seat in shown.seats]

    async def erase(client, **whom):
        return (
            await client.call(client.admin.ErasePlayer, v1.ErasePlayerRequest(**whom))
        ).match_count

    assert await seats(owner) == [("Ann", "ann"), ("Other Ann", "")]
    assert await seats(guest) == [("Ann", ""), ("Other Ann", "ann")]
    assert await seats(stranger) == [("Ann", ""), ("Other Ann", "")]
    assert await erase(stranger, player_id="ann") == 0
    with refused("PERMISSION_DENIED", "NOT_ALLOWED"):
        await erase(owner, match_seat={"match_id": match.match_id, "seat": 1})
    with refused("PERMISSION_DENIED", "NOT_ALLOWED"):
        await erase(site.connect(api_key=await site.key("read")), player_id="ann")
    assert await erase(guest, player_id="ann") == 1
    assert await seats(owner) == [("Ann", "ann"), ("", "")]
    assert await erase(owner, match_seat={"match_id": match.match_id, "seat": 0}) == 1
    assert await listed(owner, player_id="ann") == []


@pytest.mark.slow
async def test_an_import_dated_in_the_future_is_listed_when_it_was_imported(either_site):
    site, client, in_2200 = either_site, either_site.admin, 7_258_118_400_000
    header = new_header("joker-poker", 2, v1.GameOptions(), v1.Timing(), in_2200)
    end = referee.end(Position.opening(header), in_2200, v1.MATCH_STATUS_ABORTED)
    file = "".join(log_lines(v1.Log(header=header, entries=[full_entry(end)]))).encode()
    await client.call(client.logs.ImportLogs, v1.ImportLogsRequest(file=file))
    await site.advance(1)
    later = await new_match(client)
    erase = v1.ErasePlayerRequest(match_seat={"match_id": header.match_id, "seat": 0})
    await client.call(client.admin.ErasePlayer, erase)  # Which writes its listing again.
    for order in (None, BY_CHANGE):
        assert ids(await listed(client, order)) == [later.match_id, header.match_id]
    assert (await client.get_match(header.match_id)).create_time == header.create_time


async def test_a_rotated_key_keeps_the_matches_players_and_feed(either_site):
    site = either_site
    old = await backend_of(site)
    match = await new_match(old, seats=[ANN, BEN], private=True, labels={"k": "v"})
    old_feed = old.watch_feed()
    cursor = (await anext(old_feed)).cursor
    (first,) = await site.store.keys()
    rotated, secret = make_key(first.name, first.scopes, site.clock.now(), first.owner_id)
    await site.store.save_key(rotated)
    new = site.connect(api_key=secret)
    assert await listed(new, player_id="ann", labels={"k": "v"}) == await listed(old) != []

    new_feed = new.watch_feed(after=cursor)
    await site.store.save_key(replace(first, revoked=1))
    await site.advance(1)
    with refused("UNAUTHENTICATED", "BAD_CREDENTIALS"):
        await anext(old_feed)
    await new.call(new.matches.AbortMatch, v1.AbortMatchRequest(match_id=match.match_id))
    assert (await anext(new_feed)).match.status == v1.MATCH_STATUS_ABORTED
    await new.call(new.matches.Rematch, v1.RematchRequest(match_id=match.match_id))


async def test_unknown_keys_share_their_reads_of_the_store(site):
    keys, reads = site.store.keys, []
    site.store.keys = lambda: reads.append(1) or keys()
    keyring = site.server.context.authenticator.keyring
    assert await keyring.find("key.malformed") is None
    assert not reads
    unknown = [make_key("", [], 0)[1] for _ in range(100)]
    assert await asyncio.gather(*map(keyring.find, unknown)) == [None] * 100
    assert len(reads) <= 2


async def test_a_key_finds_its_player_in_a_private_match_that_it_does_not_own(either_site):
    site = either_site
    one, other, stranger = [site.connect(api_key=await site.key("create")) for _ in range(3)]
    request = v1.QuickMatchRequest(
        game_id="joker-poker", seat_count=2, private=True, player=Player(player_id="ann")
    )
    seats = [(await it.call(it.matches.QuickMatch, request)).seat for it in (one, other)]
    match_id = seats[0].match_id
    wanted = v1.MatchFilter(waiting_for_player_id="ann")
    for client, found in [(one, [match_id]), (other, []), (stranger, [])]:
        assert [match.match_id async for match in client.list_matches(wanted)] == found
    assert [seat.player_id for seat in (await other.get_match(match_id)).seats] == ["", "ann"]
    assert await other.get_seat_token(match_id, 1) == seats[1]
    with refused("PERMISSION_DENIED", "NOT_ALLOWED"):
        await other.get_seat_token(match_id, 0)
    with refused("NOT_FOUND", "UNKNOWN_MATCH"):
        await stranger.get_match(match_id)
