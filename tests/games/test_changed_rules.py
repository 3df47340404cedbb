"""A game that no longer plays as it did changes no match, and is caught before the next."""

import asyncio
from dataclasses import replace

import pytest

from cardhall import v1
from cardhall.engine import get_game
from cardhall.engine.registry import register_game, unregister_game
from cardhall.match.log import LogError, verify
from cardhall.testing import GameCheckFailed, check_game
from tests.games.sources import AUCTION, game_from
from tests.games.test_serving import start
from tests.support.play import look, random_bot, refused, timing
from tests.support.servers import running_site

OFFER = "self._deal(1, DECK, LOT)"
BIDS = "range(self.chips[self.turn] + 1)"
EDITS = {
    "a card": (OFFER, f"self._shuffle(DECK, 'again'); {OFFER}"),
    "a field of the view": ("chips=tuple(self.chips)", "chips=tuple(c + 1 for c in self.chips)"),
    "the order of the moves": (BIDS, f"reversed({BIDS})"),
    "it raises": (OFFER, "1 / 0"),
}
BY_A_SET = BIDS, f"map(int, set(map(str, {BIDS})))"


def put_in_place_of(game, *edits):
    unregister_game(game.id)
    register_game(replace(game_from(AUCTION, *edits), id=game.id) if edits else game)


async def over_and_running(client, game, **terms):
    over, running = await start(client, game.id), await start(client, game.id, **terms)
    await client.play_many(random_bot(), over.seats)
    await client.submit(running.seats[0], await look(client, running.seats[0]), 1)
    return over, running


@pytest.mark.parametrize("edit", EDITS)
async def test_no_match_opens_under_edited_rules_and_none_is_called_damaged(site, installed, edit):
    game = installed(game_from(AUCTION))
    over, running = await over_and_running(site.client, game)
    log = await site.admin.get_log(over)
    put_in_place_of(game, *EDITS[edit])
    await site.restart()

    for match in (over, running):
        with refused("FAILED_PRECONDITION", "RULES_CHANGED", f"{game.id} no longer plays"):
            await look(site.client, match.seats[1])
    with refused("FAILED_PRECONDITION", "GAME_WITHDRAWN", "give the new ones the next rules_ver"):
        await start(site.client, game.id)
    with pytest.raises(LogError, match="entry 3"):
        verify(log)
    assert [it for it in site.log_lines() if "damaged" in it["event"]] == []


@pytest.mark.parametrize("clock", [timing(move_limit=60), None], ids=["clock", "no clock"])
async def test_a_match_waits_for_its_rules_and_loses_no_time(either_site, installed, clock):
    site, game = either_site, installed(game_from(AUCTION))
    _, match = await over_and_running(site.client, game, timing=clock)
    before = await look(site.client, match.seats[1])
    put_in_place_of(game, *EDITS["a card"])
    await site.restart()
    with refused("FAILED_PRECONDITION", "RULES_CHANGED"):
        await site.client.get_match(match)
    await site.advance(70)
    limits = {"abandoned_match_seconds": 50}

    put_in_place_of(game)
    await site.restart(limits=limits)
    await look(site.client, match.seats[1])
    await site.advance(40)
    after = await look(site.client, match.seats[1])
    assert (after.move_number, after.view, after.status) == (1, before.view, before.status)
    await site.restart(limits=limits)
    await site.advance(25)  # The wait is given back only once.
    now = await site.client.get_match(match)
    assert now.seats[1].timeouts == 1 if clock else now.status == v1.MATCH_STATUS_EXPIRED


def test_check_game_replays_the_latest_matches_of_a_database(run, installed, tmp_path):
    game = installed(game_from(AUCTION))

    async def play():
        async with running_site(tmp_path / "cardhall.db") as site:
            await over_and_running(site.client, game)

    asyncio.run(play())
    assert run("check-game", game.id, "--games", 1).code == 0
    put_in_place_of(game, *EDITS["a field of the view"])
    run("check-game", game.id, "--games", 1).fails(1, "its rules has changed since its matches")


@pytest.mark.slow
async def test_a_game_that_follows_the_order_of_a_set_gets_no_match(site, from_file):
    game_id = from_file(AUCTION, *BY_A_SET)
    with pytest.raises(GameCheckFailed, match="the order of a set"):
        check_game(get_game(game_id), games=1)
    await site.restart()
    with refused("FAILED_PRECONDITION", "GAME_WITHDRAWN", "the order of a set"):
        await start(site.client, game_id)
