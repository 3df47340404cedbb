"""Whole tournaments, from creation to standings."""

import asyncio
from collections import Counter

import pytest

from cardhall import v1
from cardhall.bots import get_bot, play_game
from cardhall.engine import GAME_IDS, get_game
from cardhall.match.log import verify
from cardhall.tournaments.scheduling.assignment import Assignment
from cardhall.tournaments.state import entries
from cardhall.tournaments.state.matches import Fixture
from cardhall.tournaments.state.tournament import TournamentState
from cardhall.tournaments.workers import offline
from cardhall.workers.slices import at_once
from tests.support.play import SHORT, refused
from tests.tournaments.organizer import GAME, first_move, last_move, moves_by_deal, organize

FINISHED = v1.TOURNAMENT_STATUS_FINISHED


@pytest.mark.slow
async def test_built_in_bots_play_duplicate_deals_and_leave_logs_that_agree(site):
    for game in GAME_IDS:
        options = {game.replace("-", "_"): SHORT[game]}
        names = "random", "greedy", "search:2"
        organizer = await organize(site, *names, game_id=game, options=options, seat_count=3)
        assert (await organizer.get()).match_count == 6
        tournament = await (await organizer.start()).get()
        assert (tournament.status, tournament.ended_count) == (FINISHED, 6)

        logs, seats, points = await organizer.logs(), Counter(), Counter()
        for log in logs:
            ranks = verify(log).outcome.ranks
            for seat, occupant in enumerate(log.notes.occupants):
                seats[log.header.secret.seed, occupant.name, seat] += 1
                points[occupant.name] += (
                    sum((ranks[seat] < it) + (ranks[seat] <= it) for it in ranks) - 1
                )
        assert (len(logs), len(seats), set(seats.values())) == (6, 2 * 3 * 3, {1})
        for standing in tournament.standings:
            assert (standing.matches, standing.deals) == (6, 2)
            assert standing.score == pytest.approx(points[standing.name] / (6 * 4))
            assert standing.low < standing.rating < standing.high
        scores = [standing.score for standing in tournament.standings]
        assert scores == sorted(scores, reverse=True)


@pytest.mark.slow
async def test_outside_bots_get_fresh_cards_every_match_unless_they_opt_in(site):
    for duplicate, matches in ((None, 4), (True, 8)):
        organizer = await organize(site, "ada", "greedy", deals=4, duplicate=duplicate)
        await organizer.start()
        assert len(await organizer.play("ada")) == matches
        logs = await organizer.logs()
        assert len({log.header.secret.seed for log in logs}) == 4
        assert sum(log.notes.occupants[0].name == "ada" for log in logs) == matches / 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "terms",
    [{"swiss": {"rounds": 3}}, {"gauntlet": {}, "seat_count": 4, "duplicate": True, "deals": 1}],
)
async def test_one_seed_gives_the_same_moves_and_standings_at_any_concurrency(site, terms):
    async def played(concurrency, **entering):
        names = "ada", "bob", "greedy", "random", "search:2"
        organizer = await organize(site, *names, concurrency=concurrency, **terms)
        await organizer.start()
        await asyncio.gather(
            organizer.play("ada", first_move, capacity=concurrency, **entering),
            organizer.play("bob", last_move, capacity=2),
        )
        standings = (await organizer.get()).standings
        for standing in standings:
            standing.ClearField("connected")
        return list(standings), moves_by_deal(await organizer.logs())

    alone = await played(1)
    assert await played(50, forced_moves=True) == alone
    assert len(alone[1]) >= 12


@pytest.mark.slow
async def test_a_swiss_gives_byes_to_different_bots(site):
    names = [f"random {number}" for number in range(5)]
    organizer = await (await organize(site, *names, swiss={"rounds": 3})).start()
    tournament = await organizer.get()
    assert (tournament.round, tournament.ended_count) == (3, 3 * 2 * 2 * 2)
    assert (
        sorted((it.byes, it.matches) for it in tournament.standings) == [(0, 12)] * 2 + [(1, 8)] * 3
    )


@pytest.mark.slow
async def test_an_sprt_stops_at_the_same_deal_however_far_play_has_run_ahead(site):
    async def tested(*names, **settings):
        sprt = {"elo0": 0, "elo1": 60}
        game = {"game_id": "five-crowns-melds", "options": {"five_crowns_melds": {"rounds": 1}}}
        organizer = await organize(site, *names, sprt=sprt, **game, **{"deals": 900} | settings)
        return await (await organizer.start()).get()

    slow, fast = [await tested("greedy", "random", concurrency=it) for it in (1, 100)]
    assert slow.sprt.verdict == v1.SprtProgress.VERDICT_H1
    assert slow.sprt.llr >= slow.sprt.upper_bound
    assert (slow.sprt, slow.standings) == (fast.sprt, fast.standings)
    assert fast.match_count == fast.standings[0].matches == 2 * sum(fast.sprt.deal_counts) < 900
    assert (await tested("random", "greedy")).sprt.verdict == v1.SprtProgress.VERDICT_H0
    short = await tested("greedy", "random", deals=3)
    assert (short.status, short.sprt.verdict, short.ended_count) == (FINISHED, 0, 6)


def test_matches_assigned_together_are_those_assigned_alone_with_their_own_ids_and_salts():
    settings = v1.TournamentSettings(game_id=GAME, seat_count=2, deals=4, duplicate=True)
    created = entries.Created(0, settings.SerializeToString().hex(), 1, "00" * 32, False, "", "")
    state = TournamentState("t", created)
    registered = [entries.Registered(name, name) for name in ("random", "greedy", "search")]
    at_once(state.apply([*registered, entries.EveryTablePaired()]))
    fixtures = [Fixture(table, slot, 0) for table in range(3) for slot in range(8)]
    together = list(Assignment.of_each(state, fixtures, 5))
    alone = [Assignment.of(state, fixture, 5) for fixture in fixtures]
    assert len({it.header.match_id for it in together}) == len(fixtures)
    assert len({it.header.secret.salt for it in together}) == len(fixtures)
    for it in together + alone:
        it.header.match_id = it.header.secret.salt = ""
    assert together == alone


def test_a_match_played_in_slices_is_the_game_that_the_engine_plays():
    settings = v1.TournamentSettings(game_id=GAME, seat_count=2, deals=1).SerializeToString()
    state = TournamentState("t", entries.Created(0, settings.hex(), 1, "00" * 32, False, "", ""))
    registered = [entries.Registered(name, name) for name in ("search:3", "greedy")]
    at_once(state.apply([*registered, entries.EveryTablePaired()]))
    job, slices = offline.Job(Assignment.of(state, Fixture(0, 0, 0), 0)), 0
    [whole] = offline.play_for(100, [job], {})
    while not job.finished:
        [job], slices = offline.play_for(0, [job], {}), slices + 1
    assert slices > 5
    assert job.finished.body == whole.finished.body

    game, bots = get_game(GAME), [get_bot(name) for name in job.assignment.bots]
    state = play_game(game, game.resolve_options({}), state.schedule.deal_seed(0, 0, 0), bots)
    match = job.finished.listed.summary
    assert (match.move_number, *match.outcome.result.scores) == (
        state.move_number,
        *state.result.scores,
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "settings", "reason", "message"),
    [
        ([], {"deals": 0}, "BAD_REQUEST", "deals must be at least 1"),
        ([], {"seat_count": 99}, "BAD_OPTION", "seats, not 99"),
        ([], {"sprt": {"elo1": -1}}, "BAD_REQUEST", "must be above sprt.elo0"),
        ([], {"sprt": {"elo0": float("nan")}}, "BAD_REQUEST", "sprt.elo0"),
        ([], {"sprt": {"beta": 0}}, "BAD_REQUEST", "sprt.beta"),
        ([], {"sprt": {}, "seat_count": 3}, "BAD_REQUEST", "tables of 2"),
        (["a", "b", "c"], {"sprt": {}}, "BAD_REQUEST", "one bot against one other"),
        (["a", "a"], {}, "BAD_REQUEST", "'a' is taken"),
        ([" "], {}, "BAD_REQUEST", "name is required"),
        (["search:0"], {}, "BAD_REQUEST", "budget"),
    ],
)
async def test_bad_terms_are_refused_with_their_cause(site, names, settings, reason, message):
    with refused("INVALID_ARGUMENT", reason, message):
        await organize(site, *names, **settings)
