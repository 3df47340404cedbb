"""Clocks, forced moves and forfeits, on a server whose time the test sets."""

import re

from playwright.sync_api import expect

from cardhall import v1
from tests.support.play import timing
from tests.web.arrange import holding, seated
from tests.web.visitor import PHONE, RESULT, ROUND_END, YOUR_TURN

MOVE_SECONDS = 60


def test_at_a_full_table_on_a_phone_the_bar_tells_of_the_clock(visit, own_server):
    seats = [v1.Player()] + 8 * ["random"]
    match = own_server.client.create_match(
        "joker-poker", seats, timing=timing(move_limit=MOVE_SECONDS), seed="web"
    )
    player = seated(visit, match.seats[0], at=own_server, device=PHONE)
    bar = player.page.locator(".bar")
    expect(bar).to_contain_text("3 timeouts to forfeit")
    time_left = bar.get_by_role("timer", name="Time left")
    expect(time_left).to_have_text(re.compile(r"\d:\d\d"))
    assert player.can_see(time_left)

    own_server.advance(MOVE_SECONDS + 1)
    expect(bar).to_contain_text("Your time ran out")
    expect(bar).to_contain_text("2 more timeouts to forfeit")
    assert player.move()
    expect(bar).not_to_contain_text("Your time ran out")


def test_a_guest_sees_the_terms_and_a_host_in_the_lobby_is_told_of_their_turn(visit, own_server):
    host = visit(at=own_server)
    host.set_up("five-crowns-melds", ["A friend", "You"], clock="20 s a move + 2 min")
    guest = visit(host.page.get_by_label("Invitation link").input_value(), at=own_server)
    terms = guest.page.get_by_label("At this table")
    expect(terms).to_contain_text("20 s a move + 2 min. A seat forfeits at 3 timeouts")
    expect(terms).to_contain_text("The host chose the seed")

    tables = host.go("#/").page.get_by_label("Your tables")
    expect(tables).to_contain_text("Waiting for players")
    assert host.page.title() == "Cardhall"
    guest.press("Sit here")
    expect(tables).to_contain_text("Your turn")
    expect(tables.get_by_role("timer")).to_be_visible()
    expect(host.page).to_have_title("Your turn · Cardhall")


def test_forced_moves_are_skipped_from_the_bar(visit, own_server):
    options = {"max_rounds": 1}
    seats = [v1.Player(), "greedy"]
    match = own_server.client.create_match("junipoak", seats, options=options, seed="web")
    player = seated(visit, match.seats[0], at=own_server, device=PHONE)
    skip = player.page.get_by_label("Skip forced moves")
    assert player.can_see(skip)
    skip.check()
    player.wait_for_move(60)  # With this seed, the player's first real choice.
    expect(player.page.locator(YOUR_TURN)).to_be_visible()
    expect(player.page.get_by_role("log")).to_contain_text("(forced)")


def test_resigning_gives_a_result_that_says_so_and_a_rematch(visit, client):
    player = visit()
    match_id = player.set_up("junipoak")
    player.page.wait_for_selector(YOUR_TURN)  # The match cannot end while it waits for this seat.
    player.resign()
    expect(player.page.locator(RESULT)).to_contain_text("Greedy won")
    expect(player.page.locator(RESULT)).to_contain_text("You resigned")
    expect(player.page.locator(RESULT)).not_to_contain_text("total wins")

    player.press("Play again")
    expect(player.page).not_to_have_url(re.compile(match_id))
    assert client.get_match(player.wait_for_match()).origin.rematch_of == match_id
    assert player.hand()


def test_resigning_behind_a_rounds_summary_shows_the_result(visit, client):
    player = visit()
    player.set_up("five-crowns-junior", max_laps=1)
    for _ in ("draw", "discard"):
        player.move()
    player.page.wait_for_selector(ROUND_END)
    player.resign()
    expect(player.page.locator(RESULT)).to_contain_text("You resigned")


def test_a_player_who_resigns_while_others_play_on_is_told_where_they_stand(visit, client):
    seat = client.create_match("joker-poker", 3 * [v1.Player()], seed="web").seats[2]
    player = visit(f"#/match/{seat.match_id}", script=holding(seat))
    player.resign()
    expect(player.page.get_by_role("status")).to_contain_text("You resigned")
    player.press("Back to the lobby")
    expect(player.page.get_by_label("Your tables")).to_contain_text("You forfeited")


def test_a_host_can_choose_to_play_on_against_bots(visit, client):
    host = visit("#/new/joker-poker")
    host.page.get_by_label("If the others give up, play on against bots").check()
    host.press("Deal")
    match_id = host.wait_for_match()
    host.resign()
    expect(host.page.locator(RESULT)).to_contain_text("ranks last, whatever its score")
    assert client.get_match(match_id).table_rules.play_on
