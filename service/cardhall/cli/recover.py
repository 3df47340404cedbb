"""cardhall recover"""

from pathlib import Path
from typing import Annotated

import typer

from cardhall.cli import _flags
from cardhall.cli._failures import WrongUse
from cardhall.cli._output import note
from cardhall.service.store import is_url
from cardhall.service.store.sqlite.recovery import recover


def command(
    copy: Annotated[Path, typer.Argument(metavar="FILE", help="The new file to write.")],
    db: _flags.Db = _flags.DEFAULT_DB,
) -> None:
    if is_url(db):
        raise WrongUse("this recovers a SQLite file; restore PostgreSQL from a backup")
    damaged = recover(Path(db), copy)
    note(f"Copied what can be read of {db} to {copy}.")
    if damaged:
        note(f"These tables have lost rows: {', '.join(damaged)}.")
    if "api_keys" in damaged:
        note(
            "Make the lost keys again before serving it, since a server with none trusts loopback."
        )
    note(f"Run `cardhall check --db {copy}`, and delete the matches that it names.")
