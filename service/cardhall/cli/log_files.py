"""Reading the log files named on a command line."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from cardhall.cli.failures import Failure
from cardhall.cli.terminal.output import note
from cardhall.match.log import LogError, LoggedMatch
from cardhall.match.log.matches import find_match, matches_and_errors
from cardhall.match.log.reading import Source

Files = Annotated[
    list[Path], typer.Argument(metavar="FILE...", help="Exported logs; - is standard input.")
]
JobCount = Annotated[
    int | None,
    typer.Option("--jobs", min=1, max=256, help="Processes to use. Without it, one for each core."),
]


def source_of(path: Path) -> Source:
    return sys.stdin.buffer if str(path) == "-" else path


@contextmanager
def log_file(path: Path) -> Iterator[Source]:
    """A fault that the block finds in the file is told with the file's name."""
    try:
        yield source_of(path)
    except LogError as error:
        raise Failure(f"{path}: {error}") from error


def chosen_match(path: Path, match_id: str | None, note_others: bool = False) -> LoggedMatch:
    """The verified match with this id, or without one the file's first."""
    with log_file(path) as source:
        matches = matches_and_errors(source)
        match = find_match(matches, match_id or "")
        if match is None:
            raise Failure(f"{path} has no match {match_id}")
        match.final()
        if note_others and match_id is None and next(matches, None) is not None:
            note("The file holds more matches than this first one; choose another with --match.")
    return match
