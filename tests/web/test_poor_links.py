"""Requests whose answers are slow or lost."""

from playwright.sync_api import expect

from cardhall import v1
from tests.web.arrange import holding, seated
from tests.web.link import Link
from tests.web.visitor import RESULT, YOUR_TURN

LOSE_JOIN_ANSWERS = """() => {
  const send = fetch;
  window.fetch = (url, request) => {
    const answer = send(url, request);
    return String(url).endsWith("/JoinMatch") ? new Promise(() => {}) : answer;
  };
}"""


def test_a_join_whose_answer_was_lost_is_finished_at_the_next_load(visit, client):
    match = client.create_match("joker-poker", [None, "greedy"], seed="web")
    player = visit(f"#/match/{match.match_id}")
    player.page.evaluate(LOSE_JOIN_ANSWERS)
    player.press("Sit here")
    player.wait_for_move(0)
    player.page.reload()
    player.page.wait_for_selector(YOUR_TURN)


def test_a_resignation_can_be_called_off_only_until_it_is_sent(visit, client):
    match = client.create_match("joker-poker", [v1.Player(), "greedy"], seed="web")
    player, held = seated(visit, match.seats[0]), []
    question = player.page.get_by_role("alertdialog")
    player.press("Resign")
    expect(question).to_be_visible()
    player.page.keyboard.press("Escape")
    expect(question).to_have_count(0)

    player.page.route("**/Resign", lambda route: held.append(route))
    with player.page.expect_request("**/Resign"):
        player.resign()
    expect(player.page.locator(".resign")).to_have_text("Resigning…")
    held[0].continue_()
    expect(player.page.locator(RESULT)).to_contain_text("You resigned")


def test_play_now_while_offline_is_dropped_with_its_screen(visit, own_server):
    with Link(own_server) as link:
        player = visit(at=link)
        player.page.get_by_role("button", name="Play now").first.wait_for()
        link.cut()
        player.press("Play now")
        expect(player.page.get_by_role("button", name="Dealing…").first).to_be_disabled()
        expect(player.page.locator(".offline")).to_be_visible()
        player.press("Set up a table")
        link.restore()
        expect(player.page.locator(".offline")).to_have_count(0)
        assert "#/new/" in player.page.url
        assert list(own_server.client.list_matches()) == []


def test_a_refusal_counts_seats_as_the_page_does(visit, client):
    match = client.create_match("joker-poker", 3)
    player = visit(f"#/match/{match.match_id}")

    def too_late(route):
        client.join_match(match.match_id, seat=0)
        route.continue_()

    player.page.route("**/JoinMatch", too_late)
    player.press("Sit here")
    expect(player.page.get_by_role("alert")).to_have_text("Seat 1 is taken.")


def test_fewer_players_still_include_you(visit):
    page = visit("#/new/joker-poker").page
    page.get_by_label("Seat 3").select_option(label="You")
    page.get_by_label("Players").select_option(label="2")
    expect(page.get_by_label("Seat 2").locator(":checked")).to_have_text("You")


def test_a_rounds_summary_tells_of_your_turn_and_of_a_resignation(visit, client):
    seats = [v1.Player(name=name) for name in ("Ann", "Bob")]
    match = client.create_match("five-crowns-melds", seats, options={"rounds": 3}, seed="web")
    viewers = [visit(f"#/match/{match.match_id}", script=holding(it)) for it in match.seats]
    for viewer in viewers:
        viewer.wait_for_move(0)
    for update in client.watch(match.match_id):
        if update.view.five_crowns_melds.round == 2:
            break
        seat = match.seats[update.seat_to_act]
        client.submit(seat, update, len(next(client.watch(seat)).legal_moves) - 1)
    summary = viewers[update.seat_to_act].page.get_by_role("dialog")
    expect(summary).to_contain_text("It is your turn.")
    client.resign(match.seats[1 - update.seat_to_act])
    expect(summary).to_contain_text("left the game. The match is over.")
