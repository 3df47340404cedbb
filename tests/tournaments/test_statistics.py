import random
from math import log10

import numpy as np
import pytest
from scipy.optimize import minimize

from benchmarks import tournament_statistics as simulated
from benchmarks.tournament_statistics import by_rank, fit
from cardhall import v1
from cardhall.tournaments.statistics.scoring import Scoring
from cardhall.tournaments.statistics.sprt import Sprt, expected_score
from cardhall.tournaments.statistics.tally import Tally

WIN, DRAW, LOSS = by_rank([1, 2]), by_rank([1, 1]), by_rank([2, 1])
TERMS = v1.TournamentSettings.Sprt(elo0=0, elo1=80, alpha=0.05, beta=0.05)


def tally_of(deals):
    tally = Tally(Scoring())
    for matches in deals:
        tally.add(matches)
    return tally


def width(ratings):
    low, high = ratings.interval(0)
    return high - low


def test_two_bots_get_the_textbook_rating_and_interval():
    ratings = fit(tally_of([[WIN]] * 3000 + [[LOSS]] * 1000), 2)
    assert ratings.rating == pytest.approx([200 * log10(3), -200 * log10(3)], abs=0.1)
    # The standard error of a log-odds, halved because each bot takes half of the lead.
    error = 400 / np.log(10) * (1 / 3000 + 1 / 1000) ** 0.5 / 2
    assert width(ratings) == pytest.approx(2 * 1.96 * error, rel=0.01)


def test_the_deal_is_the_unit():
    """Playing each deal twice to the same result adds nothing, and must not narrow anything."""
    deals = [[WIN]] * 300 + [[LOSS]] * 200
    once, twice = fit(tally_of(deals), 2), fit(tally_of(it * 2 for it in deals), 2)
    assert width(twice) == pytest.approx(width(once), rel=0.01)
    assert width(fit(tally_of(deals * 2), 2)) == pytest.approx(width(once) / 2**0.5, rel=0.01)


def test_the_order_of_the_deals_changes_not_a_bit():
    rng = random.Random(1)
    deals = [[by_rank(rng.choices(range(3), k=3), rng.sample(range(6), 3))] for _ in range(300)]
    one, other = fit(tally_of(deals), 6), fit(tally_of(rng.sample(deals, len(deals))), 6)
    assert (one.rating == other.rating).all()
    assert (one.covariance == other.covariance).all()


@pytest.mark.slow
def test_a_clean_sweep_has_a_finite_rating_and_a_real_interval():
    few, many = (fit(tally_of([[WIN, WIN]] * deals), 2) for deals in (10, 100_000))
    assert 0 < few.rating[0] < many.rating[0] < 1500
    assert 100 < width(few) < 1000
    assert few.is_clear_of(0, 1)
    assert not fit(tally_of([[WIN]] * 2), 2).is_clear_of(0, 1)


def test_bots_that_tie_or_have_not_played_cannot_be_separated():
    ratings = fit(tally_of([[DRAW]] * 50), 3)
    assert ratings.likelihood(0, 1) == pytest.approx(0.5)
    assert ratings.interval(2)[1] > 1000
    assert fit(Tally(Scoring()), 2).likelihood(0, 1) == 0.5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "trials"),
    [
        ("2 bots 100 apart, 30 duplicate deals", 1500),
        ("5 bots over 300, tables of 4, 20 duplicate deals", 300),
        ("20 bots over 400, 2 single deals", 100),
    ],
)
def test_intervals_cover_the_truth(name, trials):
    assert 0.93 <= simulated.field_coverage(simulated.FIELDS[name], trials) <= 0.97


@pytest.mark.slow
@pytest.mark.parametrize("duplicate", [True, False])
def test_the_sprt_keeps_its_error_rates(duplicate):
    # 5%, give or take three standard errors of so short a simulation.
    assert 0.02 < simulated.sprt_trials(TERMS.elo0, TERMS, duplicate, 500)[0] < 0.08
    assert 0.92 < simulated.sprt_trials(TERMS.elo1, TERMS, duplicate, 500)[0] < 0.98


def test_the_llr_is_what_a_general_optimiser_finds():
    counts, scores = np.array([3, 11, 40, 19, 7]), np.linspace(0, 1, 5)

    def best(elo):
        fixed = {"type": "eq", "fun": lambda p: [p.sum() - 1, p @ scores - expected_score(elo)]}
        terms = {"bounds": [(1e-6, 1)] * 5, "constraints": fixed, "tol": 1e-12}
        return -minimize(lambda p: -counts @ np.log(p), counts / counts.sum(), **terms).fun

    test = Sprt(TERMS, 2, Scoring())
    for points in np.repeat(range(5), counts):
        test.add(points)
    assert test.llr == pytest.approx(best(80) - best(0), abs=1e-4)


@pytest.mark.parametrize(("points", "verdict"), [(4, "VERDICT_H1"), (2, "VERDICT_H0")])
def test_the_sprt_decides_when_every_deal_scores_the_same_but_not_at_once(points, verdict):
    test = Sprt(TERMS, 2, Scoring())
    while not test.verdict:
        test.add(points)
    assert v1.SprtProgress.Verdict.Name(test.verdict) == verdict
    assert 10 < sum(test.counts) < 20


def test_the_saving_of_duplicate_play_is_all_for_pure_luck_and_none_for_no_luck():
    coins = np.random.default_rng(1).integers(2, size=(20_000, 2))
    assert simulated.saving(np.column_stack([coins[:, 0], 1 - coins[:, 0]])) == 1
    assert simulated.saving(coins) == pytest.approx(0, abs=0.03)
