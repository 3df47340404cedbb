"""Move limits, time banks, timeouts, pacing, and credit for downtime."""

from cardhall import v1
from cardhall.client import Player
from cardhall.match.log import verify
from cardhall.match.milliseconds import millis
from tests.support.play import (
    about,
    history,
    kinds,
    look,
    make_moves,
    moves_in,
    new_match,
    refused,
    timing,
)


async def seconds_left(site, match):
    clock = (await look(site.client, match)).clock
    return (millis(clock.deadline) - millis(clock.server_time)) / 1000


async def moves_made(site, match):
    return (await site.client.get_match(match)).move_number


async def test_only_time_beyond_the_move_limit_comes_from_the_bank(site):
    match = await new_match(site.client, timing=timing(move_limit=2, time_bank=10))
    assert await seconds_left(site, match) == 12
    await site.advance(1.5)
    await make_moves(site.client, match, 1)
    await site.advance(5)
    await make_moves(site.client, match, 1)
    update = await look(site.client, match)
    assert [millis(bank) for bank in update.clock.banks] == [10_000, 7_000]
    assert [millis(it.bank_left) for it in moves_in(await history(site.client, match))] == [
        10_000,
        7_000,
    ]


async def test_the_server_moves_for_a_late_seat_exactly_at_its_deadline(site):
    match = await new_match(site.client, timing=timing(move_limit=2, time_bank=3))
    asked = await look(site.client, match.seats[1])
    await site.advance(4.999)
    assert await moves_made(site, match) == 0
    await site.advance(0.001)
    (made,) = moves_in(await history(site.client, match))
    assert (made.cause, millis(made.bank_left)) == (v1.MoveMade.CAUSE_TIMEOUT, 0)
    assert await seconds_left(site, match) == 2
    with refused("ABORTED", "TIMED_OUT", "seat 1 ran out of time"):
        await site.client.submit(match.seats[1], asked, made.move)


async def test_a_late_move_loses_even_if_it_beats_the_timer(site):
    match = await new_match(site.client, timing=timing(move_limit=0.5))
    asked = await look(site.client, match.seats[1])
    await site.settle()
    site.clock.jump(0.5)
    with refused("ABORTED", "TIMED_OUT"):
        await site.client.submit(match.seats[1], asked, 0)
    assert (await site.client.get_match(match)).seats[1].timeouts == 1


async def test_a_match_that_nobody_plays_finishes_by_forfeits(site):
    seats = ["random", Player()]
    match = await new_match(site.client, seats=seats, timing=timing(move_limit=1, max_timeouts=2))
    await site.advance(1)
    assert not (await site.client.get_match(match)).seats[1].forfeited
    await site.advance(1)
    log = await site.client.get_log(match)
    assert list(verify(log).outcome.ranks) == [1, 2]
    (forfeit,) = [entry.forfeit for entry in log.entries if entry.HasField("forfeit")]
    assert forfeit == v1.SeatForfeited(seat=1, reason=v1.SeatForfeited.REASON_TIMEOUTS)


async def test_bots_keep_their_pace(site):
    match = await new_match(site.client, seats=["random", "random"], timing=timing(bot_pace=0.4))
    await site.advance(0.399)
    assert await moves_made(site, match) == 0
    await site.advance(0.801)
    assert await moves_made(site, match) == 3


async def test_bots_and_clocks_wait_out_the_pause_between_rounds(site):
    settings = {"options": {"max_laps": 1}, "timing": timing(round_pause=5, move_limit=2)}
    bots = await new_match(site.client, seats=["random", "random"], **settings)
    people = await new_match(site.client, **settings)
    await make_moves(site.client, people, 4)
    assert millis((await look(site.client, people)).pause_end_time) == site.clock.now() + 5000
    assert await seconds_left(site, people) == 7
    await site.advance(4.999)
    assert await moves_made(site, bots) == 4
    await make_moves(site.client, people, 1)
    await site.advance(0.001)
    assert await moves_made(site, bots) == 8


async def test_a_paced_forced_move_looks_to_others_like_a_player_thinking(site):
    seats = [Player(forced_moves=True)] * 2
    match = await new_match(site.client, "junipoak", seats, timing=timing(bot_pace=3, move_limit=1))
    assert await seconds_left(site, match) == 1
    await site.advance(3)
    (made,) = moves_in(await history(site.client, match))
    assert made.cause == v1.MoveMade.CAUSE_PLAYER


async def test_downtime_is_credited_once_however_many_restarts_pass_unseen(site):
    match = await new_match(site.client, timing=timing(move_limit=30))
    await site.advance(4)
    await site.restart(after=600)
    await site.advance(2)
    await site.restart(after=3600)
    await site.advance(1)
    assert await seconds_left(site, match) == 23
    await site.restart()
    assert await seconds_left(site, match) == 23
    events = await history(site.client, match)
    credits = [millis(it.clock_credited.credit) for it in events if it.HasField("clock_credited")]
    assert (sum(credits), moves_in(events)) == (4200_000, [])
    await site.advance(23)
    assert await moves_made(site, match) == 1


async def test_a_watcher_never_sees_a_deadline_that_downtime_is_about_to_move(site):
    match = await new_match(site.client, timing=timing(move_limit=600))
    await site.restart(after=100)
    assert await seconds_left(site, match) == 600


async def test_a_frozen_server_does_not_time_anybody_out(site):
    match = await new_match(site.client, timing=timing(move_limit=5))
    await site.advance(1)
    site.clock.jump(60)
    await make_moves(site.client, match, 1)
    await site.advance(1)
    events = await history(site.client, match)
    assert kinds(events).count("clock_credited") == 1
    assert [move.cause for move in moves_in(events)] == [v1.MoveMade.CAUSE_PLAYER]


async def test_downtime_does_not_expire_a_match(site):
    limits = {"abandoned_match_seconds": 10}
    await site.restart(limits=limits)
    match = await new_match(site.client)
    await site.restart(after=1000, limits=limits)
    await site.advance(9)
    assert (await site.client.get_match(match)).status == v1.MATCH_STATUS_RUNNING
    await site.advance(1)
    assert (await site.client.get_match(match)).status == v1.MATCH_STATUS_EXPIRED


def set_forced_moves(client, seat, enabled):
    request = about(v1.SetForcedMovesRequest, seat, enabled=enabled)
    return client.call(client.matches.SetForcedMoves, *request)


def reissue(client, match):
    request = about(v1.ReissueSeatTokenRequest, match, seat=1)
    return client.call(client.matches.ReissueSeatToken, *request)


async def test_only_a_move_keeps_a_match_from_expiring(site):
    await site.restart(limits={"abandoned_match_seconds": 10})
    match = await new_match(site.client, "joker-poker")
    for enabled in (True, False, True):
        await site.advance(3)
        await set_forced_moves(site.client, match.seats[0], enabled)
        await reissue(site.client, match)
    await site.advance(1)
    assert (await site.client.get_match(match)).status == v1.MATCH_STATUS_EXPIRED


async def test_a_seat_cannot_grow_the_log_without_moving(site):
    await site.restart(limits={"seat_changes": 2})
    client = site.client
    match = await new_match(client, "joker-poker")
    await set_forced_moves(client, match.seats[0], True)
    await reissue(client, match)
    for call in (set_forced_moves(client, match.seats[0], False), reissue(client, match)):
        with refused("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", "seat_changes"):
            await call
