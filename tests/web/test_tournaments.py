from playwright.sync_api import expect

from cardhall import v1
from tests.web.visitor import PHONE

BOTS = {"<i>greedy</i>": "greedy", "random 1": "random", "random 2": "random"}


def open_tournament(client, bots, **settings):
    """Its id, and what starts it, or with "Cancel" cancels it."""
    service = client.tournaments
    settings = v1.TournamentSettings(game_id="joker-poker", deals=5, **settings)
    request = v1.CreateTournamentRequest(settings=settings, seed="web")
    made = client.call(service.CreateTournament, request)
    entrants = [{"name": name, "bot": bot} for name, bot in bots.items()]
    token = made.owner_token
    client.call(service.RegisterEntrants, v1.RegisterEntrantsRequest(entrants=entrants), token)

    def order(verb="Start"):
        call = f"{verb}Tournament"
        client.call(getattr(service, call), getattr(v1, f"{call}Request")(), token)

    return made.tournament_id, order


def signed(rating):
    return f"{round(rating):+}".replace("-", "−") if round(rating) else "0"


def test_standings_follow_a_tournament_and_lead_to_its_replays(visit, client):
    tournament_id, start = open_tournament(client, BOTS)
    viewer = visit("#/tournaments")
    page = viewer.page
    page.locator(f"[href='#/tournament/{tournament_id}']").click()
    expect(page.locator(".progress")).to_contain_text("Registering")
    start()
    expect(page.locator(".progress .tag")).to_have_text("Finished")

    standings = client.get_tournament(tournament_id).standings
    expect(page.locator(".standings tbody th")).to_have_text([it.name for it in standings])
    intervals = [f"{signed(it.low)} to {signed(it.high)}" for it in standings]
    expect(page.locator(".interval")).to_have_text(intervals)

    first, last = standings[0], standings[-1]
    met = next(it for it in first.meetings if it.opponent == last.entrant)
    cell = page.get_by_title(f"{first.name} against {last.name}")
    expect(cell).to_contain_text(f"{met.wins}–{met.draws}–{met.losses}")
    cell.click()
    rows = page.get_by_label("Matches").locator("li")
    expect(rows.filter(has_text=first.name).filter(has_text=last.name)).to_have_count(8)
    viewer.press("Later")
    expect(rows).to_have_count(2)
    rows.get_by_role("link", name="Replay").first.click()
    viewer.wait_for_move(0)
    assert len(viewer.cards(".seat")) == 14


def test_an_sprt_shows_its_evidence_on_a_phone(visit, client):
    tournament_id, start = open_tournament(client, dict(list(BOTS.items())[:2]), sprt={})
    start()
    *_, ended = client.watch_tournament(tournament_id)
    viewer = visit(f"#/tournament/{tournament_id}", device=PHONE)
    expect(viewer.page.locator("main")).to_contain_text(f"ratio {ended.sprt.llr:.2f}")
    assert not viewer.overflows()
