"""DescribeUpdate."""

import pytest

from cardhall import v1
from cardhall.bots import update_text
from cardhall.engine import get_game
from tests.support.play import new_match, refused


async def describe(client, token=None, **fields):
    request = v1.DescribeUpdateRequest(**{"game_id": "joker-poker", **fields})
    return (await client.call(client.games.DescribeUpdate, request, token)).text


@pytest.mark.slow
async def test_a_seat_gets_the_librarys_text_and_no_card_that_it_was_not_sent(site):
    backend, game = site.connect(api_key=await site.key("create")), get_game("joker-poker")
    match = await new_match(backend, "joker-poker", options={"min_run": 4})
    own, other = [await anext(backend.watch(seat)) for seat in match.seats[:2]]
    fields = {"update": own, "options": v1.GameOptions(joker_poker={"min_run": 4})}

    text = await describe(site.client, match.seats[0].token, **fields)
    assert text == update_text(own, game, game.resolve_options({"min_run": 4}))
    assert "Seat 1 is dealt 7 cards." in text
    others_text = await describe(backend, update=other)
    others_hand = others_text.split("Your hand:\n")[1].splitlines()[0].split()
    assert len(others_hand) == 7
    assert set(others_hand).isdisjoint(text.replace(".", " ").split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fields", "status", "reason", "message"),
    [
        ({"game_id": "snap"}, "NOT_FOUND", "UNKNOWN_GAME", "there is no game 'snap'"),
        ({"update": {"view": {"junipoak": {}}}}, "INVALID_ARGUMENT", "BAD_REQUEST", "is not one"),
        ({"update": {"match_id": "x" * 300_000}}, "INVALID_ARGUMENT", "BAD_REQUEST", "at most"),
    ],
)
async def test_what_cannot_be_described_is_refused(site, fields, status, reason, message):
    with refused(status, reason, message):
        await describe(site.client, **fields)
    logged = [it for it in site.log_lines() if it["event"] == "an update could not be described"]
    assert len(logged) == (message == "is not one")
