"""The table that the page draws for a game that it knows nothing of."""

import pytest
from playwright.sync_api import expect

from tests.games.sources import ROOT
from tests.support.servers import ServerProcess
from tests.web.arrange import finished_match
from tests.web.visitor import PHONE, RESULT, YOUR_TURN


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    files = sorted((ROOT / "examples/games/example_games").glob("[a-z]*.py"))
    flags = [f"--load-game={file}" for file in files]
    with ServerProcess(tmp_path_factory.mktemp("web") / "web.db", *flags) as server:
        yield server


def test_kuhn_poker_from_the_lobby(visit):
    player = visit(device=PHONE)
    game = player.page.get_by_role("article", name="Kuhn poker")
    game.get_by_role("button", name="Play now").tap()
    assert len(player.hand()) == 1
    expect(player.page.locator(".near .nameplate")).to_contain_text("Chips in pot: 1")
    player.play_to_the_end()
    assert sorted(player.result().values()) in ([-1, 1], [-2, 2])


def test_hearts_with_a_choice_option_and_a_hidden_pass(visit):
    player = visit("#/new/hearts", device=PHONE)
    page = player.page
    page.get_by_label("Where cards are passed").select_option(label="Across")
    page.get_by_label("pace").select_option(label="Instant")
    page.locator("[type=submit]").click()
    expect(page.locator(YOUR_TURN)).to_contain_text("Pick 3 cards to pass.")
    expect(page.locator(".house-rules")).to_contain_text("Where cards are passed: across.")
    player.move()
    expect(page.locator(".feed")).to_contain_text("pass (hidden)")
    expect(page.locator(".feed")).to_contain_text("You give")
    assert len(player.hand()) == 13
    assert not player.overflows()


def test_a_replay_of_euchre_names_partners_and_tells_the_moves(visit, client):
    match = finished_match(client, "euchre", 4, target=1)
    viewer = visit(f"#/replay/{match.match_id}?move={match.move_number - 2}")
    expect(viewer.page.locator(".feed")).to_contain_text("takes the trick")
    expect(viewer.page.locator(".nameplate").first).to_contain_text("Team 2")
    assert len(viewer.cards(".felt .seat")) == 2
    expect(viewer.page.get_by_text("Find the mistakes")).to_have_count(0)  # It has no sampler.
    viewer.press("Last move")
    viewer.wait_for_move(match.move_number)
    expect(viewer.page.locator(f"{RESULT} h2")).to_contain_text("won")
