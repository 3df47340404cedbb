"""Dealing, pausing, cancelling, and carrying on through restarts and a failing store."""

import asyncio
from contextlib import aclosing
from itertools import count

import pytest

from cardhall import v1
from cardhall.client import Retry
from cardhall.service import Server, Settings
from cardhall.service.logger import make_logger
from cardhall.service.store import SqliteStore, StoreError
from cardhall.tournaments.api import TournamentService
from tests.support.play import refused
from tests.tournaments.organizer import first_move, moves_by_deal, organize

FINISHED = v1.TOURNAMENT_STATUS_FINISHED


async def test_a_match_starts_only_when_all_its_seats_have_room(site):
    organizer = await (await organize(site, "ada", "bob", "cy", deals=9)).start()
    async with organizer.entered("ada", capacity=5) as news:
        assert await organizer.matches() == []
        async with organizer.entered("bob", capacity=2), organizer.entered("cy", capacity=9):
            held = {name: len(await organizer.seats_of(name)) for name in organizer.tokens}
            assert held == {"ada": 5, "bob": 2, "cy": 3}
            sent = []
            while len(sent) < 5:
                sent += (await anext(news)).seats
            assert sent == await organizer.seats_of("ada")


async def test_entering_again_sends_the_unfinished_seats_and_ends_the_older_stream(site):
    organizer = await (await organize(site, "ada", "greedy", deals=3)).start()
    async with organizer.entered("ada", capacity=2) as older:
        dealt = {seat.match_id for seat in (await anext(older)).seats}
        outcomes = await organizer.play("ada", capacity=1)
        with refused("ABORTED", "ENTRANT_REPLACED"):
            await anext(older)
    assert (len(dealt), len(outcomes)) == (2, 3)
    assert dealt < set(outcomes)
    assert await organizer.play("ada") == {}


async def test_registration_can_be_repeated_and_closes_at_the_start(site):
    organizer = await organize(site, "ada")
    with refused("FAILED_PRECONDITION", "TOO_FEW_ENTRANTS", "needs 2 entrants"):
        await organizer.start()
    with refused("FAILED_PRECONDITION", "TOURNAMENT_NOT_STARTED"):
        await organizer.call("PauseTournament")
    first = await organizer.register("bob", "ada")
    assert [it.entrant for it in first] == [1, 0]
    await (await organizer.start()).start()
    assert await organizer.register("bob", "ada") == first
    with refused("FAILED_PRECONDITION", "TOURNAMENT_STARTED", "'cy'"):
        await organizer.register("ada", "cy")


@pytest.mark.slow
async def test_a_pause_plays_out_what_is_dealt_and_marks_nobody_absent(site):
    organizer = await (await organize(site, "ada", "greedy", deals=3)).start()
    async with organizer.entered("ada"):
        await organizer.call("PauseTournament")
        await site.client.play_many(first_move, await organizer.seats_of("ada"))
        assert len(await organizer.matches()) == 1
    await organizer.until_gone("ada")
    await site.advance(100)
    await organizer.call("ResumeTournament")
    await site.advance(59)
    assert len(await organizer.play("ada")) == 2
    assert (await organizer.standings())["ada"].faults.absences == 0


async def test_cancelling_plays_out_what_is_under_way_and_dismisses_the_bots(site):
    organizer = await (await organize(site, "ada", "greedy", deals=9)).start()
    async with organizer.entered("ada") as news:
        await site.client.play_many(first_move, await organizer.seats_of("ada"))
        [seat] = await organizer.seats_of("ada")
        await organizer.call("CancelTournament")
        await organizer.call("CancelTournament")
        assert (await organizer.get()).closing
        with refused("FAILED_PRECONDITION", "TOURNAMENT_OVER", "closing"):
            await organizer.call("ResumeTournament")
        await site.client.play_many(first_move, [seat])
        assert [it async for it in news][-1].over
    tournament = await organizer.get()
    assert (tournament.status, tournament.ended_count) == (v1.TOURNAMENT_STATUS_CANCELLED, 2)
    assert not tournament.closing
    assert await site.store.tournaments.due(2**60) == []
    with refused("FAILED_PRECONDITION", "TOURNAMENT_OVER"):
        await organizer.call("ReplayForfeits")


@pytest.mark.slow
async def test_a_watch_shows_who_is_connected_and_ends_with_the_tournament(site):
    organizer = await organize(site, "ada", "greedy")
    async with aclosing(site.client.watch_tournament(organizer.id)) as watch:
        assert [it.connected for it in (await anext(watch)).standings] == [False, True]
        playing = asyncio.create_task(organizer.play("ada"))
        assert [it.connected for it in (await anext(watch)).standings] == [True, True]
        await organizer.start()
        last = [tournament async for tournament in watch][-1]
    assert (last.status, last.ended_count, len(await playing)) == (FINISHED, 2, 2)


async def test_a_restart_loses_nothing_and_is_not_held_against_the_absent(site):
    organizer = await (await organize(site, "ada", "greedy", deals=4)).start()
    async with organizer.entered("ada", capacity=2):
        await site.client.play_many(first_move, (await organizer.seats_of("ada"))[:1])
        before = await organizer.matches()
    await site.restart(after=3600)
    await site.advance(5)
    assert await organizer.matches() == before
    assert len(await organizer.play("ada")) == 3
    ada = (await organizer.standings())["ada"]
    assert (ada.matches, ada.faults.timeouts, ada.faults.absences) == (4, 0, 0)


@pytest.mark.slow
async def test_a_bot_rides_out_a_restart_by_itself(site):
    organizer = await (await organize(site, "ada", "greedy", deals=4)).start()
    turns = count()

    async def bot(turn):
        if next(turns) == 3:
            await site.restart()
        return 0

    patient = site.connect(Retry(first_contact=120))
    assert len(await patient.play_tournament(bot, organizer.tokens["ada"], capacity=2)) == 4
    assert (await organizer.get()).status == FINISHED


@pytest.mark.slow
@pytest.mark.parametrize("lands", [False, True])
async def test_commits_that_fail_or_are_in_doubt_change_no_result(site, monkeypatch, lands):
    names = "random", "greedy", "random 2"
    clean = await (await organize(site, *names, deals=6)).start()
    organizer = await organize(site, *names, deals=6)
    append, calls = site.store.tournaments.append, count()

    async def faulty(change):
        fails = change.body and next(calls) % 3 == 1
        if lands or not fails:
            await append(change)
        if fails:
            raise StoreError("planted")

    monkeypatch.setattr(site.store.tournaments, "append", faulty)
    await organizer.start()
    await site.advance(30)
    assert next(calls) > 5
    assert await organizer.standings() == await clean.standings()
    assert moves_by_deal(await organizer.logs()) == moves_by_deal(await clean.logs())


@pytest.mark.slow
async def test_two_servers_on_one_store_count_each_match_once(site):
    names = "random", "greedy", "random 2"
    clean = await (await organize(site, *names, deals=8)).start()
    organizer = await organize(site, *names, deals=8)
    terms = {
        "clock": site.clock,
        "log": make_logger("error", site.log),
        "extensions": [TournamentService],
    }
    store = SqliteStore(site.db, serving=False)
    async with Server(Settings(port=0), store=store, **terms) as other:
        await organizer.call("StartTournament")
        while (await organizer.call("GetTournament")).tournament.status != FINISHED:
            await site.clock.advance(1, lambda: asyncio.sleep(0))
            await asyncio.gather(site.settle(), other.context.runtime.tasks.settle())
    assert await organizer.standings() == await clean.standings()
    assert moves_by_deal(await organizer.logs()) == moves_by_deal(await clean.logs())


async def test_long_work_uses_its_creators_share_of_the_workers(site, monkeypatch):
    callers = {}

    async def run(function, *arguments, caller, kind):
        callers.setdefault(function.__name__, set()).add(caller)
        return function(*arguments)

    monkeypatch.setattr(site.server.context.runtime.workers, "run", run)
    one, other = await site.key("create"), await site.key("create")
    await (await organize(site, "random", "greedy", key=one)).start()
    absent = [f"entrant {number}" for number in range(40)]
    swiss = await (await organize(site, *absent, key=other, swiss={"rounds": 2})).start()
    await site.advance(62)
    assert (await swiss.get()).status == FINISHED
    assert callers["swiss_round"] == callers["with_results"] != callers["play_for"]
    assert [len(each) for each in callers.values()] == [1, 1, 1]


async def test_a_match_that_is_aborted_or_deleted_is_dealt_again(site):
    organizer = await (await organize(site, "ada", "greedy")).start()
    client = site.client
    async with organizer.entered("ada", capacity=2):
        one, other = [seat.match_id for seat in await organizer.seats_of("ada")]
        abort = v1.AbortMatchRequest(match_id=one)
        await client.call(client.matches.AbortMatch, abort, organizer.token)
        await site.admin.call(site.admin.admin.DeleteMatch, v1.DeleteMatchRequest(match_id=other))
        await site.advance(3)
    assert set(await organizer.play("ada")).isdisjoint({one, other})
    assert (await organizer.standings())["ada"].matches == 2


async def test_a_tournament_that_nobody_starts_expires(site):
    await site.restart(limits={"idle_tournament_seconds": 100, "idle_match_seconds": 1})
    organizer = await organize(site, "ada")
    await site.advance(101)
    listed = await site.client.call(
        site.client.tournaments.ListTournaments, v1.ListTournamentsRequest()
    )
    assert [it.status for it in listed.tournaments] == [v1.TOURNAMENT_STATUS_EXPIRED]
    with refused("FAILED_PRECONDITION", "TOURNAMENT_OVER"):
        await organizer.start()
