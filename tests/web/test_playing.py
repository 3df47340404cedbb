import re

import pytest
from playwright.sync_api import expect

from cardhall import v1
from cardhall.engine import GAME_IDS
from tests.web.arrange import finished_match, seated
from tests.web.visitor import CARD_TO_PICK, PHONE, RESULT, ROUND_END

NAMES = ["You", "Greedy (seat 2)", "Greedy (seat 3)", "Greedy (seat 4)"]
# Options for a match of several rounds, and how many ends of rounds it shows.
WHOLE_MATCHES = {
    "junipoak": ({"max_rounds": 2, "losing_score": 1000}, 2),
    "five-crowns-junior": ({"max_laps": 2}, 5),
    "five-crowns-melds": ({"rounds": 2}, 2),
    "joker-poker": ({}, 0),
}


def moves_of(client, match_id, seat):
    entries = client.get_log(match_id).entries
    return [it.move for it in entries if it.HasField("move") and it.move.seat == seat]


def test_a_newcomer_is_playing_paced_bots_after_one_click(visit, client):
    newcomer = visit(motion="no-preference")
    newcomer.press("Play now")
    match = client.get_match(newcomer.wait_for_match())
    assert [seat.bot for seat in match.seats] == ["", "greedy", "greedy"]
    assert match.timing.bot_pace.ToMilliseconds() >= 500
    expect(newcomer.page.locator(".rules li").first).to_be_visible()
    assert len(newcomer.hand()) >= 4


@pytest.mark.parametrize("game", GAME_IDS)
def test_a_whole_match_is_played_by_clicks(visit, client, game):
    options, rounds = WHOLE_MATCHES[game]
    player = visit(motion="no-preference" if game == "joker-poker" else "reduce")
    match_id = player.set_up(game, ["You"] + 3 * ["Greedy bot"], **options)
    player.play_to_the_end()

    scores = list(client.get_match(match_id).outcome.result.scores)
    assert player.result() == dict(zip(NAMES, scores, strict=True))
    assert player.rounds_read == rounds
    assert {move.cause for move in moves_of(client, match_id, 0)} == {v1.MoveMade.CAUSE_PLAYER}
    written = [str(score).replace("-", "−") for score in scores]
    expect(player.page.locator(".sheet td:last-child")).to_have_text(written)

    player.press("Watch the replay")
    player.press("Last move")
    expect(player.page.locator(".legend b")).to_have_text(written)


def test_the_raised_cards_are_those_that_complete_a_legal_move(visit, client):
    match = client.create_match("junipoak", [v1.Player(), "greedy"], seed="web")
    seat = match.seats[0]
    for update in client.watch(seat):
        plays = [[it.value for it in each.move.junipoak.cards] for each in update.legal_moves]
        if len(plays) > 1 and any(len(set(play)) == 2 == len(play) for play in plays):
            break
        if plays:
            client.submit(seat, update, 0)
    player = seated(visit, seat)
    page = player.page
    assert set(player.cards(".fits")) == {str(card) for play in plays for card in play}

    low, high = next(play for play in plays if len(set(play)) == 2 == len(play))
    player.pick(str(low))
    rests = [play[: play.index(low)] + play[play.index(low) + 1 :] for play in plays if low in play]
    assert set(player.cards(CARD_TO_PICK)) == {str(card) for rest in rests for card in rest}
    player.pick(str(high))
    player.press(f"Play {low} + {high}")
    expect(page.get_by_role("log")).to_contain_text(f"You played {low} + {high}")


def test_a_dealer_who_turns_up_the_shamrock_chooses_the_count_blind(visit, client):
    settings = {"options": {"shamrock": True}, "seed": "shamrock 485"}
    dealer = seated(visit, client.create_match("junipoak", 2 * [v1.Player()], **settings).seats[0])
    assert dealer.hand() == []
    dealer.press("7")
    expect(dealer.page.locator(".target b")).to_have_text("8")
    assert len(dealer.hand()) == 4


def test_the_card_to_go_out_with_is_marked(visit, client):
    seats = [v1.Player(), "random", "random"]
    seat = client.create_match("five-crowns-junior", seats, seed="x 89").seats[0]
    for update in client.watch(seat):
        if any(it.label.startswith("go out") for it in update.legal_moves):
            break
        if update.legal_moves:
            client.submit(seat, update, len(update.legal_moves) // 2)
    player = seated(visit, seat)
    assert player.cards(".hand button:has(.flag)") == ["pink 1"]
    player.pick("pink 1")
    player.press("Go out")
    expect(player.page.locator(ROUND_END)).to_contain_text("You went out")


def test_a_match_is_played_by_keyboard_alone(visit, client):
    player = visit()
    page, keys = player.page, player.page.keyboard
    page.wait_for_selector(".game")
    while page.evaluate("document.activeElement.hash") != "#/new/five-crowns-junior":
        keys.press("Tab")
    keys.press("Enter")
    for label, typed in {"Players": "2", "pace": "I", "Seed": "web", "turns a seat": "1"}.items():
        field = page.get_by_label(label)
        field.wait_for()
        while not field.evaluate("it => it === document.activeElement"):
            keys.press("Tab")
        keys.type(typed)
    keys.press("Enter")
    match_id = player.wait_for_match()

    for _ in range(5):
        expect(page.get_by_role("button", name="Draw a card")).to_be_focused()
        keys.press("Enter")
        expect(page.locator(".hand .fits").first).to_be_focused()
        second = player.hand()[1]
        for key in ("ArrowRight", "Space", "Tab"):
            keys.press(key)
        expect(page.locator(".moves :focus")).to_have_text(re.compile(f"Discard {second}|Go out"))
        keys.press("Enter")
        expect(page.get_by_role("button", name="Continue")).to_be_focused()
        keys.press("Enter")
    expect(page.locator(RESULT)).to_be_visible()
    assert len(moves_of(client, match_id, 0)) == 10


def test_a_full_table_is_played_by_touch_on_a_phone(visit):
    player = visit(device=PHONE)
    player.page.wait_for_selector(".game")
    assert not player.overflows()
    player.set_up("joker-poker", ["You"] + 8 * ["Random bot"], max_rolls=3)
    assert player.move()
    boxes = [plate.bounding_box() for plate in player.page.locator(".nameplate").all()]
    assert len(boxes) == 9
    assert all(0 <= box["x"] <= PHONE["viewport"]["width"] - box["width"] for box in boxes)
    player.play_to_the_end()
    assert len(player.result()) == 9
    assert not player.overflows()


def test_each_colour_has_a_shape_of_its_own(visit, client):
    match = client.create_match("five-crowns-junior", 2 * ["greedy"], seed="web")
    *_, _ = client.watch(match)
    cards = visit(f"#/replay/{match.match_id}").page.locator(".face-down .card")
    cards.first.wait_for(state="attached")
    looks = cards.evaluate_all(
        "all => all.map(it => [it.ariaLabel, it.querySelector('path').getAttribute('d')])"
    )
    pairs = {(name.split()[0], shape) for name, shape in looks}
    assert len(pairs) == len(dict(pairs)) == len(set(dict(pairs).values())) == 5


def test_a_treasure_round_is_summed_up_with_its_own_wilds_and_matches(visit, client):
    match = finished_match(client, "five-crowns-junior", 4, stars_per_color=5)
    wild = None
    for entry in client.get_log(match.match_id).entries:
        events = [it.five_crowns_junior for it in entry.events]
        if scored := [it.round_scored for it in events if it.HasField("round_scored")]:
            break
        wild = next((it.wild_turned.color for it in events if it.HasField("wild_turned")), wild)

    def word(color):
        return v1.FiveCrownsJuniorCard.Color.Name(color).removeprefix("COLOR_").lower()

    viewer = visit(f"#/replay/{match.match_id}?move={entry.move.move_number + 1}")
    page, summary = viewer.page, viewer.page.locator(ROUND_END)
    expect(summary).to_contain_text(f"{word(wild).title()} stars were wild")
    wilds = [it for it in viewer.cards(ROUND_END) if re.fullmatch(f"{word(wild)} . star", it)]
    assert summary.get_by_text("WILD", exact=True).count() == len(wilds) > 0
    for seat, size in enumerate(scored[0].match_sizes):
        assert (
            len(viewer.cards(f"{ROUND_END} li:nth-child({seat + 1}) [aria-label=Matched]")) == size
        )
    shown = page.locator("main").inner_text()
    assert re.findall(r"(\w+) stars are wild", shown) == [word(wild).title()]  # In the feed.
    robby_chips = [str(count) for count in scored[0].robby_chips]
    expect(page.locator(".sheet td:nth-last-child(2)")).to_have_text(robby_chips)


def test_the_card_taken_from_the_discards_is_named(visit, client):
    seats = client.create_match("five-crowns-junior", 2 * [v1.Player()], seed="web").seats
    player = seated(visit, seats[1])
    [card] = player.cards(".pile")
    player.press("Take the discard")
    other = visit(f"#/match/{seats[0].match_id}", device=PHONE)
    expect(other.page.locator(".far .last-move")).to_have_text(f"Took {card} from the discards")


def test_against_bots_a_hint_picks_the_cards_and_leaves_the_move_to_the_player(visit, client):
    player = visit()
    match_id = player.set_up("five-crowns-junior")
    player.move()
    player.press("Hint")
    token = player.page.evaluate(f"localStorage['cardhall.seat.{match_id}']")
    hint = client.call(client.matches.GetHint, v1.GetHintRequest(), token)
    expect(player.page.locator(".advice")).to_contain_text("A bot would choose")
    assert client.get_match(match_id).move_number == hint.move_number
    player.move()
    made = [it.move_made for it in next(client.watch(token)).events if it.HasField("move_made")]
    assert made[hint.move_number].move == hint.move.move
