"""Offering a rematch, and who may open one."""

from dataclasses import replace

import pytest

from cardhall import v1
from cardhall.client import Player
from tests.service.test_quick_match import queue
from tests.service.test_table_rules import resign, ruled_match
from tests.support.play import about, finished_match, refused


def rematch(client, holder):
    return client.call(client.matches.Rematch, *about(v1.RematchRequest, holder))


async def offers(client, seat):
    request = about(v1.WatchRematchRequest, seat)
    async for response in client.stream(client.matches.WatchRematch, *request):
        yield response.offer


async def test_seats_learn_of_an_offer_and_of_who_made_it(either_site):
    client = either_site.client
    old = await ruled_match(client, hints=True)
    heard = offers(client, old.seats[0])
    assert await anext(heard) == v1.RematchOffer()
    await resign(client, old.seats[1])
    new = await rematch(client, old.seats[1])
    offer = v1.RematchOffer(match_id=new.match_id, offered_by=1, accepted_seats=[1])
    while (latest := await anext(heard)) != offer:
        assert latest == v1.RematchOffer(match_id=new.match_id)
    assert (await client.get_match(old.seats[0])).rematch == offer
    await rematch(client, old.seats[0])
    (last,) = [it async for it in heard]
    assert (last.offered_by, last.accepted_seats, last.started) == (1, [0, 1], True)
    assert (await client.get_match(new.seat)).table_rules.hints


async def test_a_rematch_that_was_closed_makes_way_for_another(site):
    client = site.client
    old = await finished_match(client)
    closed = await rematch(client, old)
    await rematch(client, old.seats[0])
    await client.call(client.matches.AbortMatch, v1.AbortMatchRequest(), closed.owner_token)
    assert not (await client.get_match(old)).rematch_id
    first, second = [await rematch(client, seat) for seat in reversed(old.seats)]
    assert first.match_id == second.match_id != closed.match_id
    assert (await client.get_match(old)).rematch.offered_by == 1


@pytest.mark.parametrize("opener", ["admin", "seating key", "seat"])
async def test_a_quick_matchs_rematch_can_be_opened_on_a_server_with_keys(site, opener):
    keys = {"admin": await site.key("admin"), "seating key": await site.key("create")}
    client, rules = site.client, {"hints": True}
    backend = site.connect(api_key=keys["seating key"])
    seats = [await queue(backend, table_rules=rules) for _ in range(2)]
    for _ in range(2):  # A rematch of the rematch too.
        await resign(client, seats[0])
        request = v1.RematchRequest(match_id=seats[0].match_id)
        with refused("PERMISSION_DENIED", "NOT_ALLOWED"):
            await client.call(client.matches.Rematch, request, await site.key("read", "create"))
        opened = await client.call(
            client.matches.Rematch, request, keys.get(opener, seats[0].token)
        )
        assert not opened.owner_token
        seats = [(await rematch(client, seat)).seat for seat in seats]
        assert {seat.match_id for seat in seats} == {opened.match_id}

    await resign(client, seats[0])
    for key in await site.store.keys():
        await site.store.save_key(replace(key, revoked=1))
    await site.advance(1)
    with refused("PERMISSION_DENIED", "NOT_ALLOWED", "revoked"):
        await rematch(client, seats[0])


async def test_a_seat_that_may_not_open_a_rematch_can_ask_the_owner(either_site):
    client, owner = either_site.client, either_site.connect(api_key=await either_site.key("create"))
    old = await ruled_match(owner)
    await resign(client, old.seats[1])
    heard = offers(client, old.seats[0])
    assert await anext(heard) == v1.RematchOffer()
    asking = client.matches.Rematch, v1.RematchRequest(ask_owner=True), old.seats[1].token
    assert await client.call(*asking) == v1.RematchResponse()
    assert (
        await anext(heard) == (await owner.get_match(old)).rematch == v1.RematchOffer(offered_by=1)
    )

    opened = await rematch(client, old)
    assert (await client.call(*asking)).seat.match_id == opened.match_id
    await client.call(client.matches.AbortMatch, v1.AbortMatchRequest(), opened.owner_token)
    assert not (await owner.get_match(old)).HasField("rematch")
    await heard.aclose()


async def test_a_key_gets_the_token_of_a_seat_that_it_took_and_of_no_other(either_site):
    owner, guest = [either_site.connect(api_key=await either_site.key("create")) for _ in range(2)]
    match = await owner.create_match("joker-poker", [Player(), None])
    joined = await guest.join_match(match.match_id)

    async def token(client, seat):
        request = v1.GetSeatTokenRequest(match_id=match.match_id, seat=seat)
        return (await client.call(client.matches.GetSeatToken, request)).seat

    sequence = (await owner.get_match(match)).sequence
    assert [await token(owner, 0), await token(guest, 1)] == [match.seats[0], joined]
    assert (await owner.get_match(match.seats[0])).sequence == sequence
    for client, seat in ((owner, 1), (guest, 0)):
        with refused("PERMISSION_DENIED", "NOT_ALLOWED", "that took the seat"):
            await token(client, seat)
    request = about(v1.ReissueSeatTokenRequest, match, seat=0)
    reissued = (await owner.call(owner.matches.ReissueSeatToken, *request)).seat
    assert await token(owner, 0) == reissued != match.seats[0]
