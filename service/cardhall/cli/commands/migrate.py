"""cardhall migrate"""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from cardhall.cli import flags
from cardhall.cli.failures import Failure, WrongUse
from cardhall.cli.terminal.output import print_json
from cardhall.service.store import is_url, without_password
from cardhall.service.store.addresses import check_postgres_url


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Its server must have stopped.")],
    url: Annotated[
        str,
        typer.Argument(
            metavar="URL", envvar="CARDHALL_DB", help="An unused database: postgresql://…"
        ),
    ],
    json: flags.Json = False,
) -> None:
    if is_url(file) or not is_url(url):
        raise WrongUse("give the SQLite file first, and then a URL that starts with postgresql://")
    if not file.is_file():
        raise Failure(f"there is no database {file}")
    if not file.stat().st_size:
        raise Failure(f"{file} is empty, so there is nothing to copy")
    check_postgres_url(url)
    from cardhall.service.store.postgres.migration import migrate

    counts = asyncio.run(migrate(file, url))
    if json:
        print_json(counts)
        return
    copied = ", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in counts.items())
    print(f"Copied {file} to {without_password(url)}, and verified it.\n{copied.capitalize()}.")
    print("Tokens and keys work as before. Do not serve the file again.")
