"""When unary moves wait for each other."""

import asyncio
from itertools import count

import pytest

from cardhall.service.api.rush import Rush


@pytest.mark.parametrize(
    ("matches", "seconds_apart", "rushed"),
    [(100, 0.001, True), (16, 0.001, True), (15, 0.001, False), (1, 0, False), (100, 0.01, False)],
)
def test_only_many_matches_in_quick_succession_make_a_rush(matches, seconds_apart, rushed):
    rush = Rush(count(step=seconds_apart).__next__)
    answers = [rush.note(str(call % matches)) for call in range(200)]
    assert answers == [False] * 31 + [rushed] * 169


def test_the_first_move_after_a_rush_does_not_wait():
    rush = Rush(iter([0] * 40 + [1]).__next__)
    assert [rush.note(str(call)) for call in range(41)][-2:] == [True, False]


async def test_a_cancelled_call_holds_nobody_back():
    rush = Rush()
    first, second = (asyncio.create_task(rush.gather()) for _ in range(2))
    await asyncio.sleep(0)
    first.cancel()
    await second
    await rush.gather()
