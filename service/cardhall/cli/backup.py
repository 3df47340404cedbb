"""cardhall backup"""

from pathlib import Path
from typing import Annotated

import typer

from cardhall.cli import _flags
from cardhall.cli._output import note
from cardhall.service.store.sqlite import back_up


def command(
    copy: Annotated[Path, typer.Argument(metavar="FILE", help="The new file to write.")],
    db: _flags.Db = _flags.DEFAULT_DB,
) -> None:
    back_up(db, copy)
    note(f"Copied {db} to {copy}. It holds live seeds and the signing key, so keep it private.")
