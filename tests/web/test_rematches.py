"""Rematches on a server with keys, and what the lobby says of a player's tables."""

from playwright.sync_api import expect

from cardhall import v1
from cardhall.client import Client
from tests.support.servers import cardhall
from tests.web.arrange import holding
from tests.web.visitor import RESULT

NAMES = "Ann", "Bob", "Cy"


def owning(match):
    return f"localStorage['cardhall.owner.{match.match_id}'] ??= '{match.owner_token}';"


def table(client, seats=2):
    players = [v1.Player(name=name) for name in NAMES[:seats]]
    return client.create_match("joker-poker", players, private=True)


def test_a_guest_asks_a_host_with_no_seat_and_may_leave_or_be_replaced(visit, own_server):
    with Client(own_server.client.address, api_key=own_server.new_key("create")) as client:
        match, other = table(client), table(client)
        for each in (match, other):
            client.resign(each.seats[0])
    address = f"#/match/{match.match_id}"
    host = visit(address, at=own_server, script=owning(match) + owning(other))
    bob = visit(address, at=own_server, script=holding(match.seats[1]))
    result = bob.page.locator(RESULT)

    bob.press("Play again")
    expect(result).to_contain_text("You have asked for a rematch. It is up to the host.")
    expect(host.page.locator(RESULT)).to_contain_text("Bob has asked for a rematch.")
    host.press("Open the rematch")
    bob.press("Accept the rematch")
    bob.press("Leave")
    expect(result).to_contain_text("The host wants a rematch.")
    for left in (1, 0):
        host.press("Seat a bot")
        expect(host.page.get_by_role("button", name="Seat a bot")).to_have_count(left)
    expect(result).to_contain_text("The rematch has started, with a bot in your seat.")
    expect(result.get_by_role("button")).to_have_count(0)

    own_server.revoke_keys()
    host.go(f"#/match/{other.match_id}").press("Offer a rematch")
    expect(host.page.get_by_role("alert")).to_contain_text("which is revoked")


def test_the_lobby_tells_of_a_forfeit_an_ending_and_an_offer(visit, server, client):
    match, doomed = table(client, seats=3), table(client)
    ann = visit(script=holding(match.seats[0], doomed.seats[0]))
    rows = ann.page.get_by_label("Your tables").locator("li")
    expect(rows).to_have_count(2)
    cardhall("delete", doomed.match_id, "--server", server.address, "--db", server.db)
    expect(rows).to_have_count(1)

    client.resign(match.seats[1])
    expect(rows).to_contain_text("Bob forfeited")
    client.resign(match.seats[2])
    expect(rows).to_contain_text("Ann won by forfeit")
    ann.press("Return")
    ann.page.wait_for_selector(RESULT)
    ann.go("#/").page.get_by_label("Open tables").wait_for()
    expect(rows).to_have_count(0)
    client.rematch(match.seats[1])
    expect(rows).to_contain_text("Bob wants a rematch.")
