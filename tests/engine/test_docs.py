import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import cardhall.engine
from tests.compatibility.api import listed_names
from tests.engine.setups import every_game

DOCS = Path(__file__).parents[2] / "docs"


def run_examples(page):
    outcome = doctest.testfile(str(DOCS / page), module_relative=False, encoding="utf-8")
    assert outcome.attempted
    assert not outcome.failed


def test_the_examples_in_the_manual():
    run_examples("engine.md")


def test_every_public_class_has_an_example_and_every_example_is_right():
    names = [it.name for it in pkgutil.walk_packages(cardhall.engine.__path__, "cardhall.engine.")]
    for module in [cardhall.engine, *map(importlib.import_module, names)]:
        assert not doctest.testmod(module).failed
    listed = [it for it in listed_names().items() if it[0].startswith("cardhall.engine")]
    public = [getattr(importlib.import_module(at), name) for at, names in listed for name in names]
    classes = [it for it in public if isinstance(it, type) and not issubclass(it, Exception)]
    if not cardhall.engine.COMPILED:  # Compiling drops docstrings.
        assert [it for it in classes if ">>>" not in (it.__doc__ or "")] == []


@every_game
def test_a_games_page_gives_each_option_with_its_default_and_range(game):
    page = (DOCS / "games" / f"{game.id}.md").read_text(encoding="utf-8")
    table = page.split("| option | default | range |")[1].split("\n\n")[0]
    assert re.findall(r"^\| `(\w+)`[^|]*\| (\w+) \| ?(\S*) \|$", table, re.MULTILINE) == [
        (option.name, str(option.default).lower(), "–".join(map(str, option.range or ())))
        for option in game.options
    ]
