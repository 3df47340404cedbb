"""cardhall new-bot"""

import shlex
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal

import typer

from cardhall.cli.failures import WrongUse
from cardhall.engine import GAME_IDS


def command(
    folder: Annotated[Path, typer.Argument(metavar="NAME", help="The folder to write.")],
    language: Annotated[
        Literal["python", "cpp", "java"], typer.Option(help="What it is written in.")
    ] = "python",
) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise WrongUse(f"{folder} already holds files")
    folder.mkdir(parents=True, exist_ok=True)
    for template in files("cardhall.cli").joinpath(f"templates/bots/{language}").iterdir():
        path = folder / template.name.removesuffix(".in")
        path.write_bytes(template.read_bytes())
        if not path.suffix:
            path.chmod(0o755)
    (source,) = folder.glob("[Bb]ot.*")
    flags = f"--game {GAME_IDS[0]} --submissions {shlex.quote(str(folder))} --bots greedy"
    print(f"""Wrote a bot for any game. Change choose() in {source}, and hand in the folder.
To try it in the sandbox that a contest uses:
  cardhall tournament {flags} --deals 10""")
