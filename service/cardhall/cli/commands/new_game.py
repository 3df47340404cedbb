"""cardhall new-game"""

from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from cardhall.cli.failures import WrongUse
from cardhall.engine import game_ids
from cardhall.engine.game import GAME_ID


def command(
    name: Annotated[str, typer.Argument(help="The game's id, such as gin-rummy.")],
    folder: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Where to write it. Unset means NAME.")
    ] = None,
) -> None:
    if not GAME_ID.fullmatch(name):
        raise WrongUse(f"a game's id is lower-case words joined by hyphens, not {name!r}")
    if name in game_ids():
        raise WrongUse(f"there is already a game {name}")
    folder = folder or Path(name)
    if folder.exists() and any(folder.iterdir()):
        raise WrongUse(f"{folder} already holds files")
    # The prefix keeps a game called "random" or "pass" clear of Python's own names.
    module = f"cardhall_{name.replace('-', '_')}"
    title = name.replace("-", " ").title()
    words = {"id": name, "module": module, "title": title, "name": f"{title.replace(' ', '')}State"}
    folder.mkdir(parents=True, exist_ok=True)
    paths = {
        "pyproject.toml": "pyproject.toml",
        "game.py": f"{module}.py",
        "test.py": "test_game.py",
    }
    for source, path in paths.items():
        template = files("cardhall.cli").joinpath(f"templates/{source}.in").read_text("utf-8")
        (folder / path).write_text(Template(template).substitute(words), "utf-8")
    print(f"""Wrote a small trick-taking game in {folder}, to change into yours. Next, try:
  cardhall check-game {folder / module}.py
  cardhall play {folder / module}.py --seats me,random
  pip install --editable {folder.resolve()}""")
