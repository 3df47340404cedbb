"""The lock that lets a match's changes through one at a time."""

import asyncio

import pytest

from cardhall.service.runtime.match_lock import MatchLock


async def queue_up(lock, passed, names):
    async def go_through(name):
        async with lock:
            passed.append(name)

    tasks = [asyncio.create_task(go_through(name)) for name in names]
    await asyncio.sleep(0)
    return tasks


async def test_waiters_pass_in_order_and_nobody_slips_between_them():
    lock, passed = MatchLock(), []
    async with lock:
        tasks = await queue_up(lock, passed, "abc")
        assert passed == []
    async with lock:
        passed.append("d")
    await asyncio.gather(*tasks)
    assert (passed, lock.locked()) == (["a", "b", "c", "d"], False)


@pytest.mark.parametrize("handed_over", [False, True])
async def test_a_cancelled_waiter_gives_up_its_turn(handed_over):
    lock, passed = MatchLock(), []
    async with lock:
        first, second = await queue_up(lock, passed, "ab")
        if not handed_over:
            first.cancel()
            await asyncio.wait([first])
    first.cancel()
    await second
    assert (passed, first.cancelled(), lock.locked()) == (["b"], True, False)
