"""When players' moves wait so that they can share a commit."""

import asyncio
from types import SimpleNamespace

import pytest

from cardhall.service.runtime import commit_delay
from cardhall.service.runtime.commit_delay import CommitDelay
from tests.http.wire import until
from tests.support.play import make_moves, new_match


def after_moves_of(match_count, seconds):
    time = SimpleNamespace(now=0)
    delay = CommitDelay(lambda: time.now)
    for _ in range(5):
        delay.count(map(str, range(match_count)))
    time.now = seconds
    return delay


@pytest.mark.parametrize(
    ("matches", "seconds", "enough"),
    [(1, 0.01, 0), (7, 0.01, 0), (8, 0.01, 6), (16, 0.015, 12), (500, 0.01, 32), (500, 0.02, 0)],
)
def test_moves_wait_for_most_of_the_matches_that_have_just_moved(matches, seconds, enough):
    delay = after_moves_of(matches, seconds)
    assert [size for size in range(1, 100) if delay.is_worthwhile(size)] == list(range(1, enough))


@pytest.mark.parametrize(("arrivals", "steps"), [(0, 1), (1, 8), (6, 2), (20, 1)])
async def test_the_wait_goes_on_while_a_small_group_grows(monkeypatch, arrivals, steps):
    delay, group, waited = after_moves_of(16, 0.01), [None], []

    def call_later(seconds, callback):
        waited.append(seconds)
        group.extend([None] * arrivals)
        return loop.call_soon(callback)

    assert delay.is_worthwhile(len(group))
    with monkeypatch.context() as patch:
        patch.setattr(loop := asyncio.get_running_loop(), "call_later", call_later)
        await delay.wait(group)
    assert waited == [0.001] * steps


async def test_the_move_that_makes_enough_ends_the_wait(site, monkeypatch):
    matches = [await new_match(site.client) for _ in range(2)]
    for match in matches:
        await make_moves(site.client, match, 1)
    for name in ("_STEP_SECONDS", "_PERIOD_SECONDS"):
        monkeypatch.setattr(commit_delay, name, 10**6)
    delay = site.server.context.registry._runner._delay
    delay.enough, delay._step = 2, None
    first = asyncio.create_task(make_moves(site.client, matches[0], 1))
    await until(lambda: delay._step)
    assert (await site.client.get_match(matches[0])).move_number == 1
    await make_moves(site.client, matches[1], 1)
    await first
