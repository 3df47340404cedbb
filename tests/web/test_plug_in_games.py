"""The table that the page draws for a game that it knows nothing of."""

import pytest
from playwright.sync_api import expect

from cardhall import v1
from cardhall.client import Player
from tests.games.sources import ROOT
from tests.support.servers import ServerProcess
from tests.web.arrange import holding, play_until, seated
from tests.web.visitor import PHONE, RESULT, ROUND_END, YOUR_TURN

OPEN = v1.TableRules(open_cards=True)
SHORT_SCREEN = {"viewport": {"width": 1366, "height": 650}}
NAMES = ["Ann", "Bob", "Cy", "Di"]


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    files = sorted((ROOT / "examples/games/example_games").glob("[a-z]*.py"))
    flags = [f"--load-game={file}" for file in files]
    with ServerProcess(tmp_path_factory.mktemp("web") / "web.db", *flags) as server:
        yield server


def test_kuhn_poker_from_the_lobby(visit):
    player = visit(device=PHONE)
    game = player.page.get_by_role("article", name="Kuhn poker")
    game.get_by_role("button", name="Play now").tap()
    assert len(player.hand()) == 1
    expect(player.page.locator(".near .nameplate")).to_contain_text("Chips in pot: 1")
    player.play_to_the_end()
    assert sorted(player.result().values()) in ([-1, 1], [-2, 2])


def test_hearts_with_a_choice_option_and_a_hidden_pass(visit):
    player = visit("#/new/hearts", device=PHONE)
    page = player.page
    page.get_by_label("Where cards are passed").select_option(label="Across")
    page.get_by_label("pace").select_option(label="Instant")
    page.locator("[type=submit]").click()
    expect(page.locator(YOUR_TURN)).to_contain_text("Pick 3 cards to pass.")
    expect(page.locator(".house-rules")).to_contain_text("Where cards are passed: across.")
    player.move()
    expect(page.locator(".feed")).to_contain_text("pass cards face down")
    expect(page.locator(".feed")).to_contain_text("You give")
    assert len(player.hand()) == 13
    assert not player.overflows()


def test_a_hand_that_was_not_shown_is_in_no_replay(visit, client):
    match = client.create_match("kuhn-poker", [Player(name="Ann"), Player(name="Bob")])
    client.play_many(lambda update: 1 - update.seat, match.seats)  # Ann bets and Bob folds.
    address = f"#/replay/{match.match_id}?move=1&view=all"
    folder, stranger = visit(address, script=holding(match.seats[1])), visit(address)
    for viewer, views in ((folder, ["Bob", "A spectator"]), (stranger, ["A spectator"])):
        expect(viewer.page.get_by_label("View", exact=True).locator("option")).to_have_text(views)
        expect(viewer.page.locator(".feed")).to_contain_text("bet")
        assert len(viewer.cards(".felt")) == (viewer is folder)
        expect(viewer.page.get_by_role("button", name="Play on")).to_have_count(0)
    expect(stranger.page.get_by_text("Find the mistakes")).to_have_count(0)
    folder.press("Find the mistakes")
    expect(folder.page.locator(".verdict")).to_contain_text("Bob chose fold")


def test_open_cards_are_told_before_sitting_down(visit):
    host = visit("#/new/kuhn-poker")
    host.page.get_by_label("Open cards").check()
    match_id = host.set_up("kuhn-poker", ["You", "A friend"])
    guest = visit(device=PHONE)
    expect(guest.page.get_by_role("region", name="Open tables")).to_contain_text("open cards")
    guest.go(f"#/match/{match_id}")
    expect(guest.page.locator(".house-rules")).to_contain_text("everybody can see every hand")
    expect(guest.page.get_by_role("button", name="Sit here")).to_be_visible()


def test_a_replay_of_euchre_names_partners_and_tells_the_moves(visit, client):
    match = client.create_match("euchre", ["greedy"] * 4, options={"target": 1}, table_rules=OPEN)
    *_, match = client.watch(match)
    viewer = visit(f"#/replay/{match.match_id}?move={match.move_number - 2}")
    expect(viewer.page.locator(".feed")).to_contain_text("takes the trick")
    expect(viewer.page.locator(".nameplate").first).to_contain_text("Blue team")
    assert len(viewer.cards(".felt .seat")) == 2
    expect(viewer.page.get_by_text("Find the mistakes")).to_have_count(1)
    viewer.press("Last move")
    viewer.wait_for_move(match.move_number)
    expect(viewer.page.locator(f"{RESULT} h2")).to_contain_text("won")


def test_a_finished_trick_lies_in_the_order_of_play_until_the_next_is_led(visit, client):
    players = [Player(name=name) for name in NAMES]
    match = client.create_match("hearts", players, options={"passing": "nowhere"}, seed="web")
    seat, _ = play_until(client, match.seats, lambda it: it.move_number == 4)
    events = next(client.watch(match, include_descriptions=True)).events
    moves = [it.move_made for it in events if it.HasField("move_made")]
    player = seated(visit, seat, device=SHORT_SCREEN)
    page, names = player.page, [*NAMES[: seat.seat], "You", *NAMES[seat.seat + 1 :]]
    played = [it.move.description.cards[0].name.replace("♣", " of clubs") for it in moves]
    assert moves[0].seat != 0
    assert player.cards(".described") == played
    expect(page.locator(".in-play figcaption")).to_have_text([names[it.seat] for it in moves])
    expect(page.locator(".in-play > p")).to_contain_text("You take the trick")
    assert player.can_see(page.locator(".near .nameplate"))

    player.move()
    assert player.cards(".lesser") == played
    expect(page.locator(".far .last-move")).to_have_text(["", "", ""])


def test_a_replay_of_hearts_tells_each_viewer_what_it_knew_and_explains_the_round(visit, client):
    match = client.create_match("hearts", ["greedy"] * 4, options={"target": 30}, table_rules=OPEN)
    *_, _ = client.watch(match)
    viewer = visit(f"#/replay/{match.match_id}?move=4", device=PHONE)
    page = viewer.page
    for view, hidden in (("All cards", 0), ("Greedy (seat 2)", 3), ("A spectator", 4)):
        page.get_by_label("View", exact=True).select_option(label=view)
        expect(page.locator(".feed p", has_text=": pass")).to_have_count(4)
        expect(page.locator(".feed p", has_text="face down")).to_have_count(hidden)
    expect(page.locator(".heading")).to_contain_text("When a total reaches 30")
    for button, text in (("Latest", "two of clubs"), ("How to play", "Follow suit")):
        page.get_by_role("button", name=button).tap()
        assert viewer.can_see(page.locator("dialog").get_by_text(text).first)
        page.keyboard.press("Escape")

    viewer.go("#/").go(f"#/replay/{match.match_id}?move=56")
    expect(page.locator(f"{ROUND_END} .in-play > p")).to_contain_text("takes the trick")
    assert len(viewer.cards(ROUND_END)) == 4
    expect(page.locator(f"{ROUND_END} li").first).to_contain_text("Took")
    viewer.press("Show the table")
    expect(page.locator(".last-move")).to_have_text(["", "", "", ""])
