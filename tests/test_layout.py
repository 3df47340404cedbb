"""Rules of the codebase that import-linter cannot check."""

import re
from pathlib import Path

from cardhall.engine import GAME_IDS

ROOT = Path(__file__).parent.parent


def test_nothing_above_the_engine_names_a_game():
    names = re.compile("|".join(game_id.replace("-", ".?") for game_id in GAME_IDS), re.I)
    folders = ["service", "clients/python/cardhall/client", "engine/cardhall/bots"]
    files = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    assert len(files) > 50
    assert [path for path in files if names.search(path.read_text())] == []


def test_every_link_in_the_docs_leads_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    links = [
        (page, it)
        for page in pages
        for it in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    ]
    assert len(links) > 10
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
