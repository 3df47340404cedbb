"""Tournaments whose calls reach different servers."""

import asyncio

from cardhall import v1
from cardhall.service.store import open_store
from cardhall.tournaments.api import TournamentService
from tests.support.play import new_match, refused
from tests.support.servers import running_site
from tests.tournaments.organizer import first_move, last_move, moves_by_deal, organize

FINISHED = v1.TOURNAMENT_STATUS_FINISHED


async def results(organizer):
    async for tournament in organizer.site.client.watch_tournament(organizer.token):
        standings = [(it.name, it.matches, it.score) for it in tournament.standings]
    assert tournament.status == FINISHED
    return standings, moves_by_deal(await organizer.logs())


async def test_entrants_on_different_servers_get_the_results_that_one_server_gives(pair, tmp_path):
    async def run(home, away):
        organizer = await organize(home, "ada", "bob", "greedy", "random", deals=6)
        organizer.site = away
        await organizer.start()
        await asyncio.gather(
            home.client.play_tournament(first_move, organizer.tokens["ada"], capacity=3),
            away.client.play_tournament(last_move, organizer.tokens["bob"], capacity=3),
        )
        return await results(organizer)

    async with running_site(tmp_path / "alone.db", [TournamentService]) as alone:
        expected = await run(alone, alone)
    assert await run(*pair) == expected
    assert len(expected[1]) == 36


async def test_a_server_that_is_behind_catches_up_before_it_answers(deaf_pair):
    a, b = deaf_pair
    organizer = await organize(a, "ada")
    organizer.site = b
    await organizer.register("bob")
    token = organizer.tokens["ada"]
    await organizer.call("ReissueEntrantToken", entrant=0)
    organizer.site = a
    with refused("UNAUTHENTICATED", "BAD_CREDENTIALS"):
        await organizer.call("GetTournament", token)
    assert set(await organizer.standings()) == {"ada", "bob"}


async def test_registrations_that_race_all_land(deaf_pair):
    organizer = await organize(deaf_pair.sites[0])

    async def register(site, name):
        request = v1.RegisterEntrantsRequest(entrants=[{"name": name}])
        await site.client.call(site.client.tournaments.RegisterEntrants, request, organizer.token)

    await asyncio.gather(*(register(deaf_pair.sites[n % 2], f"bot {n}") for n in range(20)))
    assert len(await organizer.standings()) == 20


async def test_built_in_bots_matches_are_played_by_one_server_and_then_by_its_survivor(pair):
    a, b = pair
    played = []

    async def stall(*work, **whose):
        played.append(work)
        raise asyncio.CancelledError

    for site in pair:
        site.server.context.runtime.workers.run = stall
    organizer = await organize(a, "greedy", "random")
    await organizer.start()
    del b.server.context.runtime.workers.run
    await pair.advance(10)
    assert played
    assert await organizer.matches() == []
    await a.stop()
    organizer.site = b
    await pair.advance(8)
    assert (await organizer.get()).status == FINISHED


async def test_a_server_that_thaws_leaves_built_in_bots_to_the_one_that_took_over(pair):
    a, b = pair
    await b.stop()
    frozen, thawed = asyncio.Event(), asyncio.Event()

    async def freeze(function, *arguments, **whose):
        frozen.set()
        await thawed.wait()
        return function(*arguments)

    a.server.context.runtime.workers.run = freeze
    organizer = await organize(a, "greedy", "random", deals=4, concurrency=1)
    await organizer.call("StartTournament")
    await frozen.wait()
    pair.clock.jump(7)
    other, now = await open_store(a.db), pair.clock.now()
    assert await other.peers.claim(organizer.id, now, now + 6000)
    await other.close()
    await organizer.call("ReportFault", entrant=0, reason="to bring a step")
    await organizer.call("GetTournament")
    thawed.set()
    await pair.settle()
    assert len(await organizer.matches()) == 1
    await pair.advance(9)
    assert (await organizer.get()).status == FINISHED


async def test_losing_the_race_for_a_creators_last_match_is_no_fault(pair):
    a, b = pair
    await b.stop()
    await a.restart(limits={"live_matches": 1})
    await new_match(a.client)
    a.store.tournaments.live_matches = lambda creator: asyncio.sleep(0, 0)  # As just before.
    organizer = await organize(a, "ada", "greedy")
    await organizer.start()
    async with organizer.entered("ada"):
        await pair.advance(1)
        assert await organizer.matches() == []
    assert "background work failed" not in a.log.getvalue()


async def test_a_hint_that_comes_while_the_log_is_being_read_is_not_lost(deaf_pair, monkeypatch):
    a, b = deaf_pair
    organizer = await organize(a, "ada", "bob")
    scheduler = await a.server._extensions[0]._registry.find(organizer.id)
    await deaf_pair.settle()
    load, late = a.store.tournaments.load, ["cy"]

    async def overtaken(tournament_id, after):
        stored = await load(tournament_id, after)
        if late:
            organizer.site = b
            await organizer.register(late.pop())
            scheduler.wake()
        return stored

    monkeypatch.setattr(a.store.tournaments, "load", overtaken)
    scheduler.wake()
    await deaf_pair.settle()
    assert [it.name for it in scheduler.tournament.state.entrants] == ["ada", "bob", "cy"]
