"""What a person must be able to see, where the layout could hide it."""

from itertools import pairwise

from playwright.sync_api import expect

from cardhall import v1
from cardhall.arena.reports.page import as_html
from tests.web.test_playing import seated
from tests.web.test_tournaments import open_tournament
from tests.web.visitor import PHONE, ROUND_END, YOUR_TURN

SHORT_WINDOW = {"viewport": {"width": 1280, "height": 600}}


def finished(client, game, seats=3, **options):
    match = client.create_match(game, seats * ["greedy"], options=options, seed="web")
    *_, last = client.watch(match)
    return f"#/replay/{match.match_id}?move=", last.move_number


def boxes(page, selector):
    page.wait_for_selector(selector)
    return [it.bounding_box() for it in page.locator(selector).all() if it.is_visible()]


def test_the_card_just_drawn_is_marked(visit, client):
    match = client.create_match("five-crowns-junior", ["greedy", v1.Player()], seed="web")
    player = seated(visit, match.seats[0])
    before = player.hand()
    assert player.cards("button:has(.drawn)") == []
    player.move()
    assert sorted(before + player.cards("button:has(.drawn)")) == sorted(player.hand())
    assert len(player.hand()) == 6


def test_the_end_of_a_round_shows_that_rounds_melds(visit, client):
    match = client.create_match("five-crowns-melds", 2 * ["greedy"], seed="web")
    *_, _ = client.watch(match)
    melded = 0
    for entry in client.get_log(match.match_id).entries:
        melded += len(entry.move.move.five_crowns_melds.cards)
        if any(it.five_crowns_melds.HasField("round_scored") for it in entry.events):
            break
    viewer = visit(f"#/replay/{match.match_id}?move={entry.move.move_number + 1}")
    viewer.page.wait_for_selector(ROUND_END)
    assert len(viewer.cards(ROUND_END)) == melded > 0
    expect(viewer.page.locator(".heading .tag").first).to_have_text("Round 1")


def test_on_a_phone_a_late_table_leaves_the_hand_in_sight(visit, client):
    for game, options in (("junipoak", {"max_rounds": 2}), ("five-crowns-melds", {"rounds": 2})):
        address, last = finished(client, game, **options)
        page = visit(f"{address}{last - 2}", device=PHONE).page
        [hand], [bar] = boxes(page, ".near .held .spread"), boxes(page, ".bar")
        assert hand["y"] + hand["height"] <= bar["y"]
        spots = boxes(page, ".centre > *")
        assert max(it["y"] for it in spots) < min(it["y"] + it["height"] for it in spots)


def test_at_a_full_table_on_a_phone_a_turn_brings_the_hand_into_sight(visit):
    player = visit(device=PHONE)
    player.set_up("joker-poker", ["You"] + 8 * ["Random bot"])
    player.page.wait_for_selector(YOUR_TURN)
    box = "document.querySelector('{}').getBoundingClientRect()".format
    player.page.wait_for_function(f"() => {box('.hand')}.bottom <= {box('.bar')}.top")


def test_the_plots_scale_is_even(visit, client):
    address, _ = finished(client, "junipoak", max_rounds=2)
    labels = visit(f"{address}0").page.locator(".plot text")
    labels.first.wait_for()
    ticks = [int(text.replace("−", "-")) for text in labels.all_text_contents()]
    assert 0 in ticks
    assert ticks == list(range(ticks[0], ticks[-1] + 1, ticks[1] - ticks[0]))


def test_the_deal_button_never_covers_the_field_with_the_focus(visit):
    page = visit("#/new/junipoak", device=SHORT_WINDOW).page
    fields = page.get_by_label("House rules").locator("input")
    expect(fields).to_have_count(6)
    for field in fields.all():
        field.focus()
        box, [button] = field.bounding_box(), boxes(page, "[type=submit]")
        assert box["y"] + box["height"] <= button["y"]


def test_a_tournament_does_not_bury_ones_own_replays(visit, client):
    player = visit()
    match_id = player.set_up("joker-poker", max_rolls=1)
    player.play_to_the_end()
    tournament_id, start = open_tournament(client, {"a": "greedy", "b": "greedy", "c": "greedy"})
    start()
    *_, ended = client.watch_tournament(tournament_id)

    page, link = player.go("#/replays").page, f"[href='#/replay/{match_id}']"
    expect(page.get_by_label("Your matches").locator(link)).to_be_visible()
    everybodys = page.get_by_label("Finished matches")
    for _ in range(ended.match_count // 10):
        first = everybodys.locator("a").first.get_attribute("href")
        expect(everybodys.locator(link)).to_have_count(0)
        player.press("Older")
        expect(everybodys.locator("a").first).not_to_have_attribute("href", first)
    expect(everybodys.locator(link)).to_be_visible()


def test_a_phone_is_told_which_places_are_too_close_to_call(visit, client):
    tournament_id, start = open_tournament(client, {"a": "greedy", "b": "greedy"})
    start()
    *_, _ = client.watch_tournament(tournament_id)
    page = visit(f"#/tournament/{tournament_id}", device=PHONE).page
    expect(page.get_by_text("Places too close to call: 1 v 2")).to_be_visible()


def test_a_large_cross_table_fits_and_nobody_is_missed_once_it_is_over(visit, client):
    bots = {f"The bot of team {number}": "greedy" for number in range(20)} | {"Away": ""}
    tournament_id, order = open_tournament(client, bots)
    page = visit(f"#/tournament/{tournament_id}").page
    expect(page.get_by_text("not connected")).to_have_count(1)
    [table], [panel] = boxes(page, ".cross"), boxes(page, ".panel:has(.cross)")
    assert table["width"] < panel["width"]

    order("Cancel")
    expect(page.get_by_text("not connected")).to_have_count(0)


def test_the_reports_axis_can_be_read_on_a_phone(browser):
    standings = [{"name": "a", "deals": 1, "low": -680, "high": 410}]
    with browser.new_context(**PHONE) as context:
        page = context.new_page()
        page.set_content(as_html(v1.Tournament(standings=standings)))
        labels = boxes(page, "svg text")
    assert len(labels) > 2
    assert all(one["x"] + one["width"] < other["x"] for one, other in pairwise(labels))
