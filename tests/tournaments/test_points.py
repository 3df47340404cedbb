"""Games that are played for points, against others or together."""

import asyncio
from itertools import product

import pytest

from benchmarks import points_statistics as simulated
from benchmarks.kuhn_equilibrium import always_bet, equilibrium
from benchmarks.tournament_statistics import fit
from cardhall import v1
from cardhall.bots import play_game
from cardhall.engine.payoffs import points_after_forfeits
from cardhall.tournaments.statistics.scoring import Played, Scoring
from cardhall.tournaments.statistics.tally import Tally
from example_games import kuhn_poker
from tests.games import climb
from tests.games.conftest import from_file  # noqa: F401
from tests.games.sources import KUHN_POKER, ROOT
from tests.support.play import refused
from tests.tournaments.organizer import first_move, organize, play_some
from tests.tournaments.test_exports import assert_rate_gives_the_standings


@pytest.fixture
def kuhn(from_file):  # noqa: F811
    return {"game_id": from_file(KUHN_POKER), "options": {}}


@pytest.fixture
def together(from_file):  # noqa: F811
    source = (ROOT / "tests/games/climb.py").read_text()
    return {"game_id": from_file(source), "options": {}, "seat_count": 2}


def test_always_betting_wins_the_most_hands_and_is_rated_by_the_chips_that_it_loses():
    game, options = kuhn_poker.GAME, kuhn_poker.GAME.resolve_options({})
    by_places, by_chips = Scoring(), Scoring(True, *game.points.bounds(2, options))
    tallies = {scoring: Tally(scoring) for scoring in (by_places, by_chips)}
    for seed in range(1000):
        results = {
            seats: play_game(
                game, options, seed, [(always_bet, equilibrium)[it] for it in seats]
            ).result
            for seats in [(0, 1), (1, 0)]
        }
        for scoring, tally in tallies.items():
            tally.add(
                [
                    Played(at, scoring.results(it.ranks, it.scores, [0, 0]))
                    for at, it in results.items()
                ]
            )
    assert fit(tallies[by_places], 2).likelihood(0, 1) > 0.999
    ratings = fit(tallies[by_chips], 2)
    low, high = ratings.interval(0)
    assert low < -1 / 9 < high < 0
    assert ratings.is_clear_of(1, 0)


def test_a_forfeit_gains_neither_points_nor_a_lead_whatever_the_stand_in_does():
    tables = [it for it in product(range(-3, 7), repeat=3) if not sum(it)]
    forfeits = [points_after_forfeits(it, [True, False, False], -3, 6) for it in tables]
    forfeits.append(points_after_forfeits([], [True, True, False], -3, 6))
    assert {points[0] for points in forfeits} == {-3}
    assert min(sum(points[1:]) for points in forfeits) >= max(sum(it[1:]) for it in tables)


@pytest.mark.slow
async def test_a_poker_tournament_counts_chips_and_a_forfeit_costs_the_most(site, kuhn):
    organizer = await organize(site, "random", "ada", "cheat", deals=4, max_errors=1, **kuhn)
    await organizer.start()
    await asyncio.gather(organizer.play("ada"), organizer.play("cheat", lambda turn: 9))
    standings = await organizer.standings()
    assert (await organizer.get()).settings.points.unit == "chips"
    assert [it.points for it in standings["cheat"].meetings] == [-2, -2]
    scores = [it.places for it in await organizer.matches(entrants=[0, 1])]
    won = sum(it.score for places in scores for it in places if it.entrant == 1)
    assert [it.points for it in standings["ada"].meetings] == [won / 4, 2]
    await assert_rate_gives_the_standings(organizer)


@pytest.mark.slow
async def test_an_sprt_takes_its_leads_in_the_games_unit(site, kuhn, together):
    with refused("INVALID_ARGUMENT", "BAD_REQUEST", "played for chips: set lead0 and lead1"):
        await organize(site, sprt={"elo1": 20}, **kuhn)
    with refused("INVALID_ARGUMENT", "BAD_REQUEST", "has none"):
        await organize(site, sprt={}, **together)
    organizer = await organize(site, "random", "ada", sprt={"lead1": 2}, deals=200, **kuhn)
    await organizer.start()
    await organizer.play("ada", lambda turn: 1)
    assert (await organizer.get()).sprt.verdict == v1.SprtProgress.VERDICT_H0


@pytest.mark.slow
async def test_partners_are_rated_by_their_scores_with_themselves_and_the_others(site, together):
    organizer = await organize(site, "greedy", "random", "ada", "absent", deals=5, **together)
    await organizer.call("ReportFault", entrant=3, reason="gone", disqualify=True)
    await organizer.start()
    await organizer.play("ada")
    standings, matches = await organizer.standings(), await organizer.matches()
    tables = {tuple(sorted(it.entrant for it in match.places)) for match in matches}
    assert {it for it in tables if it[0] == it[1]} == {(0, 0), (1, 1)}  # Ada would see both hands.
    assert (len(tables), (await organizer.get()).match_count) == (8, 40)
    greedy = standings["greedy"]
    alone = [it.places[0].score for it in matches if {p.entrant for p in it.places} == {0}]
    points = {it.opponent: it.points for it in greedy.meetings}
    assert (points[0], points[3], greedy.matches) == (sum(alone) / 5, 0, 20)
    assert greedy.points == pytest.approx(sum(points.values()) / 4)
    assert greedy.rating == pytest.approx(greedy.points, abs=0.1)
    assert greedy.rating > standings["random"].rating > standings["absent"].rating
    await assert_rate_gives_the_standings(organizer)


@pytest.mark.slow
async def test_a_bot_with_a_process_for_each_seat_plays_with_itself(site, together):
    organizer = await (await organize(site, "ada", fill_teams=True, **together)).start()
    await organizer.play("ada", first_move)
    (ada,) = (await organizer.get()).standings
    assert (ada.matches, ada.faults.timeouts, ada.points > 0) == (2, 0, True)


@pytest.mark.slow
@pytest.mark.parametrize("seats", [0, 1, 3])
async def test_a_ladder_counts_points_and_keeps_them(site, kuhn, together, seats):
    game = together | {"seat_count": seats} if seats else kuhn
    ladder = await (await organize(site, "ada", ladder={}, deals=None, **game)).start()
    await play_some(ladder, "ada", 4)
    await ladder.call("CancelTournament")
    ada, own = (await ladder.standings())["ada"], await ladder.matches(entrants=[1])
    scores = [it.score for match in own for it in match.places if it.entrant == 1]
    assert (ada.matches, ada.points) == (4, sum(scores) / 4)
    assert -9 < ada.low < ada.rating < ada.high < 9
    await assert_rate_gives_the_standings(ladder)


def test_a_rating_together_is_the_mean_of_a_row_of_the_cross_table():
    tally = Tally(Scoring(True, 0, 25, together=True))
    for table, score in {(0, 0): 17, (0, 1): 1, (1, 1): 1}.items():
        tally.add([Played(table, [score] * 2)] * 10_000)
    assert fit(tally, 2).rating == pytest.approx([9, 1], abs=0.01)


def test_scores_outside_a_games_bounds_count_as_the_bounds():
    scoring = Scoring(True, *climb.GAME.points.bounds(2, None))
    assert scoring.results([1, 2], [99, -99], [0, 0]) == [6, 0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["The same, as a ladder", "3 bots, co-operative, tables of 2, 100 deals"]
)
def test_intervals_cover_the_truth(name):
    field, _, as_ladder = simulated.FIELDS[name]
    plain, adjusted = simulated.coverage(field, 40, as_ladder, trials=120)
    assert 0.92 <= plain < 1
    assert adjusted >= 0.92  # With the luck gone, the allowance for an extreme match dominates.
