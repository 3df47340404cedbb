"""Reloads, restarts, refusals and bad addresses."""

import re
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from cardhall import v1
from tests.support.play import timing
from tests.web.arrange import holding, seated
from tests.web.link import Link
from tests.web.visitor import RESULT, YOUR_TURN

HOLD_SOCKET_MESSAGES = """() => {
  const [held, send] = [[], WebSocket.prototype.send];
  WebSocket.prototype.send = function (data) { held.push([this, data]); };
  window.release = () => {
    WebSocket.prototype.send = send;
    for (const [socket, data] of held) socket.send(data);
  };
}"""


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
    expect(player.page.get_by_role("status")).to_contain_text("the table will wait for you")
    player.press("Draw a card")
    server_process.start()
    player.wait_for_move(number + 1)
    expect(player.page.get_by_role("alert")).to_have_count(0)
    assert set(hand) <= set(player.hand())
    assert player.move()


def test_a_link_that_stalls_without_closing_is_noticed_and_replaced(visit, server, client):
    waiting, mover = client.create_match("five-crowns-junior", 2 * [v1.Player()], seed="web").seats
    with Link(server) as link:
        player = visit("#/nowhere", at=link, script=holding(waiting))
        player.page.clock.install()
        player.go(f"#/match/{waiting.match_id}")
        status = player.page.get_by_role("status")
        expect(status).to_contain_text("Player 2 is playing")
        player.page.clock.pause_at(datetime.now() + timedelta(hours=1))
        link.stall()
        for _ in ("draw", "discard"):
            client.submit(mover, next(client.watch(mover)), 0)
        player.page.clock.run_for(10_000)
        expect(status).to_contain_text("Not connected")
        link.restore()
        player.page.clock.resume()
        expect(status).to_contain_text("Your turn")
        assert player.move()


def test_a_player_who_is_cut_off_at_a_clocked_table_is_told_what_it_costs(visit, own_server):
    terms = {"timing": timing(move_limit=10), "seed": "web"}
    match = own_server.client.create_match("joker-poker", [v1.Player(), "greedy"], **terms)
    with Link(own_server) as link:
        page = seated(visit, match.seats[0], at=link).page
        link.cut()
        expect(page.get_by_role("status")).to_contain_text("Your clock can still run out")
        assert "safe" not in page.locator("body").inner_text()
        own_server.advance(11)
        link.restore()
        expect(page.get_by_role("status")).to_contain_text("Your time ran out")
        expect(page.locator(".bar")).to_contain_text("2 more timeouts to forfeit")

        link.cut()
        own_server.advance(21)
        link.restore()
        expect(page.locator(RESULT)).to_contain_text("You forfeited on time")


def test_eight_tables_and_the_lobby_work_at_once_in_one_browser(visit, client):
    seats = [
        client.create_match("five-crowns-junior", ["greedy", v1.Player()], seed="web").seats[0]
        for _ in range(8)
    ]
    lobby = visit(script=holding(*seats)).page
    tabs = [lobby.context.new_page() for _ in seats]
    for tab, seat in zip(tabs, seats, strict=True):
        tab.goto(f"{lobby.url}#/match/{seat.match_id}")
        tab.wait_for_selector(YOUR_TURN)
    for tab in tabs:
        tab.locator(".moves .primary").click()
    expect(lobby.get_by_label("Your tables").locator("div > small")).to_have_text(
        8 * [re.compile("^1 move")]
    )


def test_a_refused_move_is_explained(visit, client):
    player = visit()
    match_id = player.set_up("five-crowns-junior")
    token = player.page.evaluate(f"localStorage['cardhall.seat.{match_id}']")

    player.page.wait_for_selector(YOUR_TURN)
    player.page.evaluate(HOLD_SOCKET_MESSAGES)
    player.press("Draw a card")
    client.submit(token, next(client.watch(token)), 1)
    player.page.evaluate("release()")
    words = "That move was refused: the table had already moved on."
    expect(player.page.get_by_role("alert")).to_have_text(words)
    expect(player.page.get_by_role("log")).to_contain_text("from the discards")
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
