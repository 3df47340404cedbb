"""A request runs with the body that was sent, however it was framed and split up."""

import asyncio
import json
import random
from itertools import pairwise

import pytest

from cardhall.match.refusals import Reason, Refusal
from tests.http.wire import fetch, post_json
from tests.support.raw_clients import http_response, link, post_head, socket_opening

H2C = ("connection: Upgrade, HTTP2-Settings", "Upgrade: h2c", "http2-settings: AAMAAABk")
HEALTH = b"GET /healthz HTTP/1.1\r\nhost: localhost\r\n\r\n"


def in_chunks(rng, body):
    cuts = [0, *sorted(rng.sample(range(1, len(body)), 3)), len(body)]
    chunks = [body[start:end] for start, end in pairwise(cuts)]
    encoded = [b"%X%b\r\n%b\r\n" % (len(it), rng.choice([b"", b";a=b"]), it) for it in chunks]
    return b"".join([*encoded, b"0\r\n", rng.choice([b"", b"authorization: x\r\n"]), b"\r\n"])


def creation(rng, name):
    """Its body holds what would pass for the end of a head, or of a last chunk."""
    text = json.dumps({"gameId": "junipoak", "seating": [{"player": {"name": name}}] * 2})
    body = text.encode() + b"\r\n\r\n" * rng.choice([0, 1, 2000])
    offer = rng.choice([(), H2C, ("connection: upgrade", "upgrade: websocket")])
    if rng.random() < 0.5:
        length = f"Content-Length: {len(body)}"
    else:
        length, body = "Transfer-Encoding: chunked", in_chunks(rng, body)
    return post_head("MatchService/CreateMatch", length, *offer) + body + rng.choice([b"", b"\r\n"])


@pytest.mark.parametrize("most_in_a_write", [7, 10**6])
async def test_each_request_on_a_connection_gets_its_own_body(site, most_in_a_write):
    rng, names = random.Random(most_in_a_write), [str(number) for number in range(16)]
    sent = b"".join(creation(rng, name) for name in names)
    async with link(site.server.http_address) as (reader, writer):
        while sent:
            size = rng.randint(1, most_in_a_write) + 100 * sent.startswith(b"\r\n" * 10)
            writer.write(sent[:size])
            sent = sent[size:]
            await asyncio.sleep(0)
        for name in names:
            status, body = await http_response(reader)
            assert status == 200
            match = await site.client.get_match(json.loads(body)["match"]["matchId"])
            assert match.seats[0].name == name


async def test_a_join_that_offers_http2_and_is_sent_twice_takes_one_seat(site):
    match = await site.client.create_match("joker-poker", 3)
    headers = dict(it.split(": ") for it in H2C)
    headers["authorization"] = f"Bearer {match.invitation_code}"
    join = json.dumps({"requestId": "one-and-the-same-request", "seat": 2})
    for _ in range(2):
        assert (await post_json(site, "MatchService/JoinMatch", join, headers)).status == 200
    assert [it.seat for it in (await site.client.get_match(match)).seats if it.taken] == [2]


async def test_a_credential_that_fails_once_does_not_empty_the_body(site, monkeypatch):
    authenticator = site.server.context.authenticator

    async def fail_once(*_):
        monkeypatch.undo()
        raise Refusal(Reason.STORE_UNAVAILABLE, "try again")

    monkeypatch.setattr(authenticator, "identify", fail_once)
    assert (await post_json(site, "GameService/ListGames", '{"x": 1}'.ljust(999))).status == 503


async def test_pipelined_requests_are_answered_and_a_socket_may_follow(site):
    async with link(site.server.http_address) as (reader, writer):
        writer.write(HEALTH * 100 + socket_opening())
        assert [await http_response(reader) for _ in range(100)] == [(200, b"ok\n")] * 100
        assert b" 101 " in await reader.readline()


LIST = "GameService/ListGames"


@pytest.mark.parametrize(
    ("sent", "words"),
    [
        (b"GET / HTTP/1.1\r\nx: " + b"x" * 70_000, "may take 65536 bytes"),
        (post_head(LIST, *["a: b"] * 300), "256 headers"),
        (b"\x16\x03\x01", "not an HTTP request"),
        (b"GET / HTTP/1.1\nhost: localhost\n\n", "CR LF"),
        (b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", "HTTP/1.1"),
        (b"CONNECT /healthz HTTP/1.1\r\n\r\n", "HTTP/1.1"),
        (post_head(LIST, "content-length: 2", "transfer-encoding: chunked"), "twice"),
        (post_head(LIST, "content-length: -1"), "content-length"),
        (post_head(LIST, "transfer-encoding: gzip, chunked"), "transfer-encoding"),
        (post_head(LIST, "transfer-encoding: chunked") + b"{}\r\n", "not in chunks"),
        (post_head(LIST, "content-length : 2") + b"{}", "Invalid HTTP"),
        (socket_opening("content-length: 2"), "no body"),
        (socket_opening().replace(b": 13", b": 8"), "Sec-WebSocket-Version"),
        (socket_opening("sec-websocket-protocol: \0"), "cannot open a WebSocket"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_what_is_not_clearly_a_request_is_refused_and_ends_the_connection(site, sent, words):
    async with link(site.server.http_address) as (reader, writer):
        writer.write(sent)
        status, body = await http_response(reader)
        assert (status, words in body.decode(), await reader.read()) == (400, True, b"")


async def test_a_body_past_the_limit_is_refused_before_it_is_sent(site):
    async with link(site.server.http_address) as (reader, writer):
        writer.write(post_head(LIST, f"content-length: {2**24}"))
        status, body = await http_response(reader)
        assert (status, b"message_bytes" in body) == (429, True)


async def test_the_metrics_have_one_spelling_for_a_proxy_to_refuse(site):
    endings = ["%0A", "%0D%0A", "%00", "%20", "/", ";x", "#x", "%3F"]
    others = ["/%6detrics", "//metrics", "/./metrics", "/x/../metrics", "/METRICS", "/%2Fmetrics"]
    for spelling in [*(f"/metrics{ending}" for ending in endings), *others]:
        assert (await fetch(site, spelling)).status in (400, 404), spelling
