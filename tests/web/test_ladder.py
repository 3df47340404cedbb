from itertools import islice

from playwright.sync_api import expect

from cardhall import v1
from tests.web.arrange import open_tournament
from tests.web.visitor import PHONE


def test_a_ladder_plots_each_version_over_time(visit, own_server):
    client, bots = own_server.client, {"<b>ada</b>": "", "random": "random", "twin": "greedy"}
    settings = {"deals": None, "ladder": {}, "options": {"joker_poker": {"max_rolls": 10}}}
    ladder_id, command = open_tournament(client, bots, **settings)
    [ada] = command("RegisterEntrants", entrants=[{"name": "<b>ada</b>"}]).entrants
    command("StartTournament")
    for version in ("v1", "<i>v2</i>"):
        request = v1.EnterTournamentRequest(version=version)
        news = client.stream(client.tournaments.EnterTournament, request, ada.token)
        next(news)
        own_server.advance(10)
        [dealt] = islice((it.seats for it in news if it.seats), 1)
        command("PauseTournament")
        client.play_many(lambda turn: 0, dealt)
        news.close()
        command("ResumeTournament")
    own_server.advance(11)
    command("CancelTournament")
    own_server.advance(1)
    history = [it for it in client.rating_history(ladder_id) if it.entrant]

    viewer = visit(f"#/tournament/{ladder_id}", at=own_server, device=PHONE)
    panel = viewer.page.get_by_label("Ratings over time")
    expect(panel.locator("polyline")).to_have_count(4)
    drawn = [it.get_attribute("points").split() for it in panel.locator("polyline").all()]
    assert list(map(len, drawn)) == [len(it.history) for it in history]
    heights = [-float(points[-1].split(",")[1]) for points in drawn]
    by_rating = sorted(zip((it.latest.rating for it in history), heights, strict=True))
    assert [height for _, height in by_rating] == sorted(heights)
    twin = panel.get_by_role("button", name="twin")
    colour = twin.get_attribute("style")
    panel.get_by_role("button", name="random").click()
    expect(panel.locator("polyline")).to_have_count(3)
    assert twin.get_attribute("style") == colour
    twin.click()
    viewer.go("#/replays").page.go_back()
    expect(panel.locator(".end")).to_have_text(["v1", "<i>v2</i>"])
    first, second = (it.bounding_box() for it in panel.locator(".end bdi").all())
    assert abs(first["y"] - second["y"]) >= first["height"] or abs(first["x"] - second["x"]) > 40
    expect(panel.locator("polygon")).to_have_count(2)
    expect(viewer.page.get_by_label("Standings")).to_contain_text("the rating of greedy")
    expect(viewer.page.get_by_label("Standings")).to_contain_text("provisional, 119 matches short")
    assert not viewer.overflows()

    cell = viewer.page.locator('.cross button[title^="<b>ada</b>"]').first
    counted = sum(map(int, cell.locator("small").text_content().split("–")))
    cell.click()
    rows = viewer.page.get_by_label("Matches").locator("li")
    expect(rows).to_contain_text(counted * ["<b>ada</b> (<i>v2</i>)"])
    expect(rows).to_have_count(counted)
