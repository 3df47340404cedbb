import gzip
import json
import re

import pytest
from playwright.sync_api import expect

from cardhall import v1
from tests.support.servers import cardhall
from tests.web.arrange import finished_match
from tests.web.visitor import PHONE, RESULT, ROUND_END, YOUR_TURN

DROP = """bytes => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], "match.jsonl.gz"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
def match(client):
    return finished_match(client, "junipoak", max_rounds=2)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """A log of a match that the page's server has never seen."""
    path = tmp_path_factory.mktemp("logs") / "match.jsonl"
    cardhall("play", "joker-poker", "--seats", "greedy,random", "--seed", "web", "--log", path)
    return path.read_bytes()


def hand_at(client, match, move, seat):
    vantage = v1.Vantage(move_number=move, seat=seat)
    request = v1.GetPositionRequest(match_id=match.match_id, vantage=vantage)
    view = client.call(client.logs.GetPosition, request).update.view
    return [str(card.value) for card in view.junipoak.hand]


@pytest.fixture
def choose(tmp_path_factory):
    def choose(viewer, content):
        path = tmp_path_factory.mktemp("chosen") / "match.jsonl"
        path.write_bytes(content)
        viewer.page.locator("[type=file]").set_input_files(path)

    return choose


def test_a_stored_match_is_stepped_scrubbed_and_played(visit, match):
    viewer = visit("#/replays")
    viewer.page.locator(f"[href='#/replay/{match.match_id}']").click()
    viewer.wait_for_move(0)
    viewer.press("Step forward")
    viewer.wait_for_move(1)
    viewer.page.get_by_role("slider").fill("20")
    viewer.wait_for_move(20)
    viewer.press("Step back")
    viewer.wait_for_move(19)
    viewer.page.keyboard.press("ArrowLeft")
    viewer.wait_for_move(18)
    viewer.page.get_by_role("slider").fill(str(match.move_number - 2))
    viewer.press("Autoplay")
    assert sorted(viewer.result().values()) == sorted(match.outcome.result.scores)


def test_a_link_opens_a_move_through_one_seats_eyes(visit, client, match):
    viewer = visit(f"#/replay/{match.match_id}?move=12")
    viewer.wait_for_move(12)
    hands = [hand_at(client, match, 12, seat) for seat in (0, 1)]
    assert [viewer.cards(".near"), viewer.cards(".far")] == hands
    viewer.page.get_by_label("View", exact=True).select_option(label="Greedy (seat 2)")
    expect(viewer.page).to_have_url(re.compile("move=12&view=1$"))

    other = visit(viewer.page.get_by_label("Link to this move").input_value(), device=PHONE)
    other.wait_for_move(12)
    assert [other.cards(".near"), other.cards(".far")] == [hands[1], []]
    assert not other.overflows()
    other.page.get_by_label("View", exact=True).select_option(label="A spectator")
    expect(other.page.locator(".seat .card[aria-label]")).to_have_count(0)


def test_the_end_of_a_round_shows_its_scores(visit, client, match):
    entries = client.get_log(match.match_id).entries
    number, scored = next(
        (entry.move.move_number + 1, event.junipoak.round_scored)
        for entry in entries
        for event in entry.events
        if event.junipoak.HasField("round_scored")
    )
    viewer = visit(f"#/replay/{match.match_id}?move={number}")
    gains = [f"{score:+}".replace("-", "−") if score else "0" for score in scored.scores]
    expect(viewer.page.locator(f"{ROUND_END} li > b")).to_have_text(gains)
    assert sum(map(int, viewer.cards(ROUND_END))) == sum(scored.hand_values)


def test_playing_on_starts_from_that_move_with_that_hand(visit, client, match):
    viewer = visit(f"#/replay/{match.match_id}?move=12")
    viewer.press("Play on from here")
    fork = client.get_match(viewer.wait_for_match())
    assert (fork.origin.fork.match_id, fork.origin.fork.move_number) == (match.match_id, 12)
    (seat,) = (it.seat for it in fork.seats if not it.bot)
    assert viewer.hand() == hand_at(client, match, 12, seat)
    assert viewer.move()


def test_a_dropped_file_is_replayed_and_played_on_from_but_not_stored(visit, client, exported):
    viewer = visit("#/replays")
    viewer.page.wait_for_selector(".drop")
    viewer.page.evaluate(DROP, list(gzip.compress(exported)))
    viewer.press("Last move")
    expect(viewer.page.locator(RESULT)).to_contain_text("won")

    viewer.press("First move")
    viewer.press("Play on from here")
    viewer.page.wait_for_selector(YOUR_TURN)
    assert client.get_match(viewer.wait_for_match()).origin.fork.match_id.encode() in exported
    assert not any(match.imported for match in client.list_matches())


def test_a_file_of_several_matches_offers_each_sound_one(visit, choose, server, match, exported):
    stored = cardhall("export", match.match_id, "--server", server.address).stdout.encode()
    viewer = visit("#/replays")
    page, rows = viewer.page, viewer.page.get_by_label("In this file").locator("li")
    choose(viewer, gzip.compress(exported) + gzip.compress(stored + b'{"header": oops\n'))
    bad_line = len((exported + stored).splitlines()) + 1
    expect(rows).to_contain_text(["Joker Poker", "Junipoak", re.compile(f"[Ll]ine {bad_line}")])
    page.get_by_label("Find").fill("junipoak greedy")
    expect(rows).to_have_count(1)
    rows.get_by_role("link").click()
    viewer.wait_for_move(0)
    expect(page.locator("h1")).to_have_text("Junipoak")
    page.go_back()
    expect(rows).to_have_count(1)


def test_a_file_reads_as_verify_reads_it(visit, choose, exported):
    text = exported.decode()
    indented = "\n".join(json.dumps(json.loads(line), indent=2) for line in text.splitlines())
    viewer = visit()
    for content in (text.encode("utf-16"), indented.encode(), exported + b" " * 9 * 2**20):
        choose(viewer.go("#/replays"), content)
        viewer.wait_for_move(0)

    viewer.go("#/replays")
    for content, words in [
        (b"", "empty|no match"),
        (b"\n\nhello\n", "line 3"),
        (gzip.compress(exported)[:-40], "damaged|cut short"),
        (exported.replace(b"SUIT_HEARTS", b"SUIT_CLUBS", 1), "entry"),
        (gzip.compress(bytes(9 * 2**20), compresslevel=0), "more than the server takes"),
    ]:
        choose(viewer, content)
        expect(viewer.page.get_by_role("alert")).to_contain_text(re.compile(words, re.IGNORECASE))


def test_a_file_outlives_a_restart_of_the_server(visit, choose, server_process, exported):
    viewer = visit("#/replays", at=server_process)
    choose(viewer, exported)
    viewer.wait_for_move(0)
    server_process.kill()
    server_process.start()
    viewer.press("Step forward")
    viewer.wait_for_move(1)
