import csv
import io
import json
from html.parser import HTMLParser

import pytest

from cardhall import v1
from cardhall.cli.terminal.tournament_results import Outputs
from cardhall.tournaments.reports import data, page, wording

NAMES = ['<img src=x onerror="alert(1)">', "=HYPERLINK(1)", "[red]\x1b[2J{{ 7*7 }}\nx"]


@pytest.fixture
def tournament():
    standings = [
        v1.Standing(entrant=2 - n, name=name, rating=-50 * n, low=-50 * n - 40, high=-50 * n + 40)
        for n, name in enumerate(NAMES)
    ]
    for standing in standings:
        standing.matches, standing.deals, standing.score = 8, 4, 0.5
    standings[0].MergeFrom(v1.Standing(beats_next=0.99, clear_of_next=True))
    standings[1].MergeFrom(v1.Standing(beats_next=0.8, faults={"timeouts": 2, "forfeits": 1}))
    standings[0].meetings.add(opponent=0, wins=5, draws=2, losses=1)
    settings = {"name": "</title><script>", "game_id": "junipoak", "seat_count": 2, "deals": 2}
    return v1.Tournament(
        settings=settings, status=v1.TOURNAMENT_STATUS_FINISHED, standings=standings
    )


def test_it_says_plainly_which_bots_it_cannot_separate(tournament):
    assert list(wording.findings(tournament)) == [
        f"The data cannot separate {NAMES[1]} and {NAMES[2]}.",
        "A bot's clocks run in all the matches that it is dealt at once. If one times out "
        "although it moves quickly enough, lower its capacity.",
        "Forfeits count as losses, so the ratings measure reliability as well as play.",
    ]
    tournament.standings[1].clear_of_next = True
    assert next(wording.findings(tournament)) == "Each bot is clearly stronger than the next."


def test_the_page_stands_alone_and_keeps_names_as_text(tournament):
    tags, attributes, texts = [], set(), []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, given):
            tags.append(tag)
            attributes.update(name for name, _ in given)

        def handle_data(self, text):
            texts.append(text)

    Reader().feed(page.as_html(tournament))
    assert not {"script", "img", "link"} & set(tags)
    assert not {"src", "href", "onerror"} & attributes
    assert tags.count("circle") == 3
    assert {NAMES[0], r"[red]\x1b[2J{{ 7*7 }}\nx", "75", "5–2–1", "2 timeouts, 1 forfeit"} <= set(
        texts
    )


def test_the_csv_holds_no_formula_and_its_numbers_stay_numbers(tournament):
    rows = list(csv.DictReader(io.StringIO(data.as_csv(tournament).removeprefix("\ufeff"))))
    assert (rows[1]["name"], rows[1]["rating"]) == ("'=HYPERLINK(1)", "-50.0")
    assert [rows[0][f"score_vs_{place}"] for place in (1, 2, 3)] == ["", "", "0.75"]


def test_the_json_has_the_names_exactly(tournament):
    standings = json.loads(data.as_json(tournament))["standings"]
    assert [standing["name"] for standing in standings] == NAMES
    assert standings[0]["meetings"] == [{"opponent": NAMES[2], "wins": 5, "draws": 2, "losses": 1}]


def test_a_name_cannot_drive_the_terminal(tournament, capsys):
    Outputs(json=False, reports=[], logs=None).deliver(None, tournament)
    printed = capsys.readouterr().out
    assert "\x1b" not in printed
    assert printed.count(r"[red]\x1b[2J{{ 7*7 }}\nx") == 3


def test_a_tournament_with_no_results_can_be_reported():
    empty = v1.Tournament(status=v1.TOURNAMENT_STATUS_CANCELLED, standings=[{"name": "a"}])
    assert "is cancelled, after 0 of 0 matches" in page.as_html(empty)
    assert data.as_dict(empty)["standings"][0]["score"] is None
