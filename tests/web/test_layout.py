"""What a person must be able to see, where the layout could hide it."""

from itertools import pairwise

from playwright.sync_api import expect

from cardhall import v1
from cardhall.tournaments.reports.page import as_html
from tests.web.arrange import (
    finished_match,
    holding,
    open_tournament,
    play_until,
    played_tournament,
    seated,
)
from tests.web.visitor import DESKTOP, PHONE, ROUND_END, YOUR_TURN

# The elements that hide a part of their text, or that break a word between two letters.
CUT_TEXT = """all => all.filter(it => {
  const range = new Range();
  range.selectNodeContents(it);
  const text = range.getBoundingClientRect();
  const box = it.closest("th, header, li, p").getBoundingClientRect();
  if (text.right > box.right + 1 || text.bottom > box.bottom + 1) return true;
  return [...it.childNodes].some(node => [...(node.data ?? "").matchAll(/\\w+/g)].some(word => {
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    return range.getClientRects().length > 1;
  }));
}).map(it => it.textContent)"""
LONG_NAMES = [f"transformer-large-selfplay-checkpoint-{number:02}" for number in range(1, 10)]
SHORT_WINDOW = {"viewport": {"width": 1280, "height": 600}}


def finished(client, game, seats=3, **options):
    match = finished_match(client, game, seats, **options)
    return f"#/replay/{match.match_id}?move=", match.move_number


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


def test_junipoaks_summary_says_what_a_bust_gave_to_whom(visit, client):
    def bust_and_never_call(update):
        return next((it for it in update.legal_moves if it.label == "bust"), 0)

    players, options = [v1.Player(), v1.Player()], {"max_rounds": 2}
    match = client.create_match("junipoak", players, options=options, seed="web")
    client.play_many(bust_and_never_call, match.seats)
    for entry in client.get_log(match.match_id).entries:
        if any(it.junipoak.HasField("round_scored") for it in entry.events):
            break
    viewer = visit(f"#/replay/{match.match_id}?move={entry.move.move_number + 1}")
    for points in ("+5 for not calling", "\u22125 for busting the holder"):
        expect(viewer.page.locator(f"{ROUND_END} li", has_text=points)).to_have_count(1)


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


def test_a_phone_is_told_which_places_are_too_close_to_call(visit, client):
    ended, _ = played_tournament(client, {"a": "greedy", "b": "greedy"})
    page = visit(f"#/tournament/{ended.tournament_id}", device=PHONE).page
    expect(page.get_by_text("Places too close to call: 1 v 2")).to_be_visible()


def test_a_large_cross_table_fits_and_nobody_is_missed_once_it_is_over(visit, client):
    bots = {f"The bot of team {number}": "greedy" for number in range(20)} | {"Away": ""}
    tournament_id, command = open_tournament(client, bots)
    page = visit(f"#/tournament/{tournament_id}").page
    expect(page.get_by_text("not connected")).to_have_count(1)
    [table], [panel] = boxes(page, ".cross"), boxes(page, ".panel:has(.cross)")
    assert table["width"] < panel["width"]

    command("CancelTournament")
    expect(page.get_by_text("not connected")).to_have_count(0)


def test_the_reports_axis_can_be_read_on_a_phone(browser):
    standings = [{"name": "a", "deals": 1, "low": -680, "high": 410}]
    with browser.new_context(**PHONE) as context:
        page = context.new_page()
        page.set_content(as_html(v1.Tournament(standings=standings)))
        labels = boxes(page, "svg text")
    assert len(labels) > 2
    assert all(one["x"] + one["width"] < other["x"] for one, other in pairwise(labels))


def cut_text(page, selector):
    page.wait_for_selector(selector)
    return page.locator(selector).evaluate_all(CUT_TEXT)


def test_a_crowded_phone_shows_whole_names_and_moves_and_legible_cards(visit, client):
    seats = [v1.Player(name=name) for name in LONG_NAMES[:3]] + ["greedy"]
    match = client.create_match("five-crowns-junior", seats, seed="web")
    play_until(client, match.seats, lambda it: it.view.five_crowns_junior.HasField("went_out"))
    viewer = visit(f"#/match/{match.match_id}", device=PHONE)
    assert cut_text(viewer.page, ".name, .last-move:not(:empty)") == []
    numerals = viewer.page.locator(".far .laid-down .card").evaluate_all(
        "all => all.map(card => 0.24 * card.getBoundingClientRect().width)"
    )
    assert min(numerals) >= 10
    assert not viewer.overflows()


def test_a_full_tables_result_leaves_its_buttons_and_the_robby_chips_in_sight(visit, client):
    seating = [v1.Player(name=name) for name in LONG_NAMES[:6]]
    match = client.create_match("five-crowns-junior", seating, options={"max_laps": 1}, seed="web")
    client.play_many(lambda update: 0, match.seats)
    address, script = f"#/match/{match.match_id}", holding(match.seats[0])
    for device in (DESKTOP, PHONE):
        player = visit(address, script=script, device=device)
        again = player.page.get_by_role("button", name="Play again")
        expect(again).to_be_focused()
        assert player.can_see(again)
        chips = player.page.locator(".sheet td:nth-last-child(2)").first
        player.page.get_by_label("Score sheet").scroll_into_view_if_needed()
        assert player.can_see(chips)


def test_long_names_are_whole_in_a_tournament_and_in_its_report(visit, browser, client):
    options = v1.GameOptions(joker_poker={"max_rolls": 1})
    bots = dict.fromkeys(LONG_NAMES[:7], "random")
    ended, _ = played_tournament(client, bots, deals=1, options=options)
    viewer = visit(f"#/tournament/{ended.tournament_id}", device=PHONE)
    viewer.page.wait_for_selector(".rows .name")
    assert cut_text(viewer.page, ".name") == []
    assert not viewer.overflows()
    for device in (DESKTOP, PHONE):
        with browser.new_context(**device) as context:
            page = context.new_page()
            page.set_content(as_html(ended))
            assert cut_text(page, ".name bdi") == []


def test_blank_names_and_names_that_look_alike_are_told_apart(visit, client):
    names = ["Alice", "\u0410lice", " \u200b\u3164", "You", "Bob"]
    match = client.create_match("joker-poker", [v1.Player(name=name) for name in names])
    shown = ["Alice (seat 1)", "\u0410lice (seat 2)", "Player 3", "You (seat 4)", "Bob"]
    expect(visit(f"#/match/{match.match_id}").page.locator(".sheet tbody th")).to_have_text(shown)
