"""Named pools, ratings, and cancelling a wait."""

import pytest

from cardhall import v1
from cardhall.service.api.lobby.matchmaker import Matchmaker
from cardhall.service.store import StoreError
from tests.support.play import about, refused

WAITING, RUNNING = v1.MATCH_STATUS_WAITING, v1.MATCH_STATUS_RUNNING


async def queue(client, player_id="", **fields):
    request = v1.QuickMatchRequest(game_id="joker-poker", player={"player_id": player_id}, **fields)
    return (await client.call(client.matches.QuickMatch, request)).seat


def rated(client, value, seat_count=2, **window):
    rating = {"value": value, **window}
    return queue(client, f"rated {value}", rating=rating, no_bots=True, seat_count=seat_count)


def follow(client, seat):
    return client.stream(client.matches.WatchQuickMatch, *about(v1.WatchQuickMatchRequest, seat))


def cancel(client, seat):
    return client.call(client.matches.CancelQuickMatch, *about(v1.CancelQuickMatchRequest, seat))


async def present(client, seat):
    return (await anext(follow(client, seat))).seat


async def test_one_callers_player_never_meets_itself(site):
    one, other = [site.connect(api_key=await site.key("create")) for _ in range(2)]
    first, second = await queue(one, "a"), await queue(one, "a")
    assert first.match_id != second.match_id
    assert (await queue(other, "a")).match_id == first.match_id
    assert (await queue(one, "b")).match_id == second.match_id


async def test_a_named_pool_belongs_to_its_key(either_site):
    site = either_site
    studio, rival = [site.connect(api_key=await site.key("create", "read")) for _ in range(2)]
    terms = {"pool": "ranked", "labels": {"season": "3"}}
    first = await queue(studio, "a", **terms)
    others = [await queue(rival, **terms), await queue(studio), await queue(studio, pool="casual")]
    assert len({first.match_id, *(it.match_id for it in others)}) == 4

    lobby = await anext(rival.stream(rival.matches.WatchLobby, v1.WatchLobbyRequest()))
    assert [it.match_id for it in lobby.matches] == [others[1].match_id]
    with refused("FAILED_PRECONDITION", "SEAT_TAKEN", "pool's players"):
        await rival.join_match(first.match_id)

    assert (await queue(studio, "b", **terms)).match_id == first.match_id
    (listed,) = [it async for it in studio.list_matches(v1.MatchFilter(labels=terms["labels"]))]
    assert (listed.match_id, listed.status) == (first.match_id, RUNNING)
    await studio.call(studio.matches.AbortMatch, v1.AbortMatchRequest(match_id=first.match_id))


async def test_private_players_meet_each_other_unseen(site):
    first, public, second = [await queue(site.client, private=it) for it in (True, False, True)]
    assert first.match_id == second.match_id != public.match_id
    with refused("NOT_FOUND", "UNKNOWN_MATCH"):
        await site.client.get_match(first.match_id)


async def test_no_bots_come_to_a_table_that_asked_for_none(site):
    patient, hasty = await queue(site.client, no_bots=True), await queue(site.client)
    await site.advance(40)
    assert [(await site.client.get_match(it)).status for it in (patient, hasty)] == [
        WAITING,
        RUNNING,
    ]


async def test_a_newcomer_joins_the_nearest_rating_within_both_windows(site):
    seats = {value: await rated(site.client, value) for value in (1000, 1150)}
    assert (await rated(site.client, 1090, window=50)).match_id not in {
        it.match_id for it in seats.values()
    }
    assert (await rated(site.client, 1130)).match_id == seats[1150].match_id


@pytest.mark.parametrize("restarts", [False, True])
async def test_two_who_wait_meet_once_their_windows_have_widened(either_site, restarts):
    site = either_site
    older, newer = await rated(site.client, 1000), await rated(site.client, 1150)
    capped = await rated(site.client, 850, max_window=120)
    if restarts:
        await site.restart()
    client = site.client
    stream = follow(client, newer)
    assert await anext(stream) == v1.WatchQuickMatchResponse(seat=newer)
    await site.advance(4.5)
    assert await present(client, newer) == newer
    await site.advance(1.5)
    (moved,) = [it async for it in stream]
    assert (moved.started, moved.seat.match_id, moved.seat.seat) == (True, older.match_id, 1)
    assert await present(client, newer) == moved.seat
    closed = await client.get_match(newer)
    assert (closed.status, closed.merged) == (v1.MATCH_STATUS_ABORTED, True)
    assert (await client.get_match(moved.seat)).seats[1].player_id == "rated 1150"
    assert await present(client, capped) == capped
    with refused("FAILED_PRECONDITION", "MATCH_STARTED"):
        await cancel(client, newer)


@pytest.mark.parametrize("restarts", [False, True])
async def test_no_crowd_of_tables_keeps_two_players_apart(either_site, restarts):
    site = either_site
    first, patient = await rated(site.client, 1500), await rated(site.client, 3000)
    for number in range(110):  # Far off, and between the two who will wait.
        for value in (10**6 + number, 3001 + number):
            await rated(site.client, value, window=0, widening=0)
    if restarts:
        await site.restart()
    assert (await rated(site.client, 1500)).match_id == first.match_id
    late = await rated(site.client, 3150)
    await site.advance(4)
    assert await present(site.client, late) == late
    await site.advance(2)
    assert (await present(site.client, late)).match_id == patient.match_id


async def test_a_table_opens_to_others_when_its_choosiest_player_leaves(site):
    stays = await rated(site.client, 1000, seat_count=3)
    choosy = await rated(site.client, 1001, seat_count=3, window=1, widening=0)
    await site.advance(1)
    waiting = await rated(site.client, 1050, seat_count=3)
    assert stays.match_id == choosy.match_id != waiting.match_id
    await cancel(site.client, choosy)
    await site.advance(1)
    assert (await present(site.client, waiting)).match_id == stays.match_id


async def test_one_keys_rated_player_never_meets_itself(site):
    client = site.connect(api_key=await site.key("create"))
    seats = [await rated(client, 1000) for _ in range(2)]
    await site.advance(2)
    assert len({(await present(client, seat)).match_id for seat in seats}) == 2
    assert (await rated(client, 1001)).match_id == seats[0].match_id


async def test_a_player_whose_move_was_interrupted_is_seated_on_asking_and_only_once(
    site, monkeypatch
):
    async def fail(*arguments):
        raise StoreError("planted")

    older, newer = [await rated(site.client, value, seat_count=3) for value in (1000, 1110)]
    with monkeypatch.context() as patch:
        patch.setattr(Matchmaker, "seat_after_merge", fail)
        await site.advance(2)
    await site.restart()
    assert (await site.client.get_match(newer)).merged
    moved, again = [await present(site.client, newer) for _ in range(2)]
    assert moved == again
    seats = (await site.client.get_match(older)).seats
    assert (moved.match_id, [seat.taken for seat in seats]) == (older.match_id, [True, True, False])


async def test_cancelling_follows_a_move_and_closes_an_empty_table(either_site):
    client = either_site.client
    older, newer = [await rated(client, value, seat_count=3) for value in (1000, 1110)]
    await either_site.advance(2)
    for _ in range(2):
        await cancel(client, newer)
    assert [seat.taken for seat in (await client.get_match(older)).seats] == [True, False, False]
    for _ in range(2):
        await cancel(client, older)
    assert (await client.get_match(older.match_id)).status == v1.MATCH_STATUS_ABORTED
    with refused("UNAUTHENTICATED", "BAD_CREDENTIALS"):
        await present(client, newer)


async def test_only_the_seats_token_follows_or_cancels_its_wait(site):
    client, key = site.client, await site.key("admin")
    seat = await queue(site.connect(api_key=key))
    named = {"match_id": seat.match_id}
    with refused("PERMISSION_DENIED", "NOT_ALLOWED", "seat's token"):
        await client.call(client.matches.CancelQuickMatch, v1.CancelQuickMatchRequest(**named), key)
    with refused("PERMISSION_DENIED", "NOT_ALLOWED", "seat's token"):
        request = v1.WatchQuickMatchRequest(**named)
        await anext(client.stream(client.matches.WatchQuickMatch, request, key))


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"labels": {"a": "b"}}, "labels need a pool"),
        ({"no_bots": True, "wait": {}}, "wait cannot be given with no_bots"),
        ({"rating": {"value": float("nan")}}, "rating.value must be from"),
        ({"rating": {"widening": -1}}, "rating.widening must be from 0"),
    ],
)
async def test_terms_that_make_no_sense_are_refused(site, fields, problem):
    with refused("INVALID_ARGUMENT", "BAD_REQUEST", problem):
        await queue(site.client, **fields)
