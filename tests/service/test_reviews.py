"""ReviewMatch."""

import io
import math
from functools import partial

import pytest

from cardhall import v1
from cardhall.analysis.review import real_choices, review_decision
from cardhall.match.log import log_lines, read_logs, read_matches
from cardhall.service.api.logs import reviews
from tests.support.play import finished_match, new_match, refused
from tests.write_golden import golden_log


def review(client, token=None, **fields):
    return client.call(client.logs.ReviewMatch, v1.ReviewMatchRequest(**fields), token)


@pytest.mark.slow
async def test_it_comes_in_pages_and_agrees_with_the_command(either_site):
    await either_site.restart(limits={"reviews_per_minute": 3})
    client = either_site.client
    match = await new_match(client, seats=["random"] * 2, options={"max_laps": 4}, seed="review")
    await either_site.settle()
    file = "".join(log_lines(await client.get_log(match))).encode()
    choices = list(real_choices(next(read_matches(io.BytesIO(file)))))

    first = await review(client, match_id=match.match_id)
    numbers = [*(it.move_number for it in first.moves), first.next_move]
    assert numbers == [it.move_number for it in choices[: len(numbers)]]
    assert 2 <= len(numbers) <= 11
    last = await review(client, match_id=match.match_id, from_move=choices[-1].move_number)
    assert not last.HasField("next_move")
    assert [(it.suggestion, it.cost, it.mistake) for it in last.moves] == [
        (it.suggestion, it.cost, it.is_mistake) for it in map(review_decision, choices[-1:])
    ]

    opened = await client.call(client.logs.OpenLogFile, v1.OpenLogFileRequest(file=file))
    asked = {"log_id": opened.matches[0].log_id, "seat": choices[-1].seat}
    asked["from_move"] = [it for it in choices[:-1] if it.seat == asked["seat"]][-1].move_number + 1
    assert (await review(client, **asked)).moves == last.moves
    with refused("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", "reviews_per_minute"):
        await review(client, **asked)


async def test_it_shows_nothing_that_the_log_would_not(site):
    client = site.client
    live, private = await new_match(client), await finished_match(client, private=True)
    for token in (None, live.owner_token, live.seats[0].token):
        with refused("FAILED_PRECONDITION", "MATCH_NOT_OVER"):
            await review(client, token, match_id=live.match_id, seat=0)
    with refused("NOT_FOUND", "UNKNOWN_MATCH"):
        await review(client, match_id=private.match_id)
    with refused("INVALID_ARGUMENT", "BAD_REQUEST", "seat must be"):
        await review(client, private.owner_token, seat=7)


def test_a_response_ends_after_ten_choices_or_when_its_time_is_up(monkeypatch):
    (log,) = read_logs(golden_log("five-crowns-junior"))
    for entry in log.entries:
        entry.ClearField("events")
    monkeypatch.setattr(reviews, "review_decision", partial(review_decision, samples=2))
    for seconds, count in ((math.inf, 10), (-1, 1)):
        monkeypatch.setattr(reviews, "_SECONDS_FOR_A_RESPONSE", seconds)
        response = reviews._review_some(log.SerializeToString(), None, 0)
        assert (len(response.moves), response.HasField("next_move")) == (count, True)
