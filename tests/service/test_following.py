"""Following many matches on one Play stream, and moving with a token."""

from contextlib import AsyncExitStack
from dataclasses import replace

import pytest

from cardhall import v1
from tests.support.play import make_moves, new_match
from tests.support.play_streams import GrpcStream, socket_stream, watch
from tests.support.servers import running_site


@pytest.fixture
async def site(tmp_path):
    async with running_site(tmp_path / "site.db", http_port=0) as site:
        yield site


@pytest.fixture(params=["gRPC", "WebSocket", "WebSocket with JSON"])
async def open_stream(request):
    async def open_stream(site, credential=None):
        if request.param == "gRPC":
            return GrpcStream(site.client, credential)
        opening = socket_stream(site.server.http_address, credential, "JSON" in request.param)
        return await sockets.enter_async_context(opening)

    async with AsyncExitStack() as sockets:
        yield open_stream


async def test_one_stream_follows_matches_as_a_spectator_an_owner_and_a_seat(site, open_stream):
    public, private = await new_match(site.client), await new_match(site.client, private=True)
    viewers = [public.match_id, private.owner_token, private.invitation_code, private.seats[0]]
    stream = await open_stream(site)
    await stream.send(
        watch(1, match_id=public.match_id),
        watch(2, token=private.owner_token),
        watch(3, token=private.invitation_code),
        watch(4, token=private.seats[0].token),
    )
    for match in (public, private):
        await make_moves(site.client, match, 5)
        await site.client.call(
            site.client.matches.AbortMatch, v1.AbortMatchRequest(), match.owner_token
        )
    updates = await stream.updates_to_the_end(4)
    for tag, viewer in enumerate(viewers, 1):
        expected = [update async for update in site.client.watch(viewer)]
        assert events_in(updates[tag]) == events_in(expected)
        assert updates[tag][-1].view == expected[-1].view
    assert [updates[tag][0].HasField("seat") for tag in (1, 2, 3, 4)] == [False] * 3 + [True]


def events_in(updates):
    return [event for update in updates for event in update.events]


async def test_a_watch_is_refused_as_watch_match_would_be(site, open_stream):
    match, other = await new_match(site.client, private=True), await new_match(site.client)
    create_only, admin = await site.key("create"), await site.key("admin")
    stream = await open_stream(site)
    await stream.send(
        watch(0, token=match.owner_token),
        watch(1, match_id=other.match_id),
        watch(2, match_id=other.match_id, token=create_only),
        watch(3, match_id=match.match_id, token=other.owner_token),
        watch(4, token="nonsense"),
        watch(5, token=match.owner_token, options={"after_sequence": 999}),
        watch(6, match_id=match.match_id, token=admin),
    )
    refusals = [await stream.reply("refusal") for _ in range(6)]
    assert [(reply.tag, reply.refusal.reason) for reply in refusals] == [
        (0, "BAD_REQUEST"),
        (1, "NO_CREDENTIALS"),
        (2, "NOT_ALLOWED"),
        (3, "UNKNOWN_MATCH"),
        (4, "BAD_CREDENTIALS"),
        (5, "BEYOND_END"),
    ]
    assert (await stream.reply("update")).tag == 6


async def test_a_watch_with_no_token_has_the_streams_own_credential(site, open_stream):
    key = await site.key("create")
    match = await new_match(site.connect(api_key=key), private=True)
    stream = await open_stream(site, key)
    await stream.send(watch(1, match_id=match.match_id))
    assert (await stream.reply("update")).update.match_id == match.match_id


async def test_a_revoked_key_sees_no_more(site, open_stream):
    match, key = await new_match(site.client), await site.key("read")
    stream = await open_stream(site)
    await stream.send(watch(1, match_id=match.match_id, token=key))
    await stream.reply("update")
    (stored,) = await site.store.keys()
    await site.store.save_key(replace(stored, revoked=1))
    await site.advance(1)
    await make_moves(site.client, match, 1)
    reply = await stream.next_reply()
    assert (reply.tag, reply.refusal.reason) == (1, "BAD_CREDENTIALS")


async def test_a_watch_is_stopped_or_replaced_by_its_tag(site, open_stream):
    first, second = await new_match(site.client), await new_match(site.client)
    stream = await open_stream(site)
    await stream.send(*(watch(tag, match_id=first.match_id) for tag in (1, 2, 3)))
    for _ in range(3):
        await stream.reply("update")
    await stream.send({"tag": 1, "unwatch": {}}, watch(2, match_id=second.match_id))
    assert (await stream.next_reply()).update.match_id == second.match_id
    await make_moves(site.client, first, 1)
    await make_moves(site.client, second, 1)
    assert [(await stream.next_reply()).tag for _ in range(2)] == [3, 2]


async def test_a_move_with_a_token_needs_no_attached_seat_and_is_made_once(site, open_stream):
    match, stream = await new_match(site.client), await open_stream(site)
    request = {"move_number": 0, "index": 0}
    replies = []
    for token in (match.seats[0].token, match.owner_token, *[match.seats[1].token] * 2):
        await stream.send({"tag": 7, "move": {"token": token, "request": request}})
        replies.append(await stream.next_reply())
    assert [reply.refusal.reason for reply in replies] == ["OUT_OF_TURN", "NOT_ALLOWED", "", ""]
    assert replies[2] == replies[3]
    assert (await site.client.get_match(match)).move_number == 1


async def test_a_move_with_a_watchs_tag_is_judged_by_its_own_token(site, open_stream):
    match, stream = await new_match(site.client), await open_stream(site)
    other, ours = (seat.token for seat in match.seats)
    await stream.send(watch(7, token=ours))

    async def send(token, match_id, number):
        request = {"match_id": match_id, "move_number": number, "index": 0}
        await stream.send({"tag": 7, "move": {"token": token, "request": request}})

    for token, match_id, reason in [
        (other, match.match_id, "OUT_OF_TURN"),
        ("seat.forged", match.match_id, "BAD_CREDENTIALS"),
        (ours, "absent", "UNKNOWN_MATCH"),
    ]:
        await send(token, match_id, 0)
        assert (await stream.reply("refusal")).refusal.reason == reason
    await send(ours, match.match_id, 0)
    assert (await stream.reply("move_accepted")).tag == 7


@pytest.mark.slow
@pytest.mark.parametrize("limit", ["watches", "watches_of_one_match", "seats_per_stream"])
async def test_watches_are_limited_and_a_stopped_one_frees_its_place(site, open_stream, limit):
    await site.restart(limits={limit: 2}, http_port=0)
    match, stream = await new_match(site.client), await open_stream(site)
    await stream.send(*(watch(tag, match_id=match.match_id) for tag in (1, 2, 3)))
    refused = await stream.reply("refusal")
    assert (refused.tag, refused.refusal.parameters["limit"]) == (3, limit)
    await stream.send({"tag": 1, "unwatch": {}}, watch(4, match_id=match.match_id))
    while (reply := await stream.next_reply()).tag != 4:
        pass
    assert reply.HasField("update")
