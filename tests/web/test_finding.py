"""Finding one match or tournament among many, and coming back to the list."""

import re
from datetime import UTC, timedelta

from playwright.sync_api import expect

from cardhall import v1
from tests.web.arrange import finished_match, holding, open_tournament, played_tournament

SHORT = {"options": v1.GameOptions(joker_poker={"max_rolls": 1})}


def test_replays_are_filtered_and_back_returns_to_the_same_place(visit, client):
    seat = client.create_match("joker-poker", [v1.Player(), "greedy"], **SHORT).seats[0]
    client.play(lambda update: 0, seat)
    other = finished_match(client, "junipoak", max_rounds=1)
    bots = {"a": "random", "b": "random"}
    tournament, _ = played_tournament(client, bots, name="Spring cup", deals=35, **SHORT)

    viewer = visit("#/replays", script=holding(seat), device={"timezone_id": "UTC"})
    page = viewer.page
    expect(page.get_by_label("Your matches")).to_contain_text(seat.match_id)
    rows = page.get_by_label("Finished matches").locator("li")
    expect(rows).to_have_count(50)

    page.get_by_label("Game").select_option(label="Junipoak")
    expect(rows).to_contain_text([other.match_id])
    expect(rows).to_have_count(1)
    created = other.create_time.ToDatetime(UTC).date()
    for label, days, count in [("From", 1, 0), ("From", 0, 1), ("To", -1, 0), ("To", 0, 1)]:
        page.get_by_label(label, exact=True).fill(str(created + timedelta(days)))
        expect(rows).to_have_count(count)
    viewer.press("Clear filters")
    page.get_by_label("Player").fill("GREE")
    expect(rows).to_contain_text([other.match_id, seat.match_id])
    expect(rows).to_have_count(2)
    viewer.press("Clear filters")
    page.get_by_label("Match id").fill(f"{viewer.site}#/replay/{seat.match_id}?move=3")
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text([seat.match_id])
    viewer.press("Clear filters")

    expect(page.get_by_label("Tournament")).to_contain_text("Spring cup")
    page.get_by_label("Tournament").select_option(index=1)
    expect(page.get_by_label("Your matches")).to_have_count(0)
    viewer.press("Older")
    expect(rows).to_have_count(20)
    link = rows.last.get_by_role("link")
    link.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    assert place > 0
    link.click()
    address = page.get_by_role("link", name="Its tournament").get_attribute("href")
    assert address == f"#/tournament/{tournament.tournament_id}"
    page.go_back()
    expect(rows).to_have_count(20)
    page.wait_for_function(f"() => scrollY === {place}")


def test_a_sealed_match_offers_no_replay_and_names_no_winner(visit, own_server):
    client = own_server.client
    bots = {"ada": "", "greedy": "greedy"}
    _, command = open_tournament(client, bots, deals=1, duplicate=True, **SHORT)
    [ada] = command("RegisterEntrants", entrants=[{"name": "ada"}]).entrants
    command("StartTournament")
    metadata = [("authorization", f"Bearer {ada.token}")]
    entered = client.tournaments.EnterTournament(v1.EnterTournamentRequest(), metadata=metadata)
    [seat] = next(news.seats for news in entered if news.seats)
    client.play(lambda update: 0, seat)

    row = visit("#/replays", at=own_server).page.get_by_label("Finished matches").locator("li")
    expect(row).to_contain_text("Sealed")
    expect(row).not_to_contain_text(re.compile("won|tied"))
    assert row.get_by_role("link").count() == 0
    entered.cancel()


def test_tournaments_past_the_newest_fifty_are_a_page_away(visit, own_server):
    for number in range(51):
        open_tournament(own_server.client, {"a": "random"}, name=f"Cup {number}")
        own_server.advance(0.001)
    viewer = visit("#/tournaments", at=own_server)
    viewer.press("Older")
    expect(viewer.page.locator(".rows b")).to_have_text(["Cup 0"])


def test_an_address_that_changes_while_the_page_starts_is_followed(visit):
    as_soon_as_drawn = """new MutationObserver(() => {
      if (document.querySelector(".masthead")) location.hash = "#/new/junipoak";
    }).observe(document, { childList: true, subtree: true });"""
    expect(visit(script=as_soon_as_drawn).page.get_by_label("Seed")).to_be_visible()
