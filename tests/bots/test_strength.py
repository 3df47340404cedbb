"""Short versions of benchmarks/bot_strength.py. Only large gaps can show in so few deals."""

import pytest

from benchmarks.bot_strength import Estimate, measure


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game_id", "deals"),
    [("junipoak", 60), ("five-crowns-junior", 10), ("five-crowns-melds", 30), ("joker-poker", 300)],
)
def test_greedy_beats_random(game_id, deals):
    assert measure(game_id, 2, "greedy", "random", deals).share.low > 0.5


@pytest.mark.slow
def test_search_beats_greedy_at_sets_and_runs():
    assert measure("five-crowns-melds", 2, "search:60", "greedy", 12, rounds=1).score_gap.low > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game_id", "deals", "options", "tolerated"),
    [
        ("junipoak", 100, {"max_rounds": 1}, 1.5),
        ("five-crowns-junior", 5, {}, 1.5),
        ("joker-poker", 120, {}, 0.4),
    ],
)
def test_search_gives_up_little_to_greedy_where_a_careless_bot_gives_up_more(
    game_id, deals, options, tolerated
):
    """The whole interval must be within the tolerance, so too few deals fail the test."""

    def points_lost_by(bot):
        gap = measure(game_id, 2, bot, "greedy", deals, **options).score_gap
        if game_id == "five-crowns-junior":  # The only one of these where a high score is good.
            return Estimate(-gap.mean, -gap.high, -gap.low)
        return gap

    assert points_lost_by("search:40").high < tolerated < points_lost_by("random").mean


def test_duplicate_deals_cancel_all_the_luck_between_equal_bots():
    assert measure("junipoak", 3, "greedy", "greedy", 4).score_gap == Estimate(0, 0, 0)


def test_an_interval_is_students():
    estimate = Estimate.of([1, 2, 3])  # t = 4.303 with 2 degrees of freedom.
    assert (estimate.low, estimate.high) == pytest.approx((-0.484, 4.484), abs=0.001)
