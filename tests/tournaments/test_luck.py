"""Ratings with the luck taken out. benchmarks/luck.py measures them."""

import numpy as np
import pytest

from benchmarks import luck as simulations
from benchmarks.tournament_statistics import by_rank
from cardhall import v1
from cardhall.client import CardhallError
from cardhall.match.log import LoggedMatch
from cardhall.tournaments.reports import data, wording
from cardhall.tournaments.reports.from_logs import standings_of
from cardhall.tournaments.reports.rated_matches import rated_match
from cardhall.tournaments.reports.standings import with_results
from cardhall.tournaments.statistics.scoring import Scoring
from cardhall.tournaments.statistics.tally import Tally
from tests.tournaments.organizer import organize

JUNIPOAK = {"game_id": "junipoak", "options": {"junipoak": {"losing_score": 30}}}


def rated(tally, count=2):
    standings = [{"entrant": number, "name": f"bot {number}"} for number in range(count)]
    tournament = v1.Tournament(
        settings={"measure_luck": True}, status=v1.TOURNAMENT_STATUS_FINISHED, standings=standings
    )
    return with_results(tournament, tally.totals())


def width(estimate):
    return estimate.high - estimate.low


def figures(tournament):
    keys = "rating", "low", "high", "adjusted", "matches", "deals", "score"
    return {it["name"]: [it[key] for key in keys] for it in data.as_dict(tournament)["standings"]}


def lucky_deals(deals, edge, says, seed=1):
    """Results in which the luck that is recorded `says` this much, from 0 to 1."""
    rng = np.random.default_rng(seed)
    cards, other = rng.choice([-0.4, 0.4], (2, deals))
    won = rng.random(deals) < 0.5 + edge + says * cards + (1 - says) * other
    return simulations.Pool(
        np.stack([~won, won], 1) + 1, np.stack([cards, -cards], 1), [[0, 1]] * deals
    )


@pytest.mark.slow
async def test_it_narrows_the_interval_and_changes_no_other_figure(site):
    async def played(**settings):
        names = "greedy", "greedy too"
        return await (await (await organize(site, *names, deals=40, **settings)).start()).get()

    measured, plain = (
        await played(duplicate=False),
        await played(duplicate=False, measure_luck=False),
    )
    for standing in measured.standings:
        assert width(standing.adjusted) < 0.6 * width(standing)
        standing.ClearField("adjusted")
    assert measured.standings == plain.standings


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "settings"),
    [
        (["greedy", "random"], JUNIPOAK),
        (["greedy", "random", "greedy too"], {"seat_count": 3, "duplicate": False}),
        (["greedy", "random", "greedy too"], {"seat_count": 3}),
        (["greedy", "outside"], JUNIPOAK),
    ],
)
async def test_its_logs_give_the_same_standings(site, names, settings):
    tournament = await (await organize(site, *names, deals=5, **settings)).start()
    if "outside" in names:
        await tournament.play("outside", capacity=5)
    played = await tournament.get()
    from_logs = standings_of([rated_match(LoggedMatch(log)) for log in await tournament.logs()], {})
    assert figures(from_logs) == figures(played)
    cancels = played.settings.duplicate and "game_id" not in settings
    assert (played.standings[0].adjusted.low == played.standings[0].low) == cancels


@pytest.mark.slow
async def test_an_adjusted_sprt_decides_in_fewer_deals(site):
    async def deals_taken(**terms):
        settings = {"sprt": {"elo1": 80, **terms}, "deals": 2000, "duplicate": False}
        tournament = await (await organize(site, "greedy", "greedy too", **settings)).start()
        sprt = (await tournament.get()).sprt
        assert sprt.verdict == v1.SprtProgress.VERDICT_H0
        return sum(sprt.deal_counts)

    assert await deals_taken(adjusted=True) < await deals_taken()
    with pytest.raises(CardhallError, match="adjusted needs the tournament to measure luck"):
        await organize(site, sprt={"adjusted": True}, measure_luck=False)


@pytest.mark.slow
@pytest.mark.parametrize("says", [0, 1])
def test_intervals_cover_whether_or_not_luck_says_anything(says):
    pool = lucky_deals(20_000, edge=0.05, says=says)
    found = simulations.tournaments_from(pool, deals=100, trials=400)
    assert 0.93 <= found.covered <= 0.97
    assert found.saved > 0.55 if says else abs(found.saved) < 0.03


@pytest.mark.slow
def test_the_adjusted_sprt_keeps_its_error_rates():
    pool = lucky_deals(20_000, edge=0.05, says=1)
    false_h1, false_h0, _ = simulations.sprt_errors(pool, gap=40, trials=200, adjusted=True)
    assert max(false_h1, false_h0) < 0.08  # Two standard errors above 5%.


@pytest.mark.parametrize("deals", [1, 3, 40])
def test_a_sweep_against_the_cards_still_has_a_finite_rating(deals):
    tally = Tally(Scoring())
    for _ in range(deals):
        tally.add([by_rank([1, 2], luck=[-90, 90])])
    adjusted = rated(tally).standings[0].adjusted
    assert adjusted.low < adjusted.rating < adjusted.high
    assert 0 < adjusted.rating < 1000


def test_it_says_when_only_the_adjusted_ratings_separate_two_bots():
    tally = Tally(Scoring())
    for deal in range(100):
        luck = 50 if deal % 2 else -50
        tally.add([by_rank([1, 2] if deal % 2 or deal < 12 else [2, 1], luck=[luck, -luck])])
    assert next(wording.findings(rated(tally))) == (
        "Only with the luck taken out is bot 0 clearly stronger than bot 1."
    )
