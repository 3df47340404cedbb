import doctest
import re
from pathlib import Path

import cardhall.engine
from tests.engine.setups import every_game

DOCS = Path(__file__).parents[2] / "docs"


def run_examples(page):
    outcome = doctest.testfile(str(DOCS / page), module_relative=False, encoding="utf-8")
    assert outcome.attempted
    assert not outcome.failed


def test_the_examples_in_the_manual():
    run_examples("engine.md")


def test_the_example_in_the_package():
    outcome = doctest.testmod(cardhall.engine)
    assert outcome.attempted
    assert not outcome.failed


@every_game
def test_a_games_page_gives_each_option_with_its_default_and_range(game):
    page = (DOCS / "games" / f"{game.id}.md").read_text(encoding="utf-8")
    table = page.split("| option | default | range |")[1].split("\n\n")[0]
    assert re.findall(r"^\| `(\w+)`[^|]*\| (\w+) \| ?(\S*) \|$", table, re.MULTILINE) == [
        (option.name, str(option.default).lower(), "–".join(map(str, option.range or ())))
        for option in game.options
    ]
