"""Ranges, seats that act at once, reactions and playing together, on the table for any game."""

from playwright.sync_api import expect

from cardhall import v1
from cardhall.client import Player
from tests.web.arrange import holding, seated
from tests.web.test_plug_in_games import server  # noqa: F401
from tests.web.visitor import PHONE, RESULT, ROUND_END, YOUR_TURN

ANN_AND_BOB = [Player(name="Ann"), Player(name="Bob")]


def test_a_raise_is_chosen_by_a_size_a_slider_or_a_field(visit, client):
    match = client.create_match("holdem", ANN_AND_BOB, options={"stack": 20_000})
    first = client.get_match(match).seat_to_act
    player = seated(visit, match.seats[first], device=PHONE)
    page = player.page
    field, slider = page.get_by_label("Amount to raise"), page.get_by_label("Slide to raise")
    player.press("Highest")
    expect(field).to_have_value("20000")
    slider.press("ArrowLeft")
    expect(field).to_have_value("19999")
    for amount in ("3", "20001", "5.5", "", "57"):  # Only the last is legal, and so is sent.
        field.fill(amount)
        field.press("Enter")
    expect(page.locator(".feed")).to_contain_text("You: raise 57")
    assert not player.overflows()

    other = match.seats[1 - first]
    client.submit(other, next(client.watch(other)), 0)
    expect(page.locator(ROUND_END)).to_contain_text("You win 2. The others folded.")


def test_seats_that_pass_at_once_each_have_a_clock(visit, client):
    players = [*ANN_AND_BOB, Player(name="Cy"), "greedy"]
    match = client.create_match("hearts", players, timing=v1.Timing(move_limit={"seconds": 600}))
    player = seated(visit, match.seats[1])
    page = player.page
    expect(page.locator(".acting .running")).to_have_count(3)
    for card in player.hand()[:3]:
        player.pick(card)
    client.submit(match.seats[0], v1.Update(move_number=0), 0)
    expect(page.locator(".acting h3")).to_have_text(["Cy", "You"])
    player.press("Pass")  # The cards stayed picked.
    expect(page.locator(".bar")).to_contain_text("You chose: Pass")
    page.reload()
    expect(page.locator(".bar")).to_contain_text("Cy is playing…You chose: Pass")
    client.submit(match.seats[2], v1.Update(move_number=0), 0)
    expect(page.locator(".feed")).to_contain_text("Ann gives you")


def test_a_challenge_shows_the_cards_and_passes_are_not_told(visit, client):
    timing = v1.Timing(reaction_limit={"seconds": 60})
    match = client.create_match("cheat", ["greedy", *ANN_AND_BOB], timing=timing)
    ann, bob = (seated(visit, seat) for seat in match.seats)
    expect(ann.page.locator(YOUR_TURN)).to_contain_text("Greedy announces")
    expect(ann.page.locator(".bar .running")).to_be_visible()
    expect(ann.page.locator(".bar")).not_to_contain_text("forfeit")
    bob.press("Believe")
    expect(bob.page.locator(".bar")).to_contain_text("You chose: Believe")
    ann.press("Challenge")
    expect(ann.page.locator(".in-play > p")).to_contain_text("It was")
    assert ann.cards(".in-play")
    expect(ann.page.locator(".feed")).not_to_contain_text("believe")


def test_hanabi_hides_only_ones_own_hand_and_is_lost_together(visit, client):
    match = client.create_match("hanabi", ANN_AND_BOB, seed="web")
    ann = seated(visit, match.seats[0], device=PHONE)
    expect(ann.page.locator(".near .slots li")).to_have_count(5)
    assert ann.cards(".near") == []
    ones = [name.endswith("1") for name in ann.cards(".far")]
    ann.press("Hint Bob")
    ann.press("Hint Bob ones")
    bob = seated(visit, match.seats[1])
    notes = ["1" if is_one else "not 1" for is_one in ones]
    expect(bob.page.locator(".near .slots small")).to_have_text(notes)
    expect(bob.page.locator(".feed")).to_contain_text("Ann: hint you ones")

    client.play_many(lambda update: 0, match.seats)
    ended = visit(f"#/match/{match.match_id}", script=holding(match.seats[0]))
    expect(ended.page.locator(RESULT)).to_contain_text("The team lost, with a score of 0")
