"""Reloads, restarts, refusals and bad addresses."""

import pytest
from playwright.sync_api import expect

from cardhall import v1
from tests.web.visitor import YOUR_TURN


def test_a_reload_keeps_the_seat_the_hand_and_the_feed(visit):
    player = visit()
    player.set_up("five-crowns-junior")
    player.move()
    player.page.wait_for_selector(YOUR_TURN)
    hand, feed = player.hand(), player.page.get_by_role("log").inner_text()
    player.page.reload()
    assert player.hand() == hand
    assert player.page.get_by_role("log").inner_text() == feed
    assert player.move()


def test_a_move_made_while_the_server_is_down_lands_when_it_is_back(visit, server_process):
    player = visit(at=server_process)
    player.set_up("five-crowns-junior")
    player.page.wait_for_selector(YOUR_TURN)
    hand, number = player.hand(), player.move_number()

    server_process.kill()
    expect(player.page.get_by_role("alert")).to_contain_text("connection to the server is lost")
    player.press("Draw a card")
    server_process.start()
    player.wait_for_move(number + 1)
    expect(player.page.get_by_role("alert")).to_have_count(0)
    assert set(hand) <= set(player.hand())
    assert player.move()


def test_a_refused_move_is_explained(visit, client):
    player = visit()
    match_id = player.set_up("five-crowns-junior")
    token = player.page.evaluate(f"localStorage['cardhall.seat.{match_id}']")

    def move_first(route):
        turn = next(update for update in client.watch(token) if update.legal_moves)
        client.submit(token, turn, 1)
        route.continue_()

    player.page.route("**/SubmitMove", move_first, times=1)
    player.press("Draw a card")
    words = "That move was refused: the table had already moved on."
    expect(player.page.get_by_role("alert")).to_have_text(words)
    expect(player.page.get_by_role("log")).to_contain_text("You took the discard")
    assert player.move()
    expect(player.page.get_by_role("alert")).to_have_count(0)


def test_a_player_whose_token_was_replaced_can_still_watch(visit, client):
    player = visit()
    match_id = player.set_up("joker-poker")
    player.page.wait_for_selector(YOUR_TURN)
    owner = player.page.evaluate(f"localStorage['cardhall.owner.{match_id}']")
    request = v1.ReissueSeatTokenRequest(match_id=match_id, seat=0)
    client.call(client.matches.ReissueSeatToken, request, owner)
    player.press("Forget this seat and watch")
    expect(player.page.get_by_role("status")).to_contain_text("You are watching")


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("#/nowhere", "no page at this address"),
        ("#/new/constructor", 'no table for the game "constructor"'),
        ("#/join/short", "invitation link is not complete"),
        (f"#/join/{16 * 'a'}-{16 * 'b'}", "does not accept that seat, invitation or key"),
        (f"#/replay/{16 * 'a'}", "no such match"),
        (f"#/tournament/{16 * 'a'}", "tournament"),
    ],
)
def test_a_bad_address_is_explained(visit, address, words):
    expect(visit(address).page.get_by_role("alert")).to_contain_text(words)
