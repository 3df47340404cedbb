"""A replay's review: marks on the scrubber, and the panel that explains them."""

import io
import re

import pytest
from playwright.sync_api import expect

from cardhall import v1
from cardhall.analysis.review import real_choices, review_decision
from cardhall.match.log import log_lines, positions_of, read_matches
from tests.web.visitor import DESKTOP, PHONE, ROUND_END
from tests.write_golden import golden_log

MARKS = ".review-marks button"


def mistakes_in(file):
    (match,) = read_matches(io.BytesIO(file))
    return [it for it in map(review_decision, real_choices(match)) if it.is_mistake]


def moves_in(label):
    return list(map(int, re.findall(r"\d+", label.rpartition(" at ")[2])))


def reviewed(viewer):
    viewer.press("Find the mistakes")
    panel = viewer.page.get_by_label("Review", exact=True)
    expect(panel.get_by_role("status")).to_contain_text("choices.")
    return panel


def test_the_marks_are_the_commands_mistakes_and_lead_to_them(visit, client):
    match = client.create_match("joker-poker", ["random"] * 2, seed="web")
    *_, _ = client.watch(match)
    mistakes = mistakes_in("".join(log_lines(client.get_log(match))).encode())
    viewer = visit(f"#/replay/{match.match_id}")
    panel, marks = reviewed(viewer), viewer.page.locator(MARKS)
    labels = marks.evaluate_all("all => all.map(mark => mark.ariaLabel)")
    assert [n for it in labels for n in moves_in(it)] == [it.move_number for it in mistakes] != []

    last = mistakes[-1]
    panel.locator(".mistakes button").last.click()
    viewer.wait_for_move(last.move_number)
    expect(viewer.page.locator(".verdict b")).to_have_text(
        [last.choice, last.suggestion, f"{last.cost:.2f} ± {last.standard_error:.2f}"]
    )
    viewer.page.get_by_label("View", exact=True).select_option(index=1)
    viewer.page.wait_for_url("**view=0*")
    viewer.page.reload()
    expect(panel.get_by_role("status")).to_contain_text("choices.")
    expect(panel.locator("li")).to_have_count(sum(it.seat == 0 for it in mistakes))
    expect(viewer.page.get_by_label("Link to this move")).to_have_value(re.compile("review=1"))

    viewer.page.get_by_label("View", exact=True).select_option(label="A spectator")
    expect(viewer.page.locator(".verdict b")).to_have_count(1)  # The cost, and no card.


def test_a_dropped_file_is_reviewed_on_a_phone(visit):
    path = golden_log("joker-poker")
    first, *_ = mistakes_in(path.read_bytes())
    viewer = visit("#/replays", device=PHONE)
    viewer.page.locator("[type=file]").set_input_files(path)
    reviewed(viewer).locator(".mistakes button").first.tap()
    viewer.wait_for_move(first.move_number)
    for part in (".felt", ".verdict"):
        expect(viewer.page.locator(part)).to_be_in_viewport(ratio=0.6)
    assert not viewer.overflows()


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_every_one_of_many_mistakes_is_reached_from_its_own_mark(visit, client, device):
    stored = client.create_match("five-crowns-melds", ["greedy"] * 2, options={"rounds": 2}, seed=1)
    *_, _ = client.watch(stored)
    rounds = [
        it.state.round
        for it in positions_of(client.get_log(stored))
        if it.kind in ("start", "move")
    ]
    first_of_a_round = rounds.index(2)
    numbers = sorted({*range(3, 12), first_of_a_round, 50, 51})
    moves = [{"move_number": n, "seat": 0, "choice": "a", "mistake": True} for n in numbers]
    review = v1.ReviewMatchResponse(moves=moves).SerializeToString()

    viewer = visit(f"#/replay/{stored.match_id}", device=device)
    viewer.page.route(
        "**/ReviewMatch", lambda it: it.fulfill(body=review, content_type="application/proto")
    )
    expect(reviewed(viewer).locator("li")).to_have_count(len(numbers))
    for mark in viewer.page.locator(MARKS).all():
        for number in moves_in(mark.get_attribute("aria-label")):
            mark.click()  # It fails if anything else lies over the mark.
            viewer.wait_for_move(number)
            expect(viewer.page.locator(ROUND_END)).to_have_count(0)
    viewer.press("Previous mistake")
    viewer.wait_for_move(numbers[-2])
    viewer.press("Next mistake")
    viewer.wait_for_move(numbers[-1])


def test_a_file_dropped_on_a_replay_is_opened_and_two_at_once_are_refused(visit):
    drop = """texts => {
      const dataTransfer = new DataTransfer();
      for (const text of texts) dataTransfer.items.add(new File([text], "match.jsonl"));
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    poker, junipoak = (golden_log(it).read_text() for it in ("joker-poker", "junipoak"))
    page = visit("#/replays").page
    expect(page.get_by_role("heading", level=1)).to_have_text("Replays")
    for text, title in ((poker, "Joker Poker"), (junipoak, "Junipoak")):
        page.evaluate(drop, [text])
        expect(page.get_by_role("heading", level=1)).to_have_text(title)
    page.evaluate(drop, [poker, junipoak])
    expect(page.get_by_role("alert")).to_contain_text("one file at a time")
