"""The page for games that are played for points, or together."""

import pytest
from playwright.sync_api import expect

from cardhall.tournaments.reports import wording
from tests.games.sources import ROOT
from tests.support.servers import ServerProcess
from tests.web.arrange import played_tournament
from tests.web.visitor import RESULT


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    files = "examples/games/example_games/kuhn_poker.py", "tests/games/climb.py"
    flags = [f"--load-game={ROOT / file}" for file in files]
    with ServerProcess(tmp_path_factory.mktemp("web") / "web.db", *flags) as server:
        yield server


def test_a_co_operative_game_is_won_or_lost_with_a_score(visit):
    player = visit()
    player.page.get_by_role("article", name="Climb").get_by_role("button", name="Play now").click()
    player.play_to_the_end()
    (score,) = set(player.result().values())
    verdict = "won" if score >= 2 * len(player.result()) else "lost"
    told = f"The team {verdict}, with a score of {score}"
    expect(player.page.locator(RESULT)).to_contain_text(told)


@pytest.mark.parametrize(("game_id", "unit"), [("kuhn-poker", "chips"), ("climb", "steps")])
def test_standings_are_in_the_games_unit(visit, client, game_id, unit):
    bots = {"ann": "random", "bob": "random"}
    ended, _ = played_tournament(client, bots, game_id=game_id, seat_count=2)
    page = visit(f"#/tournament/{ended.tournament_id}").page
    expect(page.locator(".standings thead")).to_contain_text(f"Mean {unit}")
    intervals = [row[3].replace("-", "−") for row in wording.rows(ended)]
    expect(page.locator(".interval")).to_have_text(intervals)
    expect(page.get_by_label("Matches").locator("li").first).to_contain_text(unit)
