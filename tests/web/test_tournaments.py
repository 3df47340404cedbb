from playwright.sync_api import expect

from cardhall import v1
from cardhall.tournaments.reports import wording
from cardhall.tournaments.reports.page import as_html
from tests.web.arrange import open_tournament, played_tournament
from tests.web.visitor import PHONE

BOTS = {"<i>greedy</i>": "greedy", "random 1": "random", "random 2": "random"}


def signed(rating):
    return f"{round(rating):+}".replace("-", "−") if round(rating) else "0"


def newest_deal(client, tournament_id, *pair):
    entrants = [it.entrant for it in pair]
    request = v1.ListTournamentMatchesRequest(tournament_id=tournament_id, entrants=entrants)
    return client.call(client.tournaments.ListTournamentMatches, request).matches[-1].deal


def test_standings_follow_a_tournament_and_lead_to_its_replays(visit, client):
    tournament_id, command = open_tournament(client, BOTS)
    viewer = visit("#/tournaments")
    page = viewer.page
    page.locator(f"[href='#/tournament/{tournament_id}']").click()
    expect(page.locator(".progress")).to_contain_text("Registering")
    assert "%" not in page.locator(".standings tbody").inner_text()
    command("StartTournament")
    expect(page.locator(".progress .tag")).to_have_text("Finished")

    standings = client.get_tournament(tournament_id).standings
    expect(page.locator(".standings tbody th")).to_have_text([it.name for it in standings])
    intervals = [f"{signed(it.low)} to {signed(it.high)}" for it in standings]
    expect(page.locator(".interval")).to_have_text(intervals)
    expect(page.locator(".adjusted")).to_contain_text(
        [signed(it.adjusted.rating) for it in standings]
    )
    rows = list(wording.rows(client.get_tournament(tournament_id)))
    for place, standing in enumerate(standings):
        likelihood, score = rows[place][4:6]
        cells = page.locator(".standings tbody tr").nth(place).locator(".wide-only")
        expect(cells).to_contain_text([score, str(standing.matches), likelihood])

    first, last = standings[0], standings[-1]
    met = next(it for it in first.meetings if it.opponent == last.entrant)
    cell = page.get_by_title(f"{first.name} against {last.name}")
    expect(cell).to_contain_text(f"{met.wins}–{met.draws}–{met.losses}")
    cell.click()
    expect(page.get_by_text(f"Only {first.name} against {last.name}")).to_be_in_viewport()
    rows = page.get_by_label("Matches").locator("li")
    expect(rows.filter(has_text=first.name).filter(has_text=last.name)).to_have_count(8)
    expect(rows.first).to_contain_text(f"Deal {newest_deal(client, tournament_id, first, last)} ")
    viewer.press("Older")
    expect(rows).to_have_count(2)
    rows.get_by_role("link", name="Replay").first.click()
    viewer.wait_for_move(0)
    assert len(viewer.cards(".seat")) == 14
    page.go_back()
    expect(rows).to_have_count(2)


def test_an_sprt_shows_its_evidence_on_a_phone(visit, client):
    ended, _ = played_tournament(client, dict(list(BOTS.items())[:2]), sprt={})
    viewer = visit(f"#/tournament/{ended.tournament_id}", device=PHONE)
    expect(viewer.page.locator("main")).to_contain_text(f"ratio {ended.sprt.llr:.2f}")
    assert not viewer.overflows()


def test_a_disqualified_bots_matches_are_not_shown_as_its_wins(visit, client):
    bots = {"cheat": "greedy", "honest": "random"}
    tournament_id, command = open_tournament(client, bots | {"absent": ""})
    command("StartTournament")
    next(it for it in client.watch_tournament(tournament_id) if it.ended_count >= 5)
    command("ReportFault", entrant=0, reason="peeked", disqualify=True)
    rows = visit(f"#/tournament/{tournament_id}?pair=0-1").page.locator(".rows li small")
    expect(rows).to_contain_text(5 * ["honest won · cheat is disqualified and counts as last"])


def test_a_finished_tournament_is_seen_to_go_on_when_matches_are_played_again(visit, client):
    tournament_id, command = open_tournament(client, {"greedy": "greedy", "absent": ""})
    command("StartTournament")
    command("ReportFault", entrant=1, reason="absent", disqualify=True)
    status = visit(f"#/tournament/{tournament_id}").page.locator(".progress .tag")
    expect(status).to_have_text("Finished")
    command("ReplayForfeits")
    expect(status).not_to_have_text("Finished")


def test_a_report_of_thirty_long_names_shows_its_last_column_and_keeps_its_headings(visit, client):
    bots = {f"The {n}th team of the autumn course in game playing": "random" for n in range(30)}
    short = v1.GameOptions(joker_poker={"max_rolls": 1})
    ended, _ = played_tournament(client, bots, deals=1, swiss={"rounds": 2}, options=short)
    page = visit().page.context.new_page()
    page.set_content(as_html(ended))
    last_heading = page.locator(".standings thead th").last
    page.locator(".standings tbody th").first.scroll_into_view_if_needed()
    expect(last_heading).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 1366, "height": 500})
    page.locator(".scroll:has(.cross)").evaluate(
        "it => { it.scrollIntoView(); it.scrollTop = 999 }"
    )
    for part in ("thead th", "tbody th"):
        expect(page.locator(f".cross {part}").last).to_be_in_viewport()
