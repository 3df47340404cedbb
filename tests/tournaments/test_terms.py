"""Partnerships, table rules, and telling an entrant that its token was fetched."""

from inspect import getsource

import pytest

from cardhall import v1
from cardhall.match.log import verify
from example_games import euchre as euchre_module
from tests.games.conftest import from_file  # noqa: F401
from tests.games.sources import KUHN_POKER
from tests.support.play import refused
from tests.tournaments.organizer import first_move, organize


@pytest.fixture
def euchre(from_file):  # noqa: F811
    return {"game_id": from_file(getsource(euchre_module)), "options": None}


@pytest.mark.slow
async def test_an_outside_bot_has_one_seat_and_a_built_in_partner(site, euchre):
    terms = {"deals": 1, "duplicate": True, "measure_luck": False}
    organizer = await organize(site, "ada", "random", **terms, **euchre)
    await organizer.start()
    assert len(await organizer.play("ada")) == 2
    tournament, logs = await organizer.get(), await organizer.logs()
    assert (tournament.status, tournament.ended_count) == (v1.TOURNAMENT_STATUS_FINISHED, 2)
    seatings = [tuple(it.name for it in log.notes.occupants) for log in logs]
    assert sorted(seatings) == [("ada", "random") * 2, ("random", "ada") * 2]
    bots = [tuple(seat.bot for seat in verify(log).seats) for log in logs]
    assert sorted(bots) == [("", "random", "greedy", "random"), ("random", "", "random", "greedy")]
    for standing in tournament.standings:
        met = [it.wins + it.draws + it.losses for it in standing.meetings]
        assert (standing.matches, met) == (2, [2])


@pytest.mark.slow
async def test_a_forfeit_by_both_partners_counts_once(site, euchre):
    terms = {"deals": 1, "table_rules": {"play_on": True}, "fill_teams": True, **euchre}
    organizer = await (await organize(site, "ada", "random", **terms)).start()
    async with organizer.entered("ada") as news:
        seats = (await anext(news)).seats
        assert [it.seat % 2 for it in seats] in ([0, 0], [1, 1])
        for seat in seats:
            await site.client.resign(seat)
        ada = (await organizer.standings())["ada"]
    assert (ada.matches, ada.score, ada.faults.forfeits) == (1, 0, 1)


async def test_no_call_gives_an_outside_bot_its_partners_seat(site, euchre):
    ladder = await (await organize(site, "ada", deals=None, ladder={}, **euchre)).start()
    assert len(await site.client.start_practice(ladder.tokens["ada"])) == 1
    async with ladder.entered("ada") as news:
        [seat] = (await anext(news)).seats
        await site.client.resign(seat)
        ada = (await ladder.standings())["ada"]
    assert (ada.matches, ada.score) == (1, 0)


async def test_a_bot_that_cannot_play_the_game_is_refused(site, from_file):  # noqa: F811
    with refused("INVALID_ARGUMENT", "BAD_REQUEST", "heuristic"):
        await organize(site, "greedy", game_id=from_file(KUHN_POKER), options=None)


@pytest.mark.slow
@pytest.mark.parametrize("play_on", [False, True])
async def test_a_resignation_ends_the_match_unless_the_tournament_plays_on(site, play_on):
    rules = {"play_on": True} if play_on else None
    organizer = await (await organize(site, "ada", "bob", deals=1, table_rules=rules)).start()
    async with organizer.entered("ada"), organizer.entered("bob"):
        [seat] = await organizer.seats_of("ada")
        await site.client.resign(seat)
        assert (await organizer.get()).ended_count == (not play_on)
        await site.client.play_many(first_move, await organizer.seats_of("bob"))
    assert (await organizer.standings())["bob"].score == 1


async def test_an_entrant_is_told_each_time_the_owner_obtains_its_token(site):
    organizer = await organize(site, "ada", "bob")

    async def fetches(name):
        return (await organizer.call("ListTournamentMatches", organizer.tokens[name])).token_fetches

    async with organizer.entered("ada") as news:
        await organizer.register("ada")
        told = (await anext(news)).token_fetches
    assert (told.count, told.time.ToMilliseconds()) == (1, site.clock.now())
    assert (await fetches("bob")).count == 0
    organizer.tokens["ada"] = (await organizer.call("ReissueEntrantToken", entrant=0)).entrant.token
    await site.restart()
    assert (await fetches("ada")).count == 2
