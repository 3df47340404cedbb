"""The lobby, invitations, quick matches, bots, leaving, resigning, aborting, rematches, expiry."""

import asyncio

import pytest

from cardhall import v1
from cardhall.client import Player
from cardhall.match.log import verify
from tests.support.play import (
    SHORT,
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
)


async def status(site, match):
    return v1.MatchStatus.Name((await site.client.get_match(match)).status).split("_")[-1]


async def test_the_lobby_shows_public_tables_with_an_open_seat(site):
    client = site.client
    lobby = client.stream(client.matches.WatchLobby, v1.WatchLobbyRequest(game_id="junipoak"))

    async def tables():
        return [
            (it.match_id, [seat.name for seat in it.seats]) for it in (await anext(lobby)).matches
        ]

    assert await tables() == []
    await client.create_match("junipoak", 2, private=True)
    await client.create_match("joker-poker", 2)
    match = await client.create_match("junipoak", 2)
    assert await tables() == [(match.match_id, ["", ""])]
    await client.join_match(match.match_id, Player(name="A"))
    assert await tables() == [(match.match_id, ["A", ""])]
    await client.join_match(match.match_id)
    assert await tables() == []


async def test_a_private_match_is_joined_by_its_invitation_code(site):
    client = site.client
    match, other = [await client.create_match("junipoak", 2, private=True) for _ in range(2)]
    with refused("NOT_FOUND", "UNKNOWN_MATCH"):
        await client.join_match(match.match_id)
    with refused("UNAUTHENTICATED", "BAD_CREDENTIALS"):
        await client.join_match(match.match_id + other.invitation_code[16:])
    seat = await client.join_match(match.invitation_code)
    assert (seat.match_id, seat.seat) == (match.match_id, 0)
    assert [match async for match in client.list_matches()] == []


async def test_quick_matchers_meet_when_their_terms_agree(site):
    client = site.client
    seats = await asyncio.gather(*(client.quick_match("junipoak", seats=3) for _ in range(6)))
    odd_one = await client.quick_match("junipoak", seats=3, options={"shamrock": True})
    tables = {seat.match_id for seat in seats}
    assert len(tables) == 2
    assert len({(seat.match_id, seat.seat) for seat in seats}) == 6
    assert [await status(site, table) for table in tables] == ["RUNNING"] * 2
    assert await status(site, odd_one) == "WAITING"


async def test_bots_fill_a_quick_match_when_the_first_wait_runs_out(site):
    patient = await site.client.quick_match("joker-poker", seats=4, wait=60)
    await site.client.quick_match("joker-poker", seats=4, wait=5)
    await site.restart()
    await site.advance(4.999)
    assert await status(site, patient) == "WAITING"
    await site.advance(0.001)
    match = await site.client.get_match(patient)
    assert [seat.bot for seat in match.seats] == ["", "", "greedy", "greedy"]
    assert (match.status, match.timing.move_limit.seconds) == (v1.MATCH_STATUS_RUNNING, 60)


async def test_a_quick_match_with_no_wait_starts_at_once(site):
    assert await status(site, await site.client.quick_match("junipoak", wait=0)) == "RUNNING"


@pytest.mark.slow
async def test_a_table_of_built_in_bots_plays_itself_the_same_way_from_the_same_seed(site):
    seats = ["random", "greedy", "search:5"]
    matches = [await new_match(site.client, "joker-poker", seats) for _ in range(2)]
    await site.settle()
    first, second = [moves_in(await history(site.client, match)) for match in matches]
    assert first == second
    assert {move.cause for move in first} == {v1.MoveMade.CAUSE_BOT}
    assert verify(await site.client.get_log(matches[0])).status == v1.MATCH_STATUS_FINISHED


async def test_only_the_owner_may_seat_a_bot(site):
    client = site.client
    match = await client.create_match("junipoak", 2)
    request, owner = about(v1.JoinMatchRequest, match, bot="greedy")
    with refused("PERMISSION_DENIED", "NOT_ALLOWED"):
        await client.call(client.matches.JoinMatch, request, match.invitation_code)
    assert (await client.call(client.matches.JoinMatch, request, owner)).seat.token == ""
    assert (await client.get_match(match)).seats[0].bot == "greedy"


async def test_leaving_opens_the_seat_and_voids_its_token(site):
    client = site.client
    match = await client.create_match("junipoak", [Player(name="A", player_id="a"), None])
    (seat,) = match.seats
    watcher = client.watch(seat)
    await anext(watcher)
    for _ in range(2):
        await client.call(client.matches.LeaveMatch, *about(v1.LeaveMatchRequest, seat))
    with refused("UNAUTHENTICATED", "BAD_CREDENTIALS"):
        await anext(watcher)
    assert [it async for it in site.admin.list_matches(v1.MatchFilter(player_id="a"))] == []

    successor = await client.join_match(match.match_id, Player(name="B"))
    assert successor.seat == 0
    with refused("UNAUTHENTICATED", "BAD_CREDENTIALS"):
        await client.call(client.matches.LeaveMatch, *about(v1.LeaveMatchRequest, seat))
    await client.join_match(match.match_id)
    with refused("UNAUTHENTICATED", "BAD_CREDENTIALS"):
        await look(client, seat)
    with refused("FAILED_PRECONDITION", "MATCH_STARTED", "resign instead"):
        await client.call(client.matches.LeaveMatch, *about(v1.LeaveMatchRequest, successor))


@pytest.mark.slow
async def test_a_resigned_seat_is_played_out_and_ranks_last_however_well_that_goes(site):
    client = site.client
    match = await new_match(client, seats=3, options={})
    quitter = match.seats[1]
    for _ in range(2):
        await client.call(client.matches.Resign, *about(v1.ResignRequest, quitter))
    outcome = (await client.play_many(random_bot(), match.seats))[match.match_id]
    assert outcome.result.ranks[1] == 1
    assert outcome.ranks[1] == 3
    assert min(outcome.ranks) == 1
    events = await history(client, quitter)
    assert kinds(events).count("seat_forfeited") == 1
    assert {it.cause for it in moves_in(events) if it.seat == 1} == {v1.MoveMade.CAUSE_STAND_IN}
    assert verify(await client.get_log(match)).outcome == outcome


async def test_aborting_ends_a_match_with_no_result(site):
    client = site.client
    match = await new_match(client)
    await make_moves(client, match, 3)
    watcher = client.watch(match.seats[0], after=None)
    await anext(watcher)
    for _ in range(2):
        await client.call(client.matches.AbortMatch, *about(v1.AbortMatchRequest, match))
    assert (await anext(watcher)).outcome == v1.Outcome(status=v1.MATCH_STATUS_ABORTED)
    assert verify(await client.get_log(match)).move_number == 3
    with refused("FAILED_PRECONDITION", "MATCH_OVER"):
        await client.call(
            client.matches.AbortMatch, *about(v1.AbortMatchRequest, await finished_match(client))
        )


async def test_a_rematch_keeps_each_seat_for_its_player_and_deals_new_cards(site):
    client = site.client
    old = await new_match(client, "joker-poker", [Player(name="A"), "random", Player(name="B")])

    def rematch(seat):
        return client.call(client.matches.Rematch, *about(v1.RematchRequest, seat))

    with refused("FAILED_PRECONDITION", "MATCH_NOT_OVER"):
        await rematch(old.seats[0])
    await client.play_many(random_bot(), old.seats)
    first = await rematch(old.seats[0])
    with refused("FAILED_PRECONDITION", "SEAT_TAKEN", "kept for their old players"):
        await client.join_match(first.match_id)
    second, again = await asyncio.gather(rematch(old.seats[1]), rematch(old.seats[0]))
    assert again == first
    new = await client.get_match(second.seat)
    assert new.match_id == first.match_id == (await client.get_match(old)).rematch_id
    assert [seat.name or seat.bot for seat in new.seats] == ["A", "random", "B"]
    assert new.options.joker_poker.max_rolls == SHORT["joker-poker"]["max_rolls"]
    assert (new.status, new.origin) == (v1.MATCH_STATUS_RUNNING, v1.Origin(rematch_of=old.match_id))


async def test_unstarted_and_abandoned_matches_expire_even_once_out_of_memory(site):
    limits = {"unstarted_match_seconds": 10, "abandoned_match_seconds": 20, "idle_match_seconds": 1}
    await site.restart(limits=limits)
    unstarted = await site.client.create_match("junipoak", 2)
    abandoned = await new_match(site.client)
    await site.advance(5)
    await make_moves(site.client, abandoned, 1)

    async def statuses_after(seconds):
        await site.advance(seconds)
        listed = {it.match_id: it.status async for it in site.client.list_matches()}
        return [listed[it.match_id] == v1.MATCH_STATUS_EXPIRED for it in (unstarted, abandoned)]

    assert await statuses_after(4.9) == [False, False]
    assert await statuses_after(0.1) == [True, False]
    assert await statuses_after(14.9) == [True, False]
    assert await statuses_after(0.1) == [True, True]
    for match in (unstarted, abandoned):
        assert verify(await site.client.get_log(match)).status == v1.MATCH_STATUS_EXPIRED
