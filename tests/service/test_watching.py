"""WatchMatch and the Play stream."""

import asyncio

import grpc
import pytest

from cardhall import v1
from cardhall.client import Player
from cardhall.engine import GAME_IDS
from tests.support.play import (
    finished_match,
    history,
    kinds,
    look,
    make_moves,
    moves_in,
    new_match,
    random_bot,
    refused,
)
from tests.support.play_streams import GrpcStream, attach, move


async def everything(updates):
    return [update async for update in updates]


def events_in(updates):
    return [event for update in updates for event in update.events]


@pytest.mark.slow
@pytest.mark.parametrize("game", GAME_IDS)
async def test_live_and_late_watchers_get_the_same_gapless_events(site, game):
    client = site.client
    match = await new_match(client, game)
    viewers = [*match.seats, match.match_id]
    live = [asyncio.create_task(everything(client.watch(viewer))) for viewer in viewers]
    await client.play_many(random_bot(), match.seats)
    last = (await client.get_match(match)).sequence
    for viewer, watching in zip(viewers, live, strict=True):
        events = events_in(await watching)
        assert [event.sequence for event in events] == list(range(1, last + 1))
        assert kinds(events)[-1] == "match_ended"
        assert events == events_in(await everything(client.watch(viewer)))


async def test_a_watch_can_start_after_any_sequence_number(site):
    match = await finished_match(site.client, options={"max_rolls": 3})
    events = await history(site.client, match.seats[0])
    for after in range(len(events) + 1):
        updates = await everything(site.client.watch(match.seats[0], after=after))
        assert events_in(updates) == events[after:]
        assert updates[-1].HasField("outcome")
    with refused("OUT_OF_RANGE", "BEYOND_END", f"the latest event is number {len(events)}"):
        await anext(site.client.watch(match.seats[0], after=len(events) + 1))


async def test_skipping_the_history_of_a_finished_match_still_gives_its_end(site):
    match = await finished_match(site.client)
    (update,) = await everything(site.client.watch(match, after=None))
    assert kinds(update.events) == ["match_ended"]
    assert update.events[0].match_ended.digest == (await site.client.get_match(match)).digest


async def test_one_update_a_move_each_with_its_own_view(site):
    client = site.client
    match = await new_match(
        client, "joker-poker", seats=[Player(forced_moves=True), "greedy", "random"]
    )
    live = asyncio.create_task(everything(client.watch(match.seats[0], each_move=True)))
    await client.play(random_bot(), match.seats[0])
    late = await everything(client.watch(match.seats[0], each_move=True))
    for updates in (await live, late):
        with_moves = [update for update in updates if moves_in(update.events)]
        assert [it.move_number for it in with_moves] == list(range(1, updates[-1].move_number + 1))
        for update in with_moves:
            request = v1.GetPositionRequest(vantage={"move_number": update.move_number})
            then = await client.call(client.logs.GetPosition, request, match.seats[0].token)
            assert update.view == then.update.view
    assert not any(update.legal_moves for update in late), "an old position invites a stale move"


async def test_only_the_seat_to_act_is_given_moves(site):
    match = await new_match(site.client)
    waiting, acting, spectator = [await look(site.client, it) for it in (*match.seats, match)]
    assert [(move.index, move.label) for move in acting.legal_moves] == [(0, "draw"), (1, "take")]
    assert not waiting.legal_moves
    assert not spectator.legal_moves
    assert (spectator.HasField("seat"), len(spectator.view.five_crowns_junior.hand)) == (False, 0)


async def test_a_long_history_comes_in_several_updates(site):
    match = await new_match(site.client, seats=["random", "random"], options={})
    await site.settle()
    updates = await everything(site.client.watch(match))
    assert len(updates) > 1
    assert len(events_in(updates)) == updates[-1].sequence


@pytest.mark.slow
async def test_one_stream_plays_many_seats_of_many_games(site):
    matches = [
        await new_match(site.client, game, seed=str(n)) for game in GAME_IDS for n in range(5)
    ]
    outcomes = await site.client.play_many(
        random_bot(), [it for match in matches for it in match.seats]
    )
    assert {match_id: outcome.status for match_id, outcome in outcomes.items()} == {
        match.match_id: v1.MATCH_STATUS_FINISHED for match in matches
    }
    assert site.server.context.runtime.metrics.calls.labels("SubmitMove", "OK")._value.get() == 0


async def test_replies_come_in_batches(site):
    matches = [await new_match(site.client) for _ in range(20)]
    stream = GrpcStream(site.client)
    await stream.send(*(attach(match.seats[0]) for match in matches))
    sizes = []
    while sum(sizes) < 20:
        sizes.append(len((await stream.call.read()).replies))
    assert len(sizes) < 20


async def test_a_refused_command_does_not_end_the_stream(site):
    match = await new_match(site.client)
    seat, stream = match.seats[1], GrpcStream(site.client)
    await stream.send(
        move(seat, 0, tag=1),
        {"tag": 2, "attach": {"token": "nonsense"}},
        {"tag": 3, "attach": {"token": match.owner_token}},
        {"tag": 4},
        attach(seat),
        move(match.seats[0], 0, tag=5),
        move(seat, 0, index=9, tag=6),
        move(seat, 0, tag=7),
        move(seat, 1, tag=8),
    )
    refusals = [await stream.reply("refusal") for _ in range(6)]
    assert {reply.tag: reply.refusal.reason for reply in refusals} == {
        1: "NOT_ATTACHED",
        2: "BAD_CREDENTIALS",
        3: "NOT_ALLOWED",
        4: "BAD_REQUEST",
        5: "NOT_ATTACHED",
        6: "ILLEGAL_MOVE",
    }
    accepted = [await stream.reply("move_accepted") for _ in range(2)]
    assert [(it.tag, it.move_accepted.move_number) for it in accepted] == [(7, 0), (8, 1)]


async def test_after_its_last_request_a_stream_lasts_while_a_seat_is_attached(site):
    kept, dropped = await new_match(site.client), await new_match(site.client)
    stream = GrpcStream(site.client)
    await stream.send(attach(kept.seats[0]), attach(dropped.seats[0]))
    for _ in range(2):
        await stream.reply("update")
    await stream.send({"detach": {"match_id": dropped.match_id, "seat": 0}}, {"tag": 1})
    await stream.reply("refusal")
    await stream.call.done_writing()
    await make_moves(site.client, dropped, 1)
    await site.client.play_many(random_bot(), kept.seats)
    while not (update := (await stream.reply("update")).update).HasField("outcome"):
        assert update.match_id == kept.match_id
    assert await stream.call.read() is grpc.aio.EOF
    assert await stream.call.code() is grpc.StatusCode.OK


@pytest.mark.parametrize(("fault", "landed"), [("fail", 0), ("land", 1)])
async def test_one_failed_commit_does_not_spoil_the_moves_sent_with_it(site, fault, landed):
    seats, stream = (
        [(await new_match(site.client)).seats[1] for _ in range(3)],
        GrpcStream(site.client),
    )
    await stream.send(*map(attach, seats))
    site.store.faults += [None, fault]
    await stream.send(*(move(seat, 0, tag=tag) for tag, seat in enumerate(seats)))
    refusal = await stream.reply("refusal")
    assert (refusal.tag, refusal.refusal.reason) == (1, "STORE_UNAVAILABLE")
    assert [(await stream.reply("move_accepted")).tag for _ in range(2)] == [0, 2]
    matches = [await site.client.get_match(seat.match_id) for seat in seats]
    assert [match.move_number for match in matches] == [1, landed, 1]

    await stream.send(move(seats[1], 0, tag=9))
    assert (await stream.reply("move_accepted")).tag == 9
    assert site.server.context.runtime.metrics.moves._value.get() == 3 - landed


async def test_a_matchs_moves_on_one_stream_are_judged_in_their_order(site):
    seat, stream = (await new_match(site.client)).seats[1], GrpcStream(site.client)
    moves = move(seat, 0, index=9, tag=1), move(seat, 0, tag=2), move(seat, 1, tag=3)
    await stream.send(attach(seat), *moves)
    assert (await stream.reply("refusal")).refusal.reason == "ILLEGAL_MOVE"
    assert [(await stream.reply("move_accepted")).tag for _ in range(2)] == [2, 3]
