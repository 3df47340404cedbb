"""Rules of the codebase that import-linter cannot check."""

import ast
import re
from pathlib import Path

import pytest

from cardhall.engine import GAME_IDS
from scripts.build_hook import HOT_MODULES, hot_files

ROOT = Path(__file__).parent.parent


def test_nothing_above_the_engine_names_a_game():
    names = re.compile("|".join(game_id.replace("-", ".?") for game_id in GAME_IDS), re.I)
    folders = ["service", "clients/python/cardhall/client", "engine/cardhall/bots"]
    files = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    assert len(files) > 50
    examples = re.compile(r"^ *>>> .*?\"\"\"", re.M | re.S)  # A docstring's may name one.
    assert [path for path in files if names.search(examples.sub("", path.read_text()))] == []


def test_every_link_in_the_docs_leads_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    links = [
        (page, it)
        for page in pages
        for it in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    ]
    assert len(links) > 10
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_a_hot_module_pattern_that_matches_nothing_fails_the_build():
    package = ROOT / "engine/cardhall"
    assert hot_files(package, ["engine/states/state.py"]) == [package / "engine/states/state.py"]
    with pytest.raises(RuntimeError, match=r"no file with engine/renamed\.py$"):
        hot_files(package, ["engine/states/state.py", "engine/renamed.py"])


def test_no_compiled_module_awaits_while_it_handles_an_exception():
    """mypyc would swap the exceptions of tasks that do, and so one seat's refusal for another's."""
    roots = ROOT / "engine/cardhall", ROOT / "service/cardhall"
    files = [path for root in roots for each in HOT_MODULES for path in root.glob(each)]
    handling = [
        (path.name, statement)
        for path in files
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Try)
        for statement in (*node.handlers, *node.finalbody)
    ]
    assert len(handling) > 10
    pauses = ast.Await, ast.AsyncFor, ast.AsyncWith, ast.Yield, ast.YieldFrom
    found = [(name, it) for name, statement in handling for it in ast.walk(statement)]
    assert [(name, it.lineno) for name, it in found if isinstance(it, pauses)] == []
