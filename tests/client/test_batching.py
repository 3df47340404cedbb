"""How the clients keep messages few: only turns come, and answers go together."""

import asyncio

import pytest

from cardhall import v1
from cardhall.client._outbox import Outbox
from tests.support.play import history, new_match, random_bot
from tests.support.play_streams import GrpcStream, move


@pytest.mark.parametrize("observer", [None, lambda update: None])
async def test_a_bot_is_given_every_event_once_whether_or_not_updates_are_left_out(site, observer):
    match, turns, choose = await new_match(site.client), [], random_bot()

    def bot(turn):
        turns.append(turn)
        return choose(turn)

    mine, other = match.seats
    await asyncio.gather(site.client.play(bot, mine, observer), site.client.play(choose, other))
    given = [event for turn in turns for event in turn.events]
    assert given == (await history(site.client, mine))[: turns[-1].sequence]
    assert {turn.game_id for turn in turns} == {"five-crowns-junior"}
    assert [bool(turn.seats) for turn in turns] == [True] + [False] * (len(turns) - 1)


async def test_a_watch_of_turns_has_only_those_and_the_first_and_last_updates(site):
    match = await new_match(site.client)
    request = v1.WatchMatchRequest(options=v1.WatchOptions(turns_only=True))
    watch = site.client.stream(site.client.matches.WatchMatch, request, match.seats[0].token)
    updates = [(await anext(watch)).update]
    playing = asyncio.create_task(site.client.play_many(random_bot(), match.seats))
    updates += [response.update async for response in watch]
    await playing
    first, *turns, last = updates
    assert not first.legal_moves
    assert turns
    assert all(turn.legal_moves for turn in turns)
    assert last.HasField("outcome")
    events = [event for update in updates for event in update.events]
    assert events == await history(site.client, match.seats[0])


async def test_a_seat_that_wants_only_turns_hears_of_refused_moves_and_not_of_accepted_ones(site):
    seat, stream = (await new_match(site.client)).seats[1], GrpcStream(site.client)
    await stream.send({"attach": {"token": seat.token, "options": {"turns_only": True}}})
    assert (await stream.next_reply()).update.move_number == 0
    await stream.send(move(seat, 0))
    assert (await stream.next_reply()).update.move_number == 1
    await stream.send(move(seat, 1), move(seat, 2, tag=7))
    refused = await stream.next_reply()
    assert (refused.tag, refused.refusal.reason) == (7, "OUT_OF_TURN")


def test_answers_that_are_ready_together_share_a_request():
    outbox = Outbox()
    outbox.add(v1.PlayCommand(tag=1))
    outbox.add(v1.PlayCommand(tag=2))
    outbox.flush([v1.PlayCommand(tag=3)])
    outbox.close()
    assert [[it.tag for it in each.commands] for each in outbox.requests()] == [[1, 2, 3]]


def test_an_answer_goes_while_the_bot_is_still_thinking_about_the_next():
    outbox = Outbox()
    requests = outbox.requests()
    for tag in (1, 2):
        outbox.add(v1.PlayCommand(tag=tag))
        assert [it.tag for it in next(requests).commands] == [tag]
