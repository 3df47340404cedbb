"""cardhall backup"""

from pathlib import Path
from typing import Annotated

import typer

from cardhall.cli import flags
from cardhall.cli.failures import Failure, WrongUse
from cardhall.cli.terminal.output import note
from cardhall.service.store import is_url
from cardhall.service.store.sqlite.files import back_up, damaged_pages


def command(
    copy: Annotated[Path, typer.Argument(metavar="FILE", help="The new file to write.")],
    db: flags.Db = flags.DEFAULT_DB,
) -> None:
    if is_url(db):
        raise WrongUse("this copies a SQLite file; back PostgreSQL up with pg_dump")
    back_up(Path(db), copy)
    note(f"Copied {db} to {copy}. It holds live seeds and the signing key, so keep it private.")
    if problems := damaged_pages(copy):
        raise Failure(f"{db} is damaged, and so is the copy ({problems[0]}); run `cardhall check`")
