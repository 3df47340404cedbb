"""Reading the log files named on a command line."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from cardhall import v1
from cardhall.cli._failures import Failure
from cardhall.service.log import LogError, read_logs

Files = Annotated[
    list[Path], typer.Argument(metavar="FILE...", help="Exported logs; - is standard input.")
]


@contextmanager
def logs_in(path: Path) -> Iterator[Iterator[v1.Log]]:
    """A fault found in one of the logs, in the block too, is told with the file's name."""
    try:
        yield read_logs(sys.stdin.buffer if str(path) == "-" else path)
    except LogError as error:
        raise Failure(f"{path}: {error}") from error
