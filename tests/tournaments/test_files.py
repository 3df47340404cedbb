"""Plans and rosters, as people and spreadsheets save them."""

import re
import tomllib
from pathlib import Path

import pytest

from cardhall.tournaments.errors import BadPlan
from cardhall.tournaments.files.plan import Contestant, read_plan, read_toml
from cardhall.tournaments.files.roster import read_roster

NAMES = ["Zoë Example", "Sample, Jo"]
ROSTER = 'name,email\nZoë Example,z@example.org\n"Sample, Jo",j@example.org\n'
PLAN = """game = "joker-poker"
format = "Swiss"
seed = 7
bots = ["random", "random", { name = "Zoë", command = "python 'my bot.py'" }]
[clock]
move_seconds = 0.07
[options]
min_run = 4
"""


def roster(tmp_path, content, column=None, warnings=None):
    path = tmp_path / "class.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_roster(path, column, pytest.fail if warnings is None else warnings.append)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_plan_may_have_a_bom_and_crlf(tmp_path, encoding):
    path = tmp_path / "plan.toml"
    path.write_text(PLAN, encoding, newline="\r\n")
    plan = read_plan(read_toml(path, pytest.fail), tmp_path)
    assert plan.contestants == [
        Contestant("random", "random"),
        Contestant("random 2", "random"),
        Contestant("Zoë", command=("python", "my bot.py")),
    ]
    settings = plan.settings
    assert (plan.seed, settings.WhichOneof("format")) == ("7", "swiss")
    assert settings.timing.move_limit.ToMilliseconds() == 70
    assert settings.options.joker_poker.min_run == 4


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("deal = 5", "there is no key deal; did you mean deals?"),
        ('deals = "5"', 'deals must be a whole number from 1 to 1,000,000,000, not "5"'),
        ("deals = true", "deals must be a whole number"),
        ("players = 12", "players must be a whole number from 2 to 9, not 12"),
        ('game = "chess"', "game must be one of "),
        ('duplicate = "yes"', "duplicate must be true or false"),
        ('format = "knockout"', "format must be one of round-robin, gauntlet, swiss, sprt"),
        ('format = "gauntlet"\nrounds = 3', 'rounds belongs to format = "swiss"'),
        ("clock = 5", "clock must be a table, begun with [clock]"),
        ("clock.move_seconds = nan", "clock.move_seconds must be a number from 0 to"),
        ("clock.deals = 5", "there is no key clock.deals; expected move_seconds, "),
        ("sprt.alpha = 5", "sprt.alpha must be a number from 0 to 0.5, not 5"),
        ("options.min_run = 1", "options.min_run must be a whole number from 2 to 13"),
        ("options.wild = true", "options: joker-poker has no option 'wild'"),
        ("bots = []", "bots must be a list"),
        ('bots = "random"', "bots must be a list"),
        ('bots = ["random", "grady"]', "bots[2]: there is no bot 'grady'"),
        ('[[bots]]\nname = "a"', "bots[1] must have just one of builtin, command, bridge"),
        ('[[bots]]\ncommand = "a"', "bots[1].name is missing"),
        ('bots = ["random", {name = "random", remote = true}]', "bots[2].name must be a name that"),
        ('[[bots]]\nname = "a"\ncommand = ["a", 1]', "bots[1].command must be a command line"),
        ('[[bots]]\nname = "a"\ncommand = "a \'b"', "whose quotes are closed"),
    ],
)
def test_a_mistake_names_the_key_and_what_was_expected(toml, message):
    values = {"game": "joker-poker", "bots": ["random"]} | tomllib.loads(toml)
    with pytest.raises(BadPlan, match=re.escape(message)):
        read_plan(values, Path())


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("game = joker-poker", "text goes in quotes"),
        ("game = “joker-poker”", "straight quotes"),
        ("game =\xa0'joker-poker'", "no-break space"),
        (r'roster = "C:\Users\class.csv"', "'single quotes'"),
    ],
)
def test_broken_toml_gets_its_line_and_a_remedy(tmp_path, line, advice):
    path = tmp_path / "plan.toml"
    path.write_text(f"deals = 1\n{line}\n", "utf-8")
    with pytest.raises(BadPlan, match=f"line 2.*{advice}"):
        read_toml(path, pytest.fail)


@pytest.mark.parametrize(
    "content",
    [
        ROSTER,
        ROSTER.replace("\n", "\r\n").encode("utf-8-sig"),
        ROSTER.replace("\n", "\r"),
        ROSTER.replace("Example,", "Example\0\0,") + "\0",
        ROSTER.encode("utf-16-le"),
        ROSTER.encode("utf-16-be"),
        f"```csv\n{ROSTER}```\n",
        ROSTER + ROSTER.partition("\n")[0],
        "sep=;\nEmail;Full Name;;\nz;Zoë Example;;\n;;;\nj;Sample, Jo;;\n",
        "Class list\t\n\nStudent\tId\nZoe\u0308\xa0 Example \t1\nSample, Jo\t2".encode("utf-16"),
        "NAME\nZoë Example\nSample, Jo\n",
        'Last name,First_Name\nExample,Zoë\nJo,"Sample,"\n',
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, content):
    assert list(roster(tmp_path, content).rows) == NAMES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("name", ["ÉÉ", "Ñuño", "Øyvind O\u2019Neil"])
def test_a_roster_of_one_odd_name_is_not_taken_for_another_encoding(tmp_path, encoding, name):
    content = f"name,email\n{name},x@example.org\n".encode(encoding)
    assert list(roster(tmp_path, content, warnings=[]).rows) == [name]


def test_a_guess_about_a_roster_is_said_aloud(tmp_path):
    warnings = []
    read = roster(tmp_path, f"{ROSTER}Total,2\n".encode("cp1252"), warnings=warnings)
    assert read.rows == dict(
        zip(NAMES, [[NAMES[0], "z@example.org"], [NAMES[1], "j@example.org"]], strict=True)
    )
    assert ["Windows-1252" in warnings[0], "line 4 ('Total')" in warnings[1]] == [True, True]


def test_another_column_can_hold_the_names(tmp_path):
    assert list(roster(tmp_path, ROSTER, "E-mail").rows) == ["z@example.org", "j@example.org"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no column headed 'name'"),
        ("Zoë\nJo\n", "no column headed 'name'"),
        ("name,email\n", "no names under its header"),
        (ROSTER + "zoë example,x\n", "line 4 repeats 'zoë example' from line 2"),
        (ROSTER + ",x\n", "line 4 has nothing under 'name'"),
        (ROSTER + "Test, Al,x\n", "line 4 has more cells than the header"),
        (ROSTER + '"Al,x\nBo,y\n', "line 4 opens a quote"),
        ("name\nZo\0ë\n", "is not a text file"),
        (b"PK\x03\x04...", "is a workbook"),
    ],
)
def test_a_roster_that_is_unclear_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(BadPlan, match=message):
        roster(tmp_path, content)
