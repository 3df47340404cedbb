"""Each seat's luck in one game. benchmarks/luck.py has the long simulations."""

from dataclasses import replace
from statistics import correlation, fmean, stdev

import numpy as np
import pytest

from benchmarks import kuhn_equilibrium
from cardhall.bots import greedy, play_game, random
from cardhall.bots.luck import luck_of
from cardhall.engine import BadGame, Luck, all_games, get_game
from cardhall.engine.payoffs import payoffs
from example_games import euchre, hearts, kuhn_poker

GAMES = list(
    {it.id: it for it in [*all_games(), euchre.GAME, hearts.GAME, kuhn_poker.GAME]}.values()
)


def played(game, seed, bots, **chosen):
    """Each seat's result and luck."""
    options, moves = game.resolve_options(chosen), []

    def recorded(bot):
        return lambda turn: moves.append(bot(turn)) or moves[-1]

    ranks = play_game(game, options, seed, [recorded(bot) for bot in bots]).result.ranks
    results = payoffs(game, [-rank for rank in ranks], 0)
    return results, luck_of(game, options, len(bots), seed, moves)


def errors_from(values, truth):
    return abs(fmean(values) - truth) / (stdev(values) / len(values) ** 0.5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "seats"),
    [(game, seats) for game in GAMES for seats in game.seat_counts],
    ids=lambda it: getattr(it, "id", it),
)
def test_what_one_seat_gains_by_luck_the_others_lose(game, seats):
    luck = luck_of(game, game.resolve_options({}), seats, 5, [0])
    assert len(luck) == seats
    assert sum(luck) == pytest.approx(0)


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.id)
def test_partners_share_their_luck_and_a_seed_repeats_it(game):
    luck, again = (luck_of(game, game.resolve_options({}), game.min_seats, 2, []) for _ in "12")
    assert luck == again
    assert luck == pytest.approx([luck[game.team_of(seat)] for seat in range(game.min_seats)])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game_id", "options"),
    [
        ("junipoak", {"losing_score": 30, "shamrock": True}),
        ("five-crowns-junior", {}),
        ("five-crowns-melds", {"rounds": 2}),
        ("joker-poker", {}),
    ],
)
def test_between_greedy_bots_luck_is_nearly_all_of_the_result(game_id, options):
    games = [played(get_game(game_id), seed, [greedy] * 2, **options) for seed in range(30)]
    assert correlation([it[0][0] for it in games], [it[1][0] for it in games]) > 0.7


@pytest.mark.slow
@pytest.mark.parametrize("by_rounds", [True, False])
def test_neither_the_better_seat_nor_the_better_bot_is_luckier(by_rounds):
    game = get_game("five-crowns-melds")
    game = replace(game, luck=Luck(1, game.luck.rounds if by_rounds else None))
    games = [played(game, seed, [random, greedy], rounds=1) for seed in range(250)]
    assert errors_from([results[1] for results, _ in games], 0.5) > 5
    assert errors_from([luck[1] for _, luck in games], 0) < 3


@pytest.mark.slow
def test_kuhn_poker_keeps_its_known_value_with_far_less_noise():
    games = kuhn_equilibrium.first_seats_chips(kuhn_equilibrium.with_value(kuhn_poker.GAME), 2500)
    adjusted = [chips - luck for chips, luck in games]
    assert errors_from(adjusted, kuhn_equilibrium.FIRST_SEATS_VALUE) < 3
    assert stdev(adjusted) ** 2 < 0.5 * stdev(chips for chips, _ in games) ** 2


def test_numpy_scalars_serve_as_seats_seed_and_moves():
    game = get_game("junipoak")
    options = game.resolve_options({})
    given = luck_of(game, options, np.int64(2), np.uint8(7), np.zeros(5, np.int32))
    assert given == luck_of(game, options, 2, 7, [0] * 5)


def test_shares_leave_partners_out():
    assert payoffs(euchre.GAME, [10, 3, 10, 3], 0) == [1, 0, 1, 0]
    assert payoffs(hearts.GAME, [10, 3, 10, 3], 0) == pytest.approx([5 / 6, 1 / 6] * 2)


@pytest.mark.parametrize(
    "fields", [{"samples": 0}, {"rounds": get_game("junipoak").luck.rounds, "value": len}]
)
def test_a_luck_part_that_cannot_work_is_refused(fields):
    with pytest.raises(BadGame, match="luck"):
        Luck(**fields)
