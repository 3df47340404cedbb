"""A replay's review: marks on the scrubber, and the panel that explains them."""

import io

from playwright.sync_api import expect

from cardhall.analysis.review import real_choices, review_decision
from cardhall.match.log import log_lines, read_matches
from tests.web.visitor import PHONE
from tests.write_golden import golden_log

MARKS = ".review-marks button"


def mistakes_in(file):
    (match,) = read_matches(io.BytesIO(file))
    return [it for it in map(review_decision, real_choices(match)) if it.is_mistake]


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
    assert [int(it.split()[-1]) for it in labels] == [it.move_number for it in mistakes] != []

    last = mistakes[-1]
    marks.last.click()
    viewer.wait_for_move(last.move_number)
    expect(panel.locator(".verdict b")).to_have_text(
        [last.choice, last.suggestion, f"{last.cost:.2f} ± {last.standard_error:.2f}"]
    )
    viewer.page.get_by_label("View", exact=True).select_option(index=1)
    viewer.page.wait_for_url("**view=0*")
    viewer.page.reload()
    expect(panel.get_by_role("status")).to_contain_text("choices.")
    expect(marks).to_have_count(sum(it.seat == 0 for it in mistakes))


def test_a_dropped_file_is_reviewed_on_a_phone(visit):
    path = golden_log("joker-poker")
    costliest = max(mistakes_in(path.read_bytes()), key=lambda it: it.cost)
    viewer = visit("#/replays", device=PHONE)
    viewer.page.locator("[type=file]").set_input_files(path)
    reviewed(viewer).locator(".mistakes button").first.tap()
    viewer.wait_for_move(costliest.move_number)
    assert not viewer.overflows()
