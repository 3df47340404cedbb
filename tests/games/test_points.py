"""Games that are played for points, together or alone, outside tournaments."""

from dataclasses import replace
from statistics import correlation

import pytest

from cardhall import rl, v1
from cardhall.bots import evaluate_moves, greedy, play_game, random
from cardhall.bots.luck import luck_of
from cardhall.engine import BadGame
from example_games import kuhn_poker
from tests.games import climb
from tests.games.sources import ROOT, edited

CLIMB = (ROOT / "tests/games/climb.py").read_text()
OPTIONS = climb.GAME.resolve_options({})


def test_a_game_with_no_opponents_needs_points():
    for terms in ({"min_seats": 2}, {"team_count": 0}):
        with pytest.raises(BadGame, match="give climb points"):
            replace(climb.GAME, points=None, **terms)


@pytest.mark.parametrize(
    ("game", "seats"), [(kuhn_poker.GAME, 2), (climb.GAME, 1), (climb.GAME, 3)]
)
def test_rewards_are_the_points(installed, game, seats):
    env = rl.gym_env(installed(game).id, seats=seats)
    for seed in range(10):
        env.reset(seed=seed)
        is_over = False
        while not is_over:
            _, reward, is_over, _, _ = env.step(env.action_masks().nonzero()[0][-1])
        assert reward == env.game_state.result.scores[env.seat]
    env.reset(seed=0)
    assert env.step(env.action_masks().argmin())[1] == game.points.bounds(seats, None)[0]


def test_luck_is_in_points_and_partners_share_it():
    lucks = [luck_of(climb.GAME, OPTIONS, 2, seed, []) for seed in range(40)]
    scores = [
        play_game(climb.GAME, OPTIONS, seed, [greedy] * 2).result.scores[0] for seed in range(40)
    ]
    assert all(one == other for one, other in lucks)
    assert correlation([one for one, _ in lucks], scores) > 0.7
    assert max(lucks)[0] > 1


@pytest.mark.parametrize("seats", [1, 2])
def test_search_values_a_move_by_the_shared_score(seats):
    values = []

    def evaluating(turn):
        evaluation = evaluate_moves(turn, samples=20)
        values.append([evaluation.value(it).mean for it in range(len(turn.legal_moves))])
        return 0

    play_game(climb.GAME, OPTIONS, 1, [evaluating, random][:seats])
    lowest_card, _, highest_card = values[0]
    assert 1 <= highest_card < lowest_card <= 3 * seats


def test_search_values_a_poker_move_in_chips():
    def facing_a_bet(turn):
        assert evaluate_moves(turn, samples=5).value(0).mean == -1  # A fold.
        return 0

    play_game(kuhn_poker.GAME, OPTIONS, 1, [lambda turn: 1, facing_a_bet])


@pytest.mark.slow
def test_the_terminal_says_whether_the_game_was_won(run, from_file):
    game_id = from_file(CLIMB)
    assert "1 to 3 seats, co-operative, played for steps" in run("games").out
    assert "The game is won, with a score of 3." in run("play", game_id, typed="1\n" * 3).out
    assert "The game is lost, with a score of 1." in run("play", game_id, typed="3\n1\n1\n").out
    resigned = run("play", game_id, "--seats", "me,greedy", typed="resign\ny\n")
    assert "The game is lost by forfeit." in resigned.out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("(0, HAND_SIZE * seats)", "(0, 1)", "outside the points' bounds"),
        (
            "_finish_together(steps, won=steps >= 2 * self.seat_count)",
            "_finish([steps] * self.seat_count)",
            "_finish_together()",
        ),
    ],
)
def test_check_game_finds_wrong_results(run, tmp_path, old, new, told):
    (tmp_path / "wrong.py").write_text(edited(CLIMB, old, new))
    checked = run("check-game", tmp_path / "wrong.py")
    assert (checked.code, told in checked.out + checked.err) == (1, True)


async def test_a_quick_match_alone_starts_at_once_and_is_won_or_lost(installed, either_site):
    client, request = either_site.client, v1.QuickMatchRequest(game_id=installed(climb.GAME).id)
    for _ in range(2):
        seat = (await client.call(client.matches.QuickMatch, request)).seat
        outcome = await client.play(lambda turn: 0, seat)
        assert (outcome.team_won, list(outcome.result.scores)) == (True, [3])


async def test_a_forfeit_loses_a_game_that_the_stand_in_wins(installed, either_site):
    client = either_site.client
    rules = v1.TableRules(play_on=True)
    request = v1.QuickMatchRequest(game_id=installed(climb.GAME).id, table_rules=rules)
    seat = (await client.call(client.matches.QuickMatch, request)).seat
    await client.call(client.matches.Resign, v1.ResignRequest(), seat.token)
    await either_site.settle()
    outcome = (await client.get_match(seat.match_id)).outcome
    assert (outcome.result.team_won, outcome.team_won, outcome.HasField("team_won")) == (
        True,
        False,
        True,
    )
