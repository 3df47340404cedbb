"""One press does one thing, and a costly move is asked about first."""

from playwright.sync_api import expect

from cardhall import v1
from tests.web.arrange import play_until, seated
from tests.web.visitor import PHONE, RESULT, ROUND_END, YOUR_TURN

TWO_PLAYERS = [v1.Player(), v1.Player()]


def labels(update):
    return [it.label for it in update.legal_moves]


def draw_or_end_turn(update):
    return 0 if labels(update)[0] == "draw" else len(update.legal_moves) - 1


def test_a_double_press_on_draw_does_not_end_the_turn(visit, client):
    seats = client.create_match("five-crowns-melds", TWO_PLAYERS, seed="web").seats
    for device in ({}, {"device": PHONE}):
        seat, update = play_until(client, seats, lambda it: labels(it) == ["draw"])
        player = seated(visit, seat, **device)
        end_turn = player.page.get_by_role("button", name="End turn")
        player.double_press("Draw a card", between=end_turn.wait_for)
        assert player.page.locator(YOUR_TURN).count() == 1
        assert client.get_match(seat).move_number == update.move_number + 1


def test_a_double_press_on_the_play_that_empties_a_pile_does_not_pass(visit, client):
    seats = client.create_match("junipoak", 3 * TWO_PLAYERS, seed="web 13").seats
    seat, _ = play_until(client, seats, lambda it: it.move_number == 7)
    player = seated(visit, seat, device=PHONE)
    player.pick("5")
    player.double_press("Play 5", between=player.page.get_by_role("button", name="Pass").wait_for)
    player.press("Call")
    expect(player.page.get_by_role("log")).to_contain_text("You called")


def test_the_last_summary_survives_a_reload_and_one_press_closes_only_it(visit, client):
    options = {"rounds": 1}
    seats = client.create_match("five-crowns-melds", TWO_PLAYERS, options=options, seed="web").seats

    def ends_the_round(update):
        return update.view.five_crowns_melds.idle_turns == 1

    seat, update = play_until(client, seats, ends_the_round, draw_or_end_turn)
    assert any(label.startswith("meld") for label in labels(update))
    player = seated(visit, seat)
    page = player.page
    expect(page.get_by_text("Out of play", exact=True)).to_be_visible()

    player.press("End turn")
    expect(page.get_by_role("alertdialog")).to_contain_text("ends the round, and you still hold")
    player.press("Keep playing")
    assert client.get_match(seat).move_number == update.move_number
    player.press("End turn")
    player.press("End turn anyway")
    expect(page.locator(ROUND_END)).to_contain_text("ended a turn without melding")

    page.reload()
    expect(page.get_by_role("button", name="Continue")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Play again")).to_be_focused()
    with player.quickly():
        page.keyboard.press("Enter")
    page.reload()
    expect(page.locator(RESULT)).to_be_visible()
    assert not client.get_match(seat).rematch_id
