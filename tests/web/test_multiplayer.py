"""More than one person: invitations, open tables and spectators."""

from playwright.sync_api import expect

from cardhall import v1
from tests.web.arrange import holding
from tests.web.visitor import RESULT, YOUR_TURN

MARKUP = "<img src=x onerror=alert(1)><b>&amp;"


def invitation_of(host):
    return host.page.get_by_label("Invitation link").input_value()


def test_two_browsers_play_at_one_private_table(visit, client):
    host = visit()
    match_id = host.set_up("joker-poker", ["You", "A friend"], private=True, max_rolls=4)
    link = invitation_of(host)
    stranger = visit(f"#/match/{match_id}")
    expect(stranger.page.get_by_role("alert")).to_contain_text("no such match")

    friend = visit(link)
    friend.page.get_by_label("Your name").fill(MARKUP)
    friend.press("Sit here")
    assert host.hand() != friend.hand()
    assert host.cards(".far") == friend.cards(".far") == []
    expect(host.page.locator(".far h3")).to_have_text(MARKUP)

    for number in range(8):
        for person in (host, friend):
            person.wait_for_move(number)
        (mover,) = (it for it in (host, friend) if it.page.locator(YOUR_TURN).count())
        mover.move()
    scores = client.get_match(link.rpartition("/")[2]).outcome.result.scores
    assert host.result() == {"You": scores[0], MARKUP: scores[1]}
    assert friend.result() == {"Player 1": scores[0], "You": scores[1]}
    assert host.page.locator("main img").count() == 0

    host.press("Watch the replay")
    shared = [link, host.page.get_by_label("Link to this move").input_value()]
    shown = " ".join([*shared, host.page.url, host.page.content(), friend.page.url])
    for kind in ("seat", "owner"):
        token = host.page.evaluate(f"localStorage['cardhall.{kind}.{match_id}']")
        assert token.rpartition(".")[2] not in shown


def test_the_lobby_leads_to_an_open_table_and_then_to_watching_it(visit):
    guest, host = visit(), visit()
    host.set_up("five-crowns-melds", ["You", "A friend", "A friend"], rounds=1)
    guest.page.get_by_label("Open tables").get_by_role("link", name="Join").click()
    guest.press("Sit here")
    guest.press("Leave")
    expect(guest.page.get_by_role("button", name="Sit here")).to_have_count(2)
    guest.press("Sit here")
    expect(host.page.get_by_role("button", name="Seat a bot")).to_have_count(1)
    host.press("Seat a bot")

    spectator = visit()
    spectator.page.get_by_label("Live matches").get_by_role("link", name="Watch").first.click()
    spectator.wait_for_move(0)
    assert spectator.cards(".seat") == []
    guest.move()
    expect(spectator.page.get_by_role("log")).to_contain_text("Player 2 drew a card")

    host.go("#/").page.get_by_label("Your tables").get_by_role("link", name="Return").click()
    assert len(host.hand()) == 5


def test_a_table_that_is_called_off_says_so(visit, client):
    match = client.create_match("junipoak", [v1.Player(), v1.Player()], seed="web")
    spectator = visit(f"#/match/{match.match_id}")
    spectator.wait_for_move(0)
    request = v1.AbortMatchRequest(match_id=match.match_id)
    client.call(client.matches.AbortMatch, request, match.owner_token)
    expect(spectator.page.locator(RESULT)).to_contain_text("The match was called off")


def test_a_rematch_is_announced_and_can_be_left_retaken_closed_and_offered_again(visit, client):
    request = v1.CreateMatchRequest(
        game_id="joker-poker",
        seating=[{"player": {"name": "Ann"}}, {"player": {"name": "Bob"}}],
    )
    match = client.call(client.matches.CreateMatch, request).match
    client.call(client.matches.Resign, v1.ResignRequest(), match.seats[0].token)
    owning = f"localStorage['cardhall.owner.{match.match_id}'] = '{match.owner_token}';"
    ann = visit(f"#/match/{match.match_id}", script=owning + holding(match.seats[0]))
    bob = visit(f"#/match/{match.match_id}", script=holding(match.seats[1]))
    expect(bob.page.locator(RESULT)).to_contain_text("Ann resigned, so the match ended early")

    ann.press("Play again")
    expect(bob.page.locator(RESULT)).to_contain_text("Ann wants a rematch")
    ann.press("Leave")
    expect(ann.page.get_by_role("button", name="Sit here")).to_have_count(1)
    ann.press("Sit here")
    expect(ann.page.get_by_role("button", name="Leave")).to_be_visible()
    ann.press("Close this table")
    ann.press("Back to the last match")
    ann.press("Play again")
    ann.page.get_by_role("button", name="Leave").wait_for()
    bob.press("Accept the rematch")
    ann.wait_for_move(0)
    assert len(ann.hand()) == 7
