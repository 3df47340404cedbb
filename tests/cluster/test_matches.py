"""Matches whose calls reach different servers."""

import asyncio
from contextlib import nullcontext
from dataclasses import replace

import pytest

from cardhall import v1
from cardhall.client import CardhallError, Player
from cardhall.engine import GAME_IDS
from cardhall.match import referee
from cardhall.match.log import verify
from cardhall.service.access.keys import Scope
from tests.support.play import (
    about,
    finished_match,
    history,
    kinds,
    look,
    make_moves,
    moves_in,
    new_match,
    random_bot,
    refused,
    timing,
)

BOT, TIMEOUT = v1.MoveMade.CAUSE_BOT, v1.MoveMade.CAUSE_TIMEOUT


@pytest.mark.parametrize("game", GAME_IDS)
async def test_hints_alone_carry_a_match_with_a_seat_on_each_server(pair, game):
    a, b = pair
    match = await new_match(a.client, game, [Player(), Player(), "greedy"])
    outcomes = await asyncio.gather(
        a.client.play(random_bot(), match.seats[0]), b.client.play(random_bot(), match.seats[1])
    )
    log = await a.client.get_log(match)
    assert log == await b.client.get_log(match)
    assert verify(log).status == v1.MATCH_STATUS_FINISHED
    assert outcomes == [log.entries[-1].end.outcome] * 2


async def test_polling_finds_what_a_lost_hint_would_have_told(deaf_pair):
    a, b = deaf_pair
    match = await new_match(a.client)
    watcher = b.client.watch(match, after=None)
    lobby = b.client.stream(b.client.matches.WatchLobby, v1.WatchLobbyRequest())
    seen = (await anext(watcher)).sequence
    assert not (await anext(lobby)).matches
    await make_moves(a.client, match, 3)
    table = await a.client.create_match("junipoak", 2)
    await deaf_pair.advance(1)
    update = await anext(watcher)
    assert (update.move_number, update.events[0].sequence) == (3, seen + 1)
    assert [it.match_id for it in (await anext(lobby)).matches] == [table.match_id]
    await a.admin.call(a.admin.admin.DeleteMatch, v1.DeleteMatchRequest(match_id=match.match_id))
    await deaf_pair.advance(1)
    with refused("NOT_FOUND", "UNKNOWN_MATCH"):
        await anext(watcher)


async def test_the_lobby_follows_the_other_server_at_once(pair):
    a, b = pair
    lobby = b.client.stream(b.client.matches.WatchLobby, v1.WatchLobbyRequest())
    assert not (await anext(lobby)).matches
    table = await a.client.create_match("junipoak", [Player(), None])
    assert [it.match_id for it in (await anext(lobby)).matches] == [table.match_id]
    await a.client.join_match(table)
    assert not (await anext(lobby)).matches


async def test_a_server_that_is_behind_catches_up_before_it_answers(deaf_pair):
    a, b = deaf_pair
    match = await new_match(a.client, seats=[Player(), None])
    await b.client.get_match(match)
    seat = await a.client.join_match(match)
    first = await look(a.client, seat)
    answer = await b.client.submit(seat, first, 0)  # With a token that it has not seen given out.
    assert await a.client.submit(seat, first, 0) == answer
    with refused("ABORTED", "STALE_MOVE"):
        await a.client.submit(seat, first, 1)
    await a.client.submit(seat, await look(a.client, seat), 0)
    await b.client.submit(match.seats[0], await look(a.client, match.seats[0]), 0)
    assert (await a.client.get_match(match)).move_number == 3


async def test_a_voided_token_cannot_move_on_a_server_that_has_not_heard(deaf_pair):
    a, b = deaf_pair
    match = await new_match(a.client)
    update = await look(b.client, match.seats[1])
    request = about(v1.ReissueSeatTokenRequest, match, seat=1)
    await a.client.call(a.client.matches.ReissueSeatToken, *request)
    with refused("UNAUTHENTICATED", "BAD_CREDENTIALS"):
        await b.client.submit(match.seats[1], update, 0)


async def test_a_change_is_not_skipped_for_seeming_already_made(deaf_pair):
    a, b = deaf_pair
    match = await new_match(a.client)
    live = await b.server.context.registry.find(match.match_id)
    await make_moves(a.client, match, 1)
    assert await live.change(lambda draft: draft.position.move_number) == 1


async def test_refusals_that_wait_for_the_database_together_reach_their_own_callers(pair):
    site, _ = pair
    matches = [await new_match(site.client) for _ in range(20)]

    async def send_early(number, match):
        with refused("ABORTED", "STALE_MOVE", f"move {number} has not come yet"):
            await site.client.submit(match.seats[1], v1.Update(move_number=number), 0)

    await asyncio.gather(*(send_early(*each) for each in enumerate(matches, 1)))


async def test_races_have_one_winner(deaf_pair):
    async def outcome(call):
        try:
            return bool(await call) and "won"
        except CardhallError as error:
            return error.reason

    clients = [site.client for site in deaf_pair]
    for _ in range(5):
        match = await new_match(clients[0], seats=[Player(), None])
        await clients[1].get_match(match)
        joins = await asyncio.gather(*(outcome(it.join_match(match)) for it in clients))
        assert sorted(joins) == ["SEAT_TAKEN", "won"]
        match = await new_match(clients[0])
        update, _ = [await look(client, match.seats[1]) for client in clients]
        moves = (outcome(it.submit(match.seats[1], update, n)) for n, it in enumerate(clients))
        assert sorted(await asyncio.gather(*moves)) == ["STALE_MOVE", "won"]


async def test_twins_of_a_request_are_carried_out_once(deaf_pair):
    a, b = (site.client for site in deaf_pair)
    create = v1.CreateMatchRequest(game_id="junipoak", seat_count=3, request_id="c" * 16)
    made = await asyncio.gather(*(it.call(it.matches.CreateMatch, create) for it in (a, b)))
    join = v1.JoinMatchRequest(match_id=made[0].match.match_id, request_id="j" * 16)
    joined = await asyncio.gather(*(it.call(it.matches.JoinMatch, join) for it in (a, b)))
    assert (made[0], joined[0]) == (made[1], joined[1])
    (match,) = [match async for match in b.list_matches()]
    assert [seat.taken for seat in match.seats] == [True, False, False]


async def test_quick_matchers_on_different_servers_meet(deaf_pair):
    for _ in range(10):
        seats = await asyncio.gather(
            *(it.client.quick_match("junipoak", seats=2) for it in deaf_pair)
        )
        assert seats[0].match_id == seats[1].match_id
        assert {seat.seat for seat in seats} == {0, 1}


async def test_a_timeout_is_applied_once_and_on_time(deaf_pair):
    a, b = deaf_pair
    match = await new_match(a.client, timing=timing(move_limit=5, max_timeouts=9))
    for site in deaf_pair:
        await look(site.client, match)
    await deaf_pair.advance(14.999)
    assert [it.cause for it in moves_in(await history(b.client, match))] == [TIMEOUT] * 2
    await deaf_pair.advance(0.001)
    assert [it.cause for it in moves_in(await history(a.client, match))] == [TIMEOUT] * 3


async def test_the_survivor_takes_over_clocks_and_bots_and_credits_no_downtime(pair):
    a, b = pair
    people = await new_match(a.client, timing=timing(move_limit=5))
    bots = await new_match(a.client, "joker-poker", ["search:5"] * 2, timing=timing(bot_pace=1))
    await a.stop()
    await pair.advance(6)
    assert [it.cause for it in moves_in(await history(b.client, people))] == [TIMEOUT]
    await a.start()
    await pair.advance(30)
    assert "clock_credited" not in kinds(await history(a.client, people))
    assert verify(await a.client.get_log(bots)).status == v1.MATCH_STATUS_FINISHED


async def test_a_server_that_thaws_credits_nothing_if_another_was_there(pair):
    a, b = pair
    match = await new_match(a.client, timing=timing(move_limit=60))
    await look(a.client, match)
    a.server._next_sweep.cancel()
    await pair.advance(20)
    await make_moves(a.client, match, 1)
    assert "clock_credited" not in kinds(await history(b.client, match))


async def test_time_when_no_server_ran_is_credited_once(deaf_pair):
    a, b = deaf_pair
    match = await new_match(a.client, timing=timing(move_limit=5))
    for site in deaf_pair:
        await look(site.client, match)
    await deaf_pair.advance(1)
    deaf_pair.clock.jump(60)
    await deaf_pair.advance(3)
    events = await history(b.client, match)
    credits = [it.clock_credited.credit.seconds for it in events if it.HasField("clock_credited")]
    assert (credits, moves_in(events)) == ([60], [])


async def test_a_server_that_has_not_heard_does_not_bring_an_erased_name_back(deaf_pair):
    a, b = deaf_pair
    match = await new_match(a.client, seats=[Player(name="A", player_id="a"), None, None])
    live = await b.server.context.registry.find(match.match_id)
    await a.admin.call(a.admin.admin.ErasePlayer, v1.ErasePlayerRequest(player_id="a"))
    await live.change(lambda draft: draft.seat_bot(1, "random"))
    stored = await a.store.load(match.match_id)
    assert (stored.record.occupants[0].name, live.position.seats[1].bot) == ("", "random")


async def test_erasing_does_not_undo_a_join_that_races_it(deaf_pair):
    a, b = deaf_pair
    match = await new_match(a.client, seats=[Player(name="A", player_id="a"), None, None])
    write, joins = a.store._db.write, [Player(name="B")]

    async def write_after_a_join(*arguments, **options):
        if joins:
            await b.client.join_match(match, joins.pop())
        return await write(*arguments, **options)

    a.store._db.write = write_after_a_join
    await a.admin.call(a.admin.admin.ErasePlayer, v1.ErasePlayerRequest(player_id="a"))
    assert [seat.name for seat in (await b.client.get_match(match)).seats] == ["", "B", ""]


async def test_a_creators_limit_counts_its_matches_on_every_server(pair):
    a, b = pair
    for site in pair:
        await site.restart(limits={"live_matches": 2})
    first, _ = await new_match(a.client), await new_match(b.client)
    with refused("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED"):
        await new_match(a.client)
    await b.client.call(b.client.matches.AbortMatch, *about(v1.AbortMatchRequest, first))
    await new_match(a.client)


@pytest.mark.parametrize("first", ["read", "move"])
async def test_a_deleted_rematch_is_not_mistaken_for_the_next_with_its_id(deaf_pair, first):
    async def rematch():
        asked = [about(v1.RematchRequest, seat) for seat in old.seats]
        return [(await a.client.call(a.client.matches.Rematch, *it)).seat for it in asked]

    a, b = deaf_pair
    old = await finished_match(a.client, "five-crowns-junior")
    seats = await rematch()
    await b.client.get_match(seats[0])
    request = v1.DeleteMatchRequest(match_id=seats[0].match_id)
    await a.admin.call(a.admin.admin.DeleteMatch, request)
    await deaf_pair.advance(0.001)
    seats = await rematch()
    update = await look(a.client, seats[1])
    if first == "read":
        assert (await look(b.client, seats[1])).view == update.view
    await b.client.submit(seats[1], update, 0)
    assert await b.client.get_match(seats[0]) == await a.client.get_match(seats[0])
    assert await history(b.client, seats[0]) == await history(a.client, seats[0])


async def test_a_bot_does_not_think_about_a_move_that_another_server_has_made(pair):
    a, b = pair
    thoughts, slots = [], asyncio.Semaphore(0)

    async def think(*work):
        thoughts.append(work)
        return 0

    async def wait_for_a_worker(caller, kind):
        await slots.acquire()
        return nullcontext()

    for runtime in (site.server.context.runtime for site in pair):
        runtime.workers.run_reserved, runtime.workers.reserve = think, wait_for_a_worker
    match = await new_match(a.client, "joker-poker", ["search:5", Player()])
    await a.client.get_match(match)
    live = await b.server.context.registry.find(match.match_id)
    await live.change(lambda draft: draft.add(referee.move(draft.position, draft.now, 0, 0, BOT)))
    await a.client.call(a.client.matches.AbortMatch, *about(v1.AbortMatchRequest, match))
    for _ in pair:  # Each server has queued the bot.
        slots.release()
    await pair.settle()
    assert not thoughts


async def test_a_slow_reading_of_the_keys_does_not_bring_a_revoked_one_back(pair):
    a, b = pair
    secret, keyring = await a.key(Scope.READ), b.server.context.authenticator.keyring
    (key,) = await a.store.keys()
    slow_answer = asyncio.Future()
    b.store.keys = lambda: slow_answer
    slow = asyncio.create_task(keyring.refresh())
    await a.store.save_key(replace(key, revoked=1))
    del b.store.keys
    await keyring.refresh()
    slow_answer.set_result([key])
    await slow
    assert await keyring.find(secret) is None
