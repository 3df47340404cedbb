"""The lock that lets a match's changes through one at a time."""

import asyncio

import pytest

from cardhall.service.hall.turnstile import Turnstile


async def queue_up(turnstile, passed, names):
    async def go_through(name):
        async with turnstile:
            passed.append(name)

    tasks = [asyncio.create_task(go_through(name)) for name in names]
    await asyncio.sleep(0)
    return tasks


async def test_waiters_pass_in_order_and_nobody_slips_between_them():
    turnstile, passed = Turnstile(), []
    assert turnstile.try_to_enter()
    tasks = await queue_up(turnstile, passed, "abc")
    turnstile.leave()
    assert not turnstile.try_to_enter()
    await asyncio.gather(*tasks)
    assert (passed, turnstile.locked()) == (["a", "b", "c"], False)


@pytest.mark.parametrize("handed_over", [False, True])
async def test_a_cancelled_waiter_gives_up_its_turn(handed_over):
    turnstile, passed = Turnstile(), []
    assert turnstile.try_to_enter()
    first, second = await queue_up(turnstile, passed, "ab")
    for step in (turnstile.leave, first.cancel) if handed_over else (first.cancel, turnstile.leave):
        step()
    await second
    assert (passed, first.cancelled(), turnstile.locked()) == (["b"], True, False)
