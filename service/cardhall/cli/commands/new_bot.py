"""cardhall new-bot"""

import shlex
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal

import typer

from cardhall.cli.failures import WrongUse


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
    print(f"""Wrote a bot for any game. Change choose() in {source}, and hand in the folder or a zip of it.
To try it in the sandbox that a contest uses:
  cardhall tournament --game GAME --submissions {shlex.quote(str(folder))} --bots greedy --deals 10""")
