from dataclasses import replace
from statistics import fmean, stdev

import numpy as np
import pytest

from cardhall.bots import evaluate_moves
from cardhall.engine import Chance
from tests.bots.test_bots import open_choice


def test_values_and_differences_are_means_over_the_same_deals_with_their_errors():
    evaluation = evaluate_moves(open_choice(), samples=25)
    first, second = evaluation.leads[0], evaluation.leads[1]
    gaps = [one - other for one, other in zip(first, second, strict=True)]
    assert evaluation.value(0) == pytest.approx((fmean(first), stdev(first) / 5))
    assert evaluation.difference(0, 1) == pytest.approx((fmean(gaps), stdev(gaps) / 5))
    assert evaluation.difference(0, 1).error < evaluation.value(0).error
    means = [evaluation.value(move).mean for move in evaluation.leads]
    assert means[evaluation.best] == max(means)


def test_only_the_seed_and_what_the_seat_saw_decide_it():
    turn = open_choice()
    leads = evaluate_moves(turn, 8, seed=3).leads
    other_match = replace(turn, chance=Chance(bytes(32)))
    assert evaluate_moves(other_match, np.int64(8), np.int8(3), np.array([1])).leads == {
        1: leads[1]
    }
    assert evaluate_moves(turn, 8, seed=4).leads != leads


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"samples": 1}, "at least 2 samples, not 1"),
        ({"moves": []}, "some of the indexes 0 to"),
        ({"moves": [0, -1]}, r"some of the indexes 0 to \d, not \[0, -1\]"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        evaluate_moves(open_choice(), **arguments)
