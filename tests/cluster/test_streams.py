"""Streams that resume on another server."""

from cardhall import v1
from cardhall.service.store import StoreError
from tests.support.play import look, make_moves, new_match


async def test_a_server_that_cannot_catch_up_does_not_say_that_a_seat_is_ahead(deaf_pair):
    a, b = deaf_pair
    match = await new_match(a.client)
    await look(b.client, match)
    await make_moves(a.client, match, 2)
    seen = {"after_sequence": (await look(a.client, match)).sequence}

    async def attach():
        command = {"attach": {"token": match.seats[0].token, "options": seen}}
        call = b.client.matches.Play(iter([v1.PlayRequest(commands=[command])]))
        (reply,) = (await call.read()).replies
        call.cancel()
        return reply

    async def fail(*head):
        raise StoreError("planted: the read failed")

    b.store.peers.load_after = fail
    assert (await attach()).refusal.reason == "STORE_UNAVAILABLE"
    del b.store.peers.load_after
    assert (await attach()).update.move_number == 2
