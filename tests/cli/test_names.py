import io
import re

import pytest

from cardhall import v1
from cardhall.cli.commands.matches import _row
from cardhall.cli.terminal.commentary import TerminalStyle
from cardhall.cli.terminal.tournament_results import Outputs


def listed(*names, **match):
    seats = [v1.Seat(seat=seat, taken=True, name=name) for seat, name in enumerate(names)]
    return _row(v1.Match(seats=seats, **match))[-1]


@pytest.mark.parametrize("blank", ["   ", "\u200b", "\u3164", "\u2800\ufe0f", "\u00a0\u202e"])
def test_an_invisible_name_shows_as_the_seat(blank):
    style = TerminalStyle(io.StringIO())
    style.learn_names([v1.Seat(seat=1, name=blank)])
    assert style.seat(1) == TerminalStyle(io.StringIO()).seat(1)
    assert listed("Ann", blank) == "Ann, seat 1"


@pytest.mark.parametrize("twin", ["Alice", "AIice", "\u0410lice", "Ali\u200bce", "\uff21lice"])
def test_names_that_look_alike_get_their_seat_numbers(twin):
    assert listed("Alice", "Bob", twin) == f"Alice (0), Bob, {twin} (2)"


def test_a_name_cannot_imitate_a_seat_number():
    assert listed("Ann", "Ann", "Ann (0)") == "Ann (0), Ann (1), Ann (0) (2)"


def test_a_tournaments_result_tells_entrants_apart_and_rounds_no_loss_away(tmp_path, capsys):
    standings = [
        {"entrant": 0, "name": "Alice", "meetings": [{"opponent": 1, "wins": 299, "losses": 1}]},
        {"entrant": 1, "name": "\u0410lice", "meetings": [{"opponent": 2, "wins": 300}]},
        {"entrant": 2, "name": "\u3164"},
    ]
    report = tmp_path / "report.html"
    Outputs(json=False, reports=[report], logs=None).show(v1.Tournament(standings=standings))
    printed, page = capsys.readouterr().out, report.read_text("utf-8")
    for name in ("Alice (entrant 1)", "\u0410lice (entrant 2)", "entrant 3"):
        assert name in printed
        assert f"<bdi>{name}</bdi>" in page
    assert re.findall(
        r"(\d+)% ", printed.partition("against each column")[2].replace("\n", " ")
    ) == ["99", "100"]
    assert re.findall(r">(\d+)<small>", page) == ["99", "100"]


def test_a_sealed_match_is_listed_without_its_ranks():
    outcome = v1.Outcome(ranks=[2, 1])
    assert listed("Ann", "Bob", outcome=outcome) == "Ann #2, Bob #1"
    assert listed("Ann", "Bob", outcome=outcome, sealed=True) == "Ann, Bob (sealed)"
