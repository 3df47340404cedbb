"""Seats, invitations and API keys are not lost."""

from playwright.sync_api import expect

from cardhall import v1
from tests.web.arrange import finished_match, holding
from tests.web.visitor import PHONE, YOUR_TURN


def test_every_unfinished_table_is_listed_and_no_match_that_was_only_watched(visit, client):
    seats = [v1.Player(), "greedy"]
    made = [client.create_match("joker-poker", seats, private=True) for _ in range(14)]
    watched = client.create_match("joker-poker", seats, private=True)
    hosted = finished_match(client, "joker-poker", max_rolls=1)
    script = holding(*(match.seats[0] for match in made))
    script += f"localStorage['cardhall.invitation.{hosted.match_id}'] = 'watched'"
    player = visit(f"#/join/{watched.invitation_code}).", script=script)
    assert player.wait_for_match() == watched.match_id

    links = player.go("#/").page.get_by_label("Your tables").get_by_role("link")
    expect(links).to_have_count(14)
    listed = links.evaluate_all("all => all.map(link => link.hash)")
    assert set(listed) == {f"#/match/{match.match_id}" for match in made}
    player.go("#/replays").page.get_by_label("Finished matches").locator("li").first.wait_for()
    assert player.page.get_by_label("Your matches").count() == 0


def test_two_tabs_that_sit_down_together_share_one_seat(visit, client):
    match = client.create_match("joker-poker", 3)
    first = visit(f"#/match/{match.match_id}")
    second = first.page.context.new_page()
    second.goto(first.page.url)
    second.get_by_role("button", name="Sit here").last.wait_for()

    held = []
    first.page.route("**/JoinMatch", lambda route: held.append(route))
    with first.page.expect_request("**/JoinMatch"):
        first.press("Sit here")
    second.wait_for_function(f"() => localStorage['cardhall.joining.{match.match_id}']")
    second.get_by_role("button", name="Sit here").last.click()
    expect(second.get_by_role("button", name="Leave")).to_be_visible()
    held[0].continue_()
    expect(first.page.get_by_role("button", name="Leave")).to_be_visible()
    assert [seat.taken for seat in client.get_match(match).seats] == [True, False, False]


def test_a_key_can_be_mended_and_a_bad_one_blocks_no_invitation(visit, own_server):
    reader, creator = own_server.new_key("read"), own_server.new_key("read", "create")
    host = visit("#/new/joker-poker", at=own_server, device=PHONE)
    page, alert = host.page, host.page.get_by_role("alert")
    page.get_by_label("Private").check()
    page.get_by_label("Seat 2").select_option(label="A friend")
    for words, key in [
        ("needs an API key", "key.mistyped.0"),
        ("does not accept", reader),
        ("scope create", creator),
    ]:
        host.press("Open the table")
        expect(alert).to_contain_text(words)
        expect(page.get_by_label("API key")).to_be_in_viewport(ratio=1)
        page.get_by_label("API key").fill(key)
        host.press("Use this key")
        expect(alert).to_have_count(0)
    host.press("Open the table")
    link = page.get_by_label("Invitation link").input_value()
    assert own_server.client.get_match(link.rpartition("/")[2]).private

    friend = visit(link, at=own_server, script="sessionStorage['cardhall.key'] = 'key.mistyped.0'")
    friend.press("Sit here")
    assert len(friend.hand()) == 7
    (mover,) = (it for it in (host, friend) if it.hand() and it.page.locator(YOUR_TURN).count())
    assert mover.move()
