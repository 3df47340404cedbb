"""When players' moves wait so that they can share a commit."""

from types import SimpleNamespace

import pytest

from cardhall import v1
from cardhall.service.runtime.commit_delay import CommitDelay
from tests.support.play import new_match


@pytest.mark.parametrize(
    ("matches", "group", "seconds_apart", "waits"),
    [
        (100, 1, 0.001, True),
        (100, 8, 0.01, True),
        (32, 1, 0.001, True),
        (31, 1, 0.001, False),
        (1, 1, 0, False),
        (100, 1, 0.01, False),
    ],
)
def test_moves_wait_only_while_many_matches_send_them_quickly(matches, group, seconds_apart, waits):
    time = SimpleNamespace(now=0)
    delay, answers = CommitDelay(lambda: time.now), []
    for first in range(0, 128, group):
        answers += [any(delay.waits([]))] * group
        delay.count([str(move % matches) for move in range(first, first + group)])
        time.now += seconds_apart
    assert answers == [False] * 64 + [waits] * 64


def test_the_first_move_after_a_busy_spell_does_not_wait():
    delay = CommitDelay(iter([0, 0, 1]).__next__)
    delay.count([str(match) for match in range(70)])
    assert [list(delay.waits([])), list(delay.waits([]))] == [[0.003], []]


@pytest.mark.parametrize(
    ("size", "arrivals", "steps"), [(32, 0, 0), (1, 2, 1), (1, 3, 5), (1, 16, 2)]
)
def test_the_wait_goes_on_while_a_small_group_grows_quickly(size, arrivals, steps):
    delay, group, waited = CommitDelay(lambda: 0), [None] * size, []
    delay.count([str(match) for match in range(70)])
    for seconds in delay.waits(group):
        waited.append(seconds)
        group += [None] * arrivals
    assert waited == [0.003] * steps


@pytest.mark.parametrize(("match_count", "may_wait"), [(1, True), (2, False)])
async def test_moves_that_share_a_request_do_not_wait(site, monkeypatch, match_count, may_wait):
    asked, commands = [], []
    monkeypatch.setattr(CommitDelay, "waits", lambda self, group: asked.append(group) or ())
    for _ in range(match_count):
        match = await new_match(site.client)
        seat = (await site.client.get_match(match)).seat_to_act
        request = {"match_id": match.match_id, "move_number": 0, "index": 0}
        commands.append({"move": {"token": match.seats[seat].token, "request": request}})
    responses = site.client.matches.Play([v1.PlayRequest(commands=commands)])
    replies = [reply.WhichOneof("kind") async for each in responses for reply in each.replies]
    assert replies == ["move_accepted"] * match_count
    assert bool(asked) == may_wait
