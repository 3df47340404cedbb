"""A bot is not dealt more matches at once than it can answer."""

import asyncio

import pytest

from cardhall import v1
from cardhall.tournaments.reports.wording import findings
from tests.support.play import timing
from tests.tournaments.conftest import site  # noqa: F401
from tests.tournaments.organizer import organize

# ruff: noqa: F811


async def thinking_bot(turn):
    return 0


@pytest.mark.slow
@pytest.mark.parametrize(("bot", "at_once"), [(lambda turn: 0, 1), (thinking_bot, 8)])
async def test_only_an_async_bot_is_dealt_several_by_default(site, bot, at_once):
    organizer = await (await organize(site, "ada", "bob", deals=12)).start()
    async with organizer.entered("bob", capacity=12):  # It never moves, so no match ends.
        dealt = asyncio.Event()
        client, token = site.client, organizer.tokens["ada"]
        playing = asyncio.create_task(client.play_tournament(bot, token, lambda it: dealt.set()))
        await dealt.wait()
        assert (await organizer.get()).running_count == at_once
        await organizer.call("ReportFault", entrant=0, reason="done", disqualify=True)
        await playing


async def test_an_async_bots_slow_turn_holds_up_no_other_match(site):
    organizer = await (await organize(site, "ada", "random", deals=2)).start()
    one_has_ended, turns = asyncio.Event(), []

    async def bot(turn):
        turns.append(turn)
        if len(turns) == 1:
            await one_has_ended.wait()
        return 0

    def on_update(update):
        if update.HasField("outcome"):
            one_has_ended.set()

    outcomes = await site.client.play_tournament(bot, organizer.tokens["ada"], on_update)
    assert next(iter(outcomes)) != turns[0].match_id
    assert {it.status for it in outcomes.values()} == {v1.MATCH_STATUS_FINISHED}


@pytest.mark.slow
@pytest.mark.parametrize(("capacity", "warnings"), [(1, 0), (2, 1)])
async def test_a_timeout_is_blamed_on_the_capacity_once(site, caplog, capacity, warnings):
    clock, turns = timing(move_limit=1, max_timeouts=9), []
    organizer = await (await organize(site, "ada", "random", timing=clock)).start()

    async def slow_twice(turn):
        turns.append(turn)
        if len(turns) in (1, 4):
            await site.advance(1.1)
        return 0

    outcomes = await organizer.play("ada", slow_twice, capacity=capacity)
    assert {it.status for it in outcomes.values()} == {v1.MATCH_STATUS_FINISHED}
    assert (await organizer.standings())["ada"].faults.timeouts >= 2
    assert "lower its capacity" in " ".join(findings(await organizer.get()))
    assert caplog.text.count(f"ran out of time with capacity={capacity}") == warnings
