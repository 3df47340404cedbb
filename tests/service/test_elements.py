"""Bounding the elements of a request before it is parsed."""

import json
import random

import pytest
from google.protobuf import json_format

from cardhall import v1
from cardhall.match.refusals import Refusal
from cardhall.service import Limits
from cardhall.service.transports.field_count import binary_exceeds, json_exceeds, layout_of
from cardhall.service.transports.parsing import RequestParser
from tests.support.play import refused


def elements_in(value):
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return sum(1 + elements_in(each) for each in inner)


def random_json(rng, depth=0):
    text = "".join(rng.choices('a,"\\[]{}:é', k=rng.randrange(6)))
    if depth > 3 or rng.random() < 0.3:
        return rng.choice([text, 1, None])
    items = [random_json(rng, depth + 1) for _ in range(rng.randrange(5))]
    return items if rng.random() < 0.5 else {f"{text}{n}": item for n, item in enumerate(items)}


def test_json_elements_are_counted_exactly_whatever_the_strings_hold():
    rng = random.Random(1)
    for _ in range(500):
        value = {"a": random_json(rng), "b": 1}
        text, count = json.dumps(value, indent=rng.choice([None, 1])).encode(), elements_in(value)
        assert (json_exceeds(text, count - 1), json_exceeds(text, count)) == (True, False), text


@pytest.mark.parametrize(
    ("message", "count"),
    [
        (v1.PlayRequest(commands=[{"tag": 300, "attach": {"token": "\x0a\x00" * 99}}] * 5), 20),
        (v1.CreateMatchRequest(labels={"a": "b", "c": "d"}, seating=[{}] * 7), 13),
        (v1.ListMatchesRequest(filter={"statuses": [1] * 50}), 52),
        (v1.ImportLogsRequest(file=b"\x08\x01" * 1000), 1),
    ],
)
def test_binary_elements_are_counted_at_every_depth(message, count):
    data, layout = message.SerializeToString(), layout_of(message.DESCRIPTOR)
    assert binary_exceeds(data, layout, count - 1)
    assert not binary_exceeds(data, layout, count)


def test_any_bytes_can_be_counted():
    rng, layout = random.Random(2), layout_of(v1.PlayRequest.DESCRIPTOR)
    verdicts = {binary_exceeds(rng.randbytes(40), layout, 5) for _ in range(2000)}
    assert verdicts == {True, False}


def test_the_largest_batch_of_a_released_client_is_well_within_the_limit():
    attach = {"token": "x" * 60, "options": {"after_sequence": 1, "each_move": True}}
    request = v1.PlayRequest(commands=[{"tag": 1, "attach": attach}] * 1000)
    half = Limits().message_elements // 2
    assert not binary_exceeds(request.SerializeToString(), layout_of(request.DESCRIPTOR), half)
    assert not json_exceeds(json_format.MessageToJson(request).encode(), half)


def test_one_play_request_can_carry_ten_thousand_moves():
    parser = RequestParser(v1.PlayRequest.DESCRIPTOR, Limits())
    move = {"seat": 1, "request": {"match_id": "a", "move_number": 1, "index": 1}}
    command = v1.PlayRequest(commands=[{"tag": 1, "move": move}]).SerializeToString()
    assert len(parser.from_binary(command * 10_000).commands) == 10_000
    with pytest.raises(Refusal, match="more than 80000"):
        parser.from_binary(command * 10_001)


async def test_a_request_of_too_many_elements_is_refused_by_name(site):
    request = v1.CreateMatchRequest(game_id="junipoak", seating=[{}] * 20_000)
    with refused("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", "message_elements"):
        await site.client.call(site.client.matches.CreateMatch, request)
    await site.key("read")
    with refused("UNAUTHENTICATED", "NO_CREDENTIALS"):
        await site.client.call(site.client.matches.CreateMatch, request)


def test_an_element_of_json_counts_four_times():
    parser = RequestParser(v1.CreateMatchRequest.DESCRIPTOR, Limits(message_elements=400))
    fits, too_wide = (json.dumps({"seating": [{}] * count}).encode() for count in (99, 100))
    assert len(parser.from_json(fits).seating) == 99
    with pytest.raises(Refusal, match=r"each counts as 4; .* message_elements is 400"):
        parser.from_json(too_wide)
